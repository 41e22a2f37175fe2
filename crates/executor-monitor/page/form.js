// One pool's settings. Only edited fields are sent, and only on the version that the form shows.

/** @import { Answer, Connection, Pool, Value } from "./types.js" */

import { Field } from "./controls.js";
import { element, forceText } from "./dom.js";
import { setting, timeOfDay, words } from "./format.js";
import { EDITORS, ONE_SIZE } from "./values.js";

const SIZES = ["core_threads", "max_threads"];
/** A share that has none of its own has those of the pool underneath. */
const INHERITED = ["queue_timeout", "shedding"];

/** @param {string} key */
const isThreshold = (key) => key.startsWith("alarms.");

export class SettingsForm {
  #connection;
  #pool;
  #fields;
  #instance = "";
  /** Polls that began before this time may not have seen the last change. */
  #savedAt = 0;
  /** The version of which the output says that it was applied. */
  #applied = /** @type {string | null} */ (null);
  #output = element("output");
  #thresholds = element("details", {}, element("summary", {}, "Alarm thresholds"));
  #reset = element(
    "button",
    { type: "button", name: "restore", onclick: () => this.#restore() },
    "Reset to configured",
  );

  /**
   * @param {Pool} pool
   * @param {Connection} connection
   */
  constructor(pool, connection) {
    this.#connection = connection;
    this.#pool = pool;
    const hasOneSize = pool.kind === "scheduler" || pool.kind === "fork_join";
    const keys = Object.keys(EDITORS)
      .filter((key) => isThreshold(key) || pool.tunable.includes(key))
      .filter((key) => !(hasOneSize && key === "core_threads"));
    this.#fields = keys.map((key) => {
      const description = hasOneSize && key === "max_threads" ? ONE_SIZE : EDITORS[key];
      return new Field(key, description, pool.settings[key], () => this.#edited());
    });
    /** @param {boolean} thresholds */
    const grid = (thresholds) => {
      const fields = this.#fields.filter(({ key }) => isThreshold(key) === thresholds);
      return element("div", { className: "fields" }, ...fields.map(({ root }) => root));
    };
    this.#thresholds.append(grid(true));
    const actions = [
      element("button", { type: "submit" }, "Apply"),
      element("button", { type: "button", name: "discard", onclick: () => this.#discard() }, "Discard edits"),
      this.#reset,
      this.#output,
    ];
    this.root = element(
      "form",
      {},
      grid(false),
      this.#thresholds,
      element("div", { className: "actions" }, ...actions),
    );
    this.root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#apply();
    });
    // An edit that Apply would send must not be out of sight.
    this.#thresholds.addEventListener("toggle", () => this.#refresh());
  }

  /** Whether it holds anything that would be lost with it. */
  isInUse() {
    return this.#savedAt === Infinity || this.#fields.some((field) => field.isEdited());
  }

  /**
   * @param {Pool} pool
   * @param {string} instance
   * @param {number} startedAt
   */
  show(pool, instance, startedAt) {
    if (startedAt < this.#savedAt) return;
    if (this.#applied !== null && this.#applied !== pool.version) {
      const hasRestarted = instance !== this.#instance;
      const text = hasRestarted
        ? "The program has restarted, and your change is gone."
        : "The settings have changed again since your change.";
      this.#say(text, "warning");
    }
    this.#instance = instance;
    this.#follow(pool);
  }

  /** @param {Pool} pool */
  #follow(pool) {
    this.#pool = pool;
    for (const field of this.#fields) field.follow(pool.settings[field.key]);
    this.#refresh();
  }

  #refresh() {
    const { configured } = this.#pool;
    const sizesItself = this.#fields.find(({ key }) => key === "self_sizing")?.texts()[0] === "on";
    for (const field of this.#fields) {
      const isOff = sizesItself && SIZES.includes(field.key);
      if (isOff && field.isEdited()) field.discard();
      field.root.disabled = isOff;
      const before =
        field.key in configured ? `A reset or a restart brings back ${setting(configured[field.key])}.` : "";
      const inherits = this.#pool.kind === "share" && INHERITED.includes(field.key);
      const note = inherits ? "Unless it is set here, the pool's own applies." : "";
      field.setHint(isOff ? "Applies when self-sizing is turned off." : `${before} ${note}`.trim());
      if (isThreshold(field.key) && field.isEdited()) this.#thresholds.open = true;
    }
    this.#reset.disabled = !this.#fields.some(({ key }) => key in configured);
  }

  #edited() {
    if (this.#savedAt !== Infinity) this.#say("", "");
    this.#refresh();
  }

  /**
   * @param {string} text
   * @param {string} className
   */
  #say(text, className) {
    this.#applied = null;
    forceText(this.#output, text);
    this.#output.className = className;
  }

  #discard() {
    for (const field of this.#fields) field.discard();
    this.#edited();
  }

  #restore() {
    this.#discard();
    for (const field of this.#fields) {
      if (field.key in this.#pool.configured) field.propose(this.#pool.configured[field.key]);
    }
    this.#refresh();
    this.#say("These are the values of the program and its file. Apply them to reset the pool.", "warning");
  }

  async #apply() {
    if (this.#savedAt === Infinity) return;
    const edited = this.#fields.filter((field) => field.isEdited());
    const change = this.#readChange(edited);
    if (change === null) return;
    const typed = edited.map((field) => JSON.stringify(field.texts()));
    this.#savedAt = Infinity;
    this.#say("Applying…", "quiet");
    const answer = await this.#connection.tune(this.#pool.name, this.#pool.version, change);
    this.#savedAt = performance.now();
    if (answer.ok) {
      const { settings, version } = answer.body;
      for (const [index, field] of edited.entries()) {
        field.rebase(settings[field.key]);
        // What was typed during the request is the next edit.
        if (JSON.stringify(field.texts()) === typed[index]) field.discard();
      }
      this.#follow(answer.body);
      const changes = edited.map(({ key }) => `${words(key)} is ${setting(settings[key])}`);
      this.#say(`Applied at ${timeOfDay(Date.now() / 1000)}: ${changes.join(", ")}.`, "good");
      this.#applied = version;
    } else {
      this.#say(describeFailure(answer), "alarm");
    }
    this.#connection.refresh();
  }

  /**
   * The body of the request. If there is none, the form says why.
   * @param {Field[]} edited
   */
  #readChange(edited) {
    /**
     * @param {string} cause
     * @param {Field} [field]
     */
    const refuse = (cause, field) => {
      this.#say(`Not applied: ${cause}.`, "alarm");
      field?.focus();
      return null;
    };
    if (edited.length === 0) return refuse("nothing has been edited");
    if (!this.#connection.isLive()) return refuse("the page is not live, so these values may be stale");
    const conflict = edited.find((field) => field.hasConflict());
    if (conflict) return refuse(`${words(conflict.key)} was changed while you were editing it`, conflict);
    const values = edited.map((field) => field.read());
    const invalid = edited[values.indexOf(null)];
    if (invalid) return refuse(`${words(invalid.key)} needs another value`, invalid);
    /** @param {boolean} thresholds */
    const table = (thresholds) => {
      const entries = edited.map(({ key }, index) => /** @type {[string, Value]} */ ([key, values[index]]));
      const own = entries.filter(([key]) => isThreshold(key) === thresholds);
      return Object.fromEntries(own.map(([key, value]) => [key.replace("alarms.", ""), value]));
    };
    return { ...table(false), alarms: table(true) };
  }
}

/** @param {Extract<Answer<Pool>, {ok: false}>} failure */
function describeFailure({ status, cause }) {
  if (status === 0) return `It is not known whether the change was applied: ${cause}. See the recent changes.`;
  if (status === 412) return `Not applied: ${cause}. Check the values, and apply again.`;
  return `Not applied: ${cause}.`;
}
