// The connection to the program: polling, the token, and knowing whether the figures are current.

/** @import { Answer, Overview, Pool, PoolHistory, Reading, Tasks } from "./types.js" */

const POLL_MS = 1000;
/** Figures are stale this long after they were asked for, whatever has become of later requests. */
const STALE_MS = 2500;
const TIMEOUT_MS = 5000;
const BASE = location.origin + location.pathname.replace(/\/*$/, "/");

// A relative import would miss when the console is mounted at a path with no slash at its end.
/** @type {typeof import("./view.js")} */
const { View } = await import(`${BASE}console-modules/view.js`);

const view = new View({
  isLive: () => failure === null && !isOverdue(),
  refresh: poll,
  tune: (name, version, change) =>
    request(poolPath(name), {
      method: "PATCH",
      headers: { "Content-Type": "application/json", "If-Match": `"${version}"` },
      body: JSON.stringify(change),
    }),
});

/** When the figures on the page were asked for, by both clocks: only the wall clock runs in sleep. */
let shown = /** @type {{wall: number, steady: number} | null} */ (null);
/** Why the last poll failed. */
let failure = /** @type {string | null} */ (null);
let isPolling = false;
let isWantedAgain = false;
let pollTimer = 0;
let staleTimer = 0;

/** @param {string} name */
function poolPath(name) {
  return `api/pools/${encodeURIComponent(name)}`;
}

/**
 * Makes a request, and never throws.
 * @template T
 * @param {string} path
 * @param {{method?: string, headers?: Record<string, string>, body?: string}} options
 * @returns {Promise<Answer<T>>}
 */
async function request(path, options = {}) {
  // A header holds bytes, and `fetch` throws on other characters and on control characters.
  const bytes = new TextEncoder().encode(view.token().replace(/\p{Cc}/gu, " "));
  const headers = { ...options.headers };
  if (bytes.length > 0) headers.Authorization = `Bearer ${String.fromCharCode(...bytes)}`;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const response = await fetch(BASE + path, { ...options, headers, signal });
    const { ok, status } = response;
    const body = await response.json().catch(() => null);
    if (ok && body !== null) return { ok, body };
    if (status === 401) {
      const cause = bytes.length > 0 ? "the token is wrong" : "enter the token at the top of the page";
      return { ok: false, status, cause };
    }
    if (body?.error && status < 500) return { ok: false, status, cause: body.error };
    return { ok: false, status: 0, cause: `the answer is not usable (HTTP ${status})` };
  } catch {
    const cause = signal.aborted ? "the program does not answer" : "the program cannot be reached";
    return { ok: false, status: 0, cause };
  }
}

/**
 * @param {string} name
 * @returns {Promise<Reading["detail"]>}
 */
async function readDetail(name) {
  const path = poolPath(name);
  /** @type {[Answer<Pool>, Answer<Tasks>, Answer<PoolHistory>]} */
  const [pool, tasks, history] = await Promise.all([
    request(path),
    request(`${path}/tasks`),
    request(`${path}/history?seconds=${view.secondsShown()}`),
  ]);
  if (!pool.ok) return pool.cause;
  if (!tasks.ok) return tasks.cause;
  if (!history.ok) return history.cause;
  return { pool: pool.body, tasks: tasks.body, history: history.body };
}

/** Reads everything that the page shows, now or as soon as the poll in progress has ended. */
async function poll() {
  isWantedAgain = isPolling;
  if (isPolling) return;
  isPolling = true;
  clearTimeout(pollTimer);
  const started = { wall: Date.now(), steady: performance.now() };
  const name = view.chosenName();
  try {
    /** @type {[Answer<Overview>, Reading["detail"]]} */
    const [overview, detail] = await Promise.all([request("api/overview"), name === null ? "" : readDetail(name)]);
    failure = overview.ok ? null : overview.cause;
    if (overview.ok) {
      view.show({ startedAt: started.steady, overview: overview.body, name, detail });
      shown = started;
    }
  } catch (error) {
    failure = `the page has failed (${error})`;
  }
  isPolling = false;
  pollTimer = setTimeout(poll, isWantedAgain ? 0 : started.steady + POLL_MS - performance.now());
  showFreshness();
}

function age() {
  return shown === null ? 0 : Math.max(Date.now() - shown.wall, performance.now() - shown.steady);
}

function isOverdue() {
  return age() >= STALE_MS;
}

/** Says whether the figures are current, and sets a timer for when that changes. */
function showFreshness() {
  const cause = failure ?? (isOverdue() ? "the program does not answer" : null);
  clearTimeout(staleTimer);
  staleTimer = setTimeout(showFreshness, cause === null ? STALE_MS - age() + 1 : POLL_MS);
  if (cause !== null) view.showStale(cause, shown === null ? null : age() / 1000);
  else if (shown !== null) view.showLive();
}

// A hidden tab's timers are slowed down.
document.addEventListener("visibilitychange", () => {
  showFreshness();
  poll();
});
poll();

export {};
