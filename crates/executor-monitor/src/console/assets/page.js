// Names and messages come from the program and its users. They enter the page only as text nodes.

const POLL_MS = 1000;
const PATIENCE_MS = 10_000;
const POINTS = 90;
const BASE = location.pathname.replace(/\/*$/, "/");

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function say(target, text, className = "") {
  if (target.textContent !== text) target.textContent = text;
  target.className = className;
}

async function request(path, options = {}) {
  const token = byId("token").value.trim();
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (options.body) headers["Content-Type"] = "application/json";
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(location.origin + BASE + path, { ...options, headers, signal });
  if (response.status === 401) throw new Error(token ? "The token is wrong." : "Enter the token at the top of the page.");
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

// Figures and charts

const count = (value) => (typeof value === "number" ? Math.round(value).toLocaleString("en") : value);

function time(seconds) {
  const [scale, unit] = seconds >= 1 ? [1, "s"] : seconds >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

const FIGURES = {
  pool_size: "Threads", core_threads: "Core", max_threads: "Max", queue_capacity: "Capacity",
  pending_timers: "Timers", submitted: "Submitted", completed: "Completed", rejected: "Rejected",
  panicked: "Panicked", steals: "Steals",
};

const level = (key) => (now) => now[key];
const rate = (key) => (now, before) => before && Math.max(0, now[key] - before[key]) / (now.at - before.at);

// The bound of the bucket that covers 95% of the tasks since the last poll.
const p95 = (key) => (now, before) => {
  const added = now[key].count - before?.[key].count;
  if (!(added > 0)) return undefined;
  let covered = 0;
  const { buckets } = now[key];
  const bucket = buckets.find(([, tasks], index) => (covered += tasks - before[key].buckets[index][1]) >= 0.95 * added);
  return bucket?.[0] ?? buckets.at(-2)[0];
};

const CHARTS = [
  { format: count, lines: { active: level("active"), threads: level("pool_size") } },
  { format: count, lines: { queued: level("queued") } },
  { format: count, lines: { "done/s": rate("completed"), "rejected/s": rate("rejected") } },
  { format: time, lines: { "p95 wait": p95("queue_wait"), run: p95("run_time") } },
];

function drawChart(figure, { format, lines }, history) {
  const series = Object.entries(lines).map(([label, read], index) => ({
    label,
    className: ["first", "second"][index],
    values: history.map((now, at) => read(now, history[at - 1])),
  }));
  const top = Math.max(0, ...series.flatMap(({ values }) => values.filter(Number.isFinite)));
  figure.querySelector(".scale").textContent = top > 0 ? format(top) : "";
  figure.querySelector("svg").ariaLabel = `${Object.keys(lines).join(" and ")}, over the last ${POINTS} polls`;
  const captions = series.map(({ label, className, values }) => {
    const steps = values.map((value, at) => {
      if (!Number.isFinite(value)) return "";
      const point = `${100 - (100 * (values.length - 1 - at)) / (POINTS - 1)} ${100 - (100 * value) / (top || 1)}`;
      return Number.isFinite(values[at - 1]) ? `L${point}` : `M${point}h0`;
    });
    figure.querySelector(`path.${className}`).setAttribute("d", steps.join(""));
    return element("span", className, `${label} ${Number.isFinite(values.at(-1)) ? format(values.at(-1)) : "–"}`);
  });
  figure.querySelector("figcaption").replaceChildren(...captions);
}

// The form

const LABELS = {
  core_threads: "Core threads", max_threads: "Max threads", queue_capacity: "Queue capacity",
  keep_alive: "Keep-alive", allow_core_timeout: "Core timeout", rejection_policy: "When full",
  self_sizing: "Self-sizing",
};

function spell(value) {
  if (value.block_for) return `block for ${value.block_for}`;
  if (value.min_threads) return `${value.min_threads} to ${value.max_threads}`;
  return String(value);
}

// What is not understood here goes as text, and the server says what it expected.
function parse(text) {
  const [, timeout] = text.match(/^block[ _]for (.+)$/i) ?? [];
  const [, min, max] = text.match(/^(\d+)\s*(?:to|-|\.\.)\s*(\d+)$/i) ?? [];
  if (timeout) return { block_for: timeout };
  if (min) return { min_threads: Number(min), max_threads: Number(max) };
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}

function field(name, label) {
  const input = Object.assign(document.createElement("input"), { name, autocomplete: "off" });
  if (byId(name)) input.setAttribute("list", name);
  input.addEventListener("input", () => input.classList.add("edited"));
  return element("label", "", label, input);
}

class Card {
  history = [];
  root = fromTemplate("pool");

  constructor(pool) {
    this.name = pool.name;
    this.part(".name").textContent = pool.name;
    this.part(".charts").append(...CHARTS.map(() => fromTemplate("chart")));
    const keys = Object.keys(LABELS).filter((key) => pool.tunable.includes(key));
    this.part(".fields").append(
      ...keys.map((key) => field(key, LABELS[key])),
      ...Object.keys(pool.alarms).map((key) => field(`alarms.${key}`, `Alarm: ${key.replaceAll("_", " ")}`)),
    );
    this.part("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.apply();
    });
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  record(pool, at) {
    this.history = [...this.history.slice(1 - POINTS), { ...pool, at }];
    CHARTS.forEach((chart, index) => drawChart(this.part(".charts").children[index], chart, this.history));
    this.show(pool);
  }

  show(pool) {
    const sizing = pool.self_sizing?.min_threads && `sizes itself from ${spell(pool.self_sizing)}`;
    this.part(".kind").textContent = [pool.kind.replaceAll("_", " "), pool.state, sizing].filter(Boolean).join(" · ");
    const badge = ({ kind, message }) => Object.assign(element("li", "", kind.replaceAll("_", " ")), { title: message });
    this.part(".firing").replaceChildren(...pool.firing.map(badge));
    const figures = Object.entries(FIGURES).filter(([key]) => pool[key] != null);
    this.part(".figures").replaceChildren(
      ...figures.map(([key, label]) => element("div", "", element("dt", "", label), element("dd", key, count(pool[key])))),
    );
    for (const input of this.root.querySelectorAll("input:not(.edited)")) {
      const text = spell(input.name.split(".").reduce((outer, key) => outer[key], pool));
      if (input.value !== text && input !== document.activeElement) input.value = text;
    }
  }

  // Only what was edited is sent, so that nobody else's change is undone.
  async apply() {
    const [output, edited] = [this.part("output"), this.root.querySelectorAll("input.edited")];
    if (edited.length === 0) return say(output, "Nothing has been edited.", "quiet");
    const change = {};
    for (const { name, value } of edited) {
      const [key, inner] = name.split(".");
      change[key] = inner ? { ...change[key], [inner]: parse(value.trim()) } : parse(value.trim());
    }
    try {
      const pool = await request(`api/pools/${encodeURIComponent(this.name)}`, { method: "PATCH", body: JSON.stringify(change) });
      edited.forEach((input) => input.classList.remove("edited"));
      this.show(pool);
      say(output, "Applied.", "good");
    } catch (error) {
      say(output, error.message, "bad");
    }
  }
}

// The page

let cards = new Map();

function showPools(pools) {
  const at = performance.now() / 1000;
  const next = new Map();
  for (const pool of pools) {
    const key = `${pool.kind} ${pool.name}`;
    next.set(key, cards.get(key) ?? new Card(pool));
    next.get(key).record(pool, at);
  }
  // Cards that stay are not moved, which would take the cursor out of their fields.
  cards.forEach((card, key) => next.has(key) || card.root.remove());
  [...next.values()].forEach(({ root }, place) => {
    if (!root.isConnected) byId("pools").insertBefore(root, byId("pools").children[place] ?? null);
  });
  cards = next;
  byId("no-pools").hidden = pools.length > 0;
}

function showAlarms({ recent, file_error }) {
  byId("file-error").hidden = !file_error;
  say(byId("file-error"), file_error ? `The old settings stay. ${file_error}` : "", "banner");
  byId("no-alarms").hidden = recent.length > 0;
  byId("alarms").replaceChildren(
    ...recent.map((alarm) =>
      element("li", "",
        element("time", "quiet", new Date(alarm.time).toLocaleTimeString([], { hour12: false })),
        element("strong", alarm.is_recovery ? "good" : "bad", `${alarm.pool}: ${alarm.kind.replaceAll("_", " ")}`),
        element("p", "", alarm.message),
      ),
    ),
  );
}

async function poll() {
  try {
    const [pools, alarms] = await Promise.all([request("api/pools"), request("api/alarms")]);
    showPools(pools);
    showAlarms(alarms);
    say(byId("status"), "Live");
  } catch (error) {
    say(byId("status"), `Not live: ${error.message}`, "bad");
  }
  setTimeout(poll, POLL_MS);
}

poll();
