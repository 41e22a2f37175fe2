// The list of pools, those in trouble first.

/** @import { Summary } from "./types.js" */

import { byId, element, KeyedList, setText, typedById } from "./dom.js";
import { count, estimate, rate, words } from "./format.js";

/**
 * 2 with an alarm, 1 with a warning, and otherwise 0.
 * @param {Summary} pool
 */
function severity({ trouble }) {
  return Math.max(0, ...trouble.map((it) => (it.is_alarm ? 2 : 1)));
}

/**
 * The sort is stable, so pools of one severity keep the order of their names and do not jump about.
 * @param {Summary[]} pools
 */
export function troubleFirst(pools) {
  return pools.toSorted((left, right) => severity(right) - severity(left));
}

/**
 * The reasons for which a pool is in trouble.
 * @param {HTMLElement} parent
 */
export function troubleList(parent) {
  /** @param {Summary["trouble"][number]} first */
  const create = (first) => {
    const root = element("li", { className: first.is_alarm ? "alarm" : "warning" });
    return { root, show: (/** @type {typeof first} */ it) => setText(root, it.text) };
  };
  return new KeyedList(parent, (it, index) => `${it.is_alarm} ${index}`, create);
}

/** @param {Summary & {isChosen: boolean}} first */
function createRow(first) {
  const link = element("a", { href: `#pool=${encodeURIComponent(first.name)}` }, first.name);
  const [reasons, figures] = [element("ul", { className: "trouble" }), element("p", { className: "quiet" })];
  const root = element("li", {}, link, element("span", { className: "quiet" }, words(first.kind)), reasons, figures);
  const trouble = troubleList(reasons);
  /** @param {typeof first} pool */
  const show = (pool) => {
    if (link.ariaCurrent !== String(pool.isChosen)) link.ariaCurrent = String(pool.isChosen);
    root.classList.toggle("has-warning", severity(pool) === 1);
    root.classList.toggle("has-alarm", severity(pool) === 2);
    trouble.show(pool.trouble);
    const texts = [`${count(pool.active)} busy`, `${count(pool.queued)} queued`];
    if (pool.recent) texts.push(`${rate(pool.recent.completed_per_second)} done`);
    if (typeof pool.recent?.wait_p95 === "number") texts.push(`p95 wait ${estimate(pool.recent.wait_p95)}`);
    setText(figures, texts.map((text) => text.replaceAll(" ", "\u00a0")).join(" · "));
  };
  return { root, show };
}

export class PoolList {
  #filter = typedById("filter", HTMLInputElement);
  #list = new KeyedList(byId("pools"), (pool) => `${pool.kind} ${pool.name}`, createRow);
  #redraw = () => {};

  constructor() {
    this.#filter.addEventListener("input", () => this.#redraw());
  }

  /**
   * @param {Summary[]} pools
   * @param {string | null} chosen
   */
  show(pools, chosen) {
    this.#redraw = () => this.show(pools, chosen);
    const wanted = this.#filter.value.trim().toLowerCase();
    const shown = troubleFirst(pools).filter(({ name }) => name.toLowerCase().includes(wanted));
    this.#list.show(shown.map((pool) => ({ ...pool, isChosen: pool.name === chosen })));
    const texts = [pools.length === 1 ? "1 pool" : `${pools.length} pools`];
    const troubled = pools.filter((pool) => severity(pool) > 0).length;
    if (troubled > 0) texts.push(`${troubled} in trouble`);
    if (shown.length < pools.length) texts.push(`${shown.length} shown`);
    setText(byId("summary"), texts.join(", "));
  }
}
