// The chosen pool: its figures, tasks, settings and changes.

/** @import { Connection, Pool, PoolEvent, Reading, Tasks } from "./types.js" */

import { Charts } from "./charts.js";
import { byId, element, forceText, KeyedList, setText, tableBody } from "./dom.js";
import { SettingsForm } from "./form.js";
import { count, dateAndTime, duration, estimate, rate, setting, words } from "./format.js";
import { troubleList } from "./list.js";

const MOST_TASKS_SHOWN = 100;

/** @typedef {[id: string, label: string, text: string]} Figure */

/**
 * @param {Pool} pool
 * @returns {Figure[]}
 */
function figuresOf(pool) {
  const { settings, recent } = pool;
  /** @type {(part: number | undefined, whole: unknown) => string} */
  const outOf = (part, whole) => (typeof whole === "number" ? `${count(part)} of ${count(whole)}` : count(part));
  const lately = recent ? `, last ${duration(recent.seconds, 2)}` : "";
  /** @type {(Figure | false)[]} */
  const figures = [
    ["active", "Busy", outOf(pool.active, pool.max_threads ?? settings.max_running)],
    pool.kind !== "share" && ["pool_size", "Threads", count(pool.pool_size)],
    // A scheduler's capacity is also for its timers, and a fork-join pool's is not for its forks.
    [
      "queued",
      "Queued",
      outOf(pool.queued, pool.steals === null && pool.pending_timers === null && settings.queue_capacity),
    ],
    pool.pending_timers !== null && ["pending_timers", "Timers not yet due", count(pool.pending_timers)],
    ["throughput", `Done${lately}`, rate(recent?.completed_per_second)],
    ["wait_p95", `p95 wait${lately}`, estimate(recent?.wait_p95)],
    ["wait_p99", `p99 wait${lately}`, estimate(recent?.wait_p99)],
    ["run_p95", `p95 run${lately}`, estimate(recent?.run_p95)],
    ["submitted", "Submitted in all", count(pool.submitted)],
    ["completed", "Completed in all", count(pool.completed)],
    ["rejected", "Rejected in all", count(pool.rejected)],
    ["expired", "Expired in all", count(pool.expired)],
    ["shed", "Shed in all", count(pool.shed)],
    ["panicked", "Panics in all", count(pool.panicked)],
    pool.steals !== null && ["steals", "Steals in all", count(pool.steals)],
  ];
  return figures.filter((figure) => figure !== false);
}

/** @param {Figure} first */
function createFigure(first) {
  const [label, value] = [element("dt"), element("dd", { className: first[0] })];
  /** @param {Figure} figure */
  const show = (figure) => {
    setText(label, figure[1]);
    setText(value, figure[2]);
  };
  return { root: element("div", {}, label, value), show };
}

/** @param {Tasks} tasks */
function describeOldest({ queued, oldest_queued: oldest }) {
  if (oldest === null) return queued === 0 ? "No task is queued." : `${count(queued)} queued. The oldest is not known.`;
  const name = oldest.name === null ? "The oldest queued task" : `The oldest queued task, “${oldest.name}”,`;
  const since = oldest.age_seconds === null ? "since before the pool was registered" : duration(oldest.age_seconds);
  return `${name} has waited ${since}.`;
}

export class Detail {
  charts = new Charts();
  #connection;
  #name = /** @type {string | null} */ (null);
  #trouble = troubleList(byId("trouble"));
  #figures = new KeyedList(byId("figures"), ([id]) => id, createFigure);
  #running = tableBody(byId("running"));
  #changes = tableBody(byId("changes"));
  /**
   * The form that is shown, and those of other pools that hold edits.
   * @type {Map<string, SettingsForm>}
   */
  #forms = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
  }

  /**
   * Hides the last pool at once, so that its figures and its form never stand under another's name.
   * @param {string | null} name
   */
  choose(name) {
    if (name === this.#name) return;
    this.#name = name;
    getSelection()?.empty();
    byId("detail").hidden = name === null;
    forceText(byId("name"), name ?? "");
    this.#showAbsent("");
  }

  /** @param {string} cause */
  #showAbsent(cause) {
    byId("detail").classList.add("is-absent");
    forceText(byId("kind"), "");
    forceText(byId("absent"), cause && `This pool cannot be read: ${cause}.`);
  }

  /** @param {Reading} reading */
  show({ name, detail, overview, startedAt }) {
    if (name !== this.#name) return;
    if (typeof detail === "string") return this.#showAbsent(detail);
    const { pool, tasks, history } = detail;
    byId("detail").classList.toggle("is-absent", false);
    forceText(byId("absent"), "");
    const sizing =
      typeof pool.settings.self_sizing === "object" && `sizes itself from ${setting(pool.settings.self_sizing)}`;
    setText(byId("kind"), [words(pool.kind), pool.state, sizing].filter(Boolean).join(" · "));
    this.#trouble.show(pool.trouble);
    this.#figures.show(figuresOf(pool));
    this.charts.setHistory(pool.name, overview.instance, history);
    this.#showTasks(tasks);
    this.#showChanges(history.events);
    this.#formOf(pool).show(pool, overview.instance, startedAt);
  }

  /** @param {Pool} pool */
  #formOf(pool) {
    const key = `${pool.kind} ${pool.name}`;
    const form = this.#forms.get(key) ?? new SettingsForm(pool, this.#connection);
    if (!form.root.isConnected) {
      this.#forms = new Map([...this.#forms].filter(([, other]) => other.isInUse())).set(key, form);
      byId("settings").replaceChildren(form.root);
    }
    return form;
  }

  /** @param {Tasks} tasks */
  #showTasks(tasks) {
    const shown = tasks.running.slice(0, MOST_TASKS_SHOWN);
    this.#running.show(
      shown.map(({ name, worker, age_seconds }, index) => ({
        key: String(index),
        cells: [name ?? "(no name)", worker, duration(age_seconds)],
      })),
    );
    const more = tasks.running.length - shown.length;
    const notes = [
      more > 0 && `${count(more)} younger ones are not shown.`,
      tasks.unlisted > 0 && `${count(tasks.unlisted)} running that the monitor did not see start.`,
      shown.length + tasks.unlisted === 0 && "No task is running.",
    ];
    setText(byId("more-running"), notes.filter(Boolean).join(" "));
    setText(byId("oldest"), describeOldest(tasks));
  }

  /** @param {PoolEvent[]} events */
  #showChanges(events) {
    const rows = events
      .filter((event) => event.type === "change")
      .flatMap(({ id, time, source, changes }) =>
        changes.map((it) => ({
          key: `${id} ${time} ${it.key}`,
          cells: [dateAndTime(time), words(it.key), setting(it.old), setting(it.new), source],
        })),
      );
    this.#changes.show(rows);
  }
}
