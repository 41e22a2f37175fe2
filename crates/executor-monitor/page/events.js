// The list of alarms, recoveries and changes.

/** @import { PoolEvent } from "./types.js" */

import { byId, element, KeyedList, typedById } from "./dom.js";
import { dateAndTime, setting, words } from "./format.js";

const CLASSES = { alarm: "alarm", recovery: "good", change: "change", note: "warning" };

/**
 * A heading and a sentence.
 * @param {PoolEvent} event
 * @returns {[string, string]}
 */
export function describe(event) {
  if (event.type === "note") return ["note", event.message];
  if (event.type === "change") {
    const changes = event.changes.map((it) => `${words(it.key)}: ${setting(it.old)} → ${setting(it.new)}`);
    return [`changed by ${event.source}`, changes.join(", ")];
  }
  return [words(event.alarm), event.message + (event.is_silenced ? " (silenced: no notice was sent)" : "")];
}

/** @param {PoolEvent} event */
function createRow(event) {
  const [heading, text] = describe(event);
  const children = [
    element("time", { className: "quiet" }, dateAndTime(event.time)),
    element("strong", { className: CLASSES[event.type] }, `${event.pool ?? "All pools"}: ${heading}`),
    element("p", {}, text),
  ];
  return { root: element("li", {}, ...children) };
}

export class EventList {
  #filter = typedById("event-filter", HTMLSelectElement);
  // An id alone comes again after a restart.
  #list = new KeyedList(byId("events"), (event) => `${event.id} ${event.time}`, createRow);
  /** @type {PoolEvent[]} */
  #events = [];

  constructor() {
    this.#filter.addEventListener("change", () => this.show(this.#events));
  }

  /** @param {PoolEvent[]} events */
  show(events) {
    this.#events = events;
    const wanted = this.#filter.value;
    /** @param {PoolEvent} event */
    const group = ({ type }) => (type === "alarm" || type === "recovery" ? "alarms" : "changes");
    this.#list.show(events.filter((event) => wanted === "all" || group(event) === wanted));
  }
}
