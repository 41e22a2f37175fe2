// The chosen pool's history, drawn by uPlot. A line has a gap wherever nothing was measured.

/** @import uPlot from "uplot" */
/** @import { PoolEvent, PoolHistory } from "./types.js" */

import { byId, element, forceText } from "./dom.js";
import { describe } from "./events.js";
import { count, duration, estimate, rate, timeOfDay, UNKNOWN } from "./format.js";

/** The page loads the library before this module. */
const Plot = /** @type {typeof uPlot} */ (Reflect.get(globalThis, "uPlot"));

const HEIGHT = 125;
/** How near the cursor must be to a mark, in pixels, for its event to be named. */
const MARK_REACH = 6;
const [BLUE, ORANGE, RED, GREEN, PURPLE] = ["#2f7fe0", "#d9820f", "#dd4040", "#27a05a", "#9468dd"];
const MARK_COLOURS = { alarm: RED, recovery: GREEN, change: PURPLE, note: PURPLE };
const WHOLE_STEPS = Array.from({ length: 30 }, (_, index) => [1, 2, 5][index % 3] * 10 ** Math.floor(index / 3));

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {(value: number | null) => string} value
 * @property {(value: number) => string} tick
 * @property {boolean} [isWhole]
 * @property {[series: string, label: string, colour: string][]} lines
 */

/** @type {Chart[]} */
const CHARTS = [
  { title: "Queue", value: count, tick: count, isWhole: true, lines: [["queued", "tasks", ORANGE]] },
  {
    title: "Threads",
    value: count,
    tick: count,
    isWhole: true,
    lines: [
      ["pool_size", "all", PURPLE],
      ["active", "busy", BLUE],
    ],
  },
  { title: "Tasks done", value: rate, tick: rate, lines: [["completed_per_second", "done", BLUE]] },
  {
    title: "Tasks not run",
    value: rate,
    tick: rate,
    lines: [
      ["shed_per_second", "shed", PURPLE],
      ["expired_per_second", "expired", ORANGE],
      ["rejected_per_second", "rejected", RED],
    ],
  },
  {
    title: "Wait in the queue",
    value: estimate,
    tick: duration,
    lines: [
      ["wait_p50", "p50", BLUE],
      ["wait_p95", "p95", ORANGE],
    ],
  },
  {
    title: "Run time",
    value: estimate,
    tick: duration,
    lines: [
      ["run_p50", "p50", BLUE],
      ["run_p95", "p95", ORANGE],
    ],
  },
];

/**
 * The points that have a gap on both sides, which no line would show.
 * @param {uPlot} plot
 * @param {number} series
 */
function lonePoints(plot, series) {
  const values = plot.data[series];
  const isKnown = (/** @type {number} */ index) => typeof values[index] === "number";
  return [...values.keys()].filter((index) => isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1));
}

/**
 * Puts what an earlier run of the program showed before a later one's history, with a gap between.
 * @param {PoolHistory} earlier
 * @param {PoolHistory} later
 * @returns {PoolHistory}
 */
function joinRuns(earlier, later) {
  const times = earlier.times.filter((time) => time + 0.001 < (later.times[0] ?? Infinity));
  if (times.length === 0) return later;
  const series = Object.entries(later.series).map(([name, values]) => {
    return [name, [...times.map((_, index) => earlier.series[name]?.[index] ?? null), null, ...values]];
  });
  return {
    times: [...times, times[times.length - 1] + 0.001, ...later.times],
    series: Object.fromEntries(series),
    events: [...later.events, ...earlier.events],
  };
}

export class Charts {
  /** @type {PoolHistory} */
  #history = { times: [], series: {}, events: [] };
  /** What was shown when the program last restarted. */
  #earlier = /** @type {PoolHistory | null} */ (null);
  #source = { name: "", instance: "" };
  /** @type {[number, number]} */
  #range = [0, 1];
  #plots = CHARTS.map((chart) => this.#create(chart));

  /** @param {Chart} chart */
  #create({ title, value, tick, isWhole, lines }) {
    const ariaLabel = `${title}. The arrow keys move through time.`;
    const figure = element("figure", { tabIndex: 0, ariaLabel }, element("figcaption", {}, title));
    byId("charts").append(figure);
    const line = { stroke: "#8883", width: 1 };
    const axis = {
      stroke: () => getComputedStyle(figure).color,
      grid: line,
      ticks: { ...line, size: 4 },
      font: "11px system-ui",
    };
    /** @type {uPlot.Options} */
    const options = {
      width: 300,
      height: HEIGHT,
      padding: [8, 24, 0, 0],
      cursor: {
        sync: { key: "pool" },
        drag: { x: false, y: false },
        y: false,
        dataIdx: (plot, _, index, time) => this.#near(plot, index, time),
      },
      scales: { x: { range: () => this.#range }, y: { range: (_plot, _min, max) => [0, max > 0 ? max * 1.05 : 1] } },
      axes: [
        { ...axis, size: 24, space: 65, values: (_, times) => times.map(timeOfDay) },
        {
          ...axis,
          size: 54,
          space: 24,
          values: (_, values) => values.map((it) => tick(it)),
          ...(isWhole && { incrs: WHOLE_STEPS }),
        },
      ],
      series: [
        { label: "at", value: (_, time) => (time === null ? UNKNOWN : timeOfDay(time)) },
        ...lines.map(([, label, stroke]) => ({
          label,
          stroke,
          width: 1.5,
          points: { show: false, size: 4, fill: stroke, filter: lonePoints },
          value: (/** @type {uPlot} */ _, /** @type {number | null} */ it) => value(it),
        })),
      ],
      hooks: { drawAxes: [(plot) => this.#drawMarks(plot)], setCursor: [(plot) => this.#nameMarks(plot)] },
    };
    const plot = new Plot(options, [[], ...lines.map(() => [])], figure);
    new ResizeObserver(() => {
      const width = figure.clientWidth;
      if (width > 0 && width !== plot.width) plot.setSize({ width, height: HEIGHT });
    }).observe(figure);
    figure.addEventListener("keydown", (event) => moveCursor(plot, event));
    figure.addEventListener("blur", () => plot.setCursor({ left: -10, top: -10 }));
    return plot;
  }

  /**
   * The point under the cursor. In a gap there is none: the nearest one is of another time.
   * @param {uPlot} plot
   * @param {number} index
   * @param {number} time
   */
  #near(plot, index, time) {
    const times = plot.data[0];
    const steps = [times[index] - times[index - 1], times[index + 1] - times[index]].filter(Number.isFinite);
    return Math.abs(times[index] - time) <= Math.max(1, Math.min(...steps, 60)) ? index : null;
  }

  /** @param {uPlot} plot */
  #drawMarks(plot) {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.lineWidth = devicePixelRatio;
    ctx.globalAlpha = 0.6;
    for (const { time, type } of this.#history.events) {
      if (time < this.#range[0] || time > this.#range[1]) continue;
      const x = Math.round(plot.valToPos(time, "x", true)) + 0.5;
      ctx.strokeStyle = MARK_COLOURS[type];
      ctx.setLineDash(type === "alarm" || type === "recovery" ? [] : [4, 3]);
      ctx.beginPath();
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
      ctx.stroke();
    }
    ctx.restore();
  }

  /** @param {uPlot} plot */
  #nameMarks(plot) {
    const left = plot.cursor.left ?? -1;
    /** @param {PoolEvent} event */
    const isNear = ({ time }) => left >= 0 && Math.abs(plot.valToPos(time, "x") - left) <= MARK_REACH;
    const near = this.#history.events.filter(isNear);
    const texts = near.slice(0, 3).map((event) => `${timeOfDay(event.time)} ${describe(event).join(": ")}`);
    if (near.length > texts.length) texts.push(`and ${near.length - texts.length} more`);
    // The charts redraw in turn, and only one may have a cursor.
    if (left >= 0 || this.#plots?.every((it) => (it.cursor.left ?? -1) < 0)) forceText(byId("mark"), texts.join(" · "));
  }

  /**
   * @param {string} name
   * @param {string} instance
   * @param {PoolHistory} history
   */
  setHistory(name, instance, history) {
    if (name !== this.#source.name) this.#earlier = null;
    else if (instance !== this.#source.instance) this.#earlier = this.#history;
    this.#source = { name, instance };
    this.#history = this.#earlier ? joinRuns(this.#earlier, history) : history;
  }

  /**
   * Draws the `seconds` up to `now`, which goes on while no figures come.
   * @param {number} now
   * @param {number} seconds
   */
  draw(now, seconds) {
    const { times, series } = this.#history;
    this.#range = [now - seconds, now];
    for (const [index, plot] of this.#plots.entries()) {
      plot.setData([times, ...CHARTS[index].lines.map(([name]) => series[name] ?? [])]);
    }
  }
}

/**
 * @param {uPlot} plot
 * @param {KeyboardEvent} event
 */
function moveCursor(plot, event) {
  const times = plot.data[0];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step === undefined || times.length === 0) return;
  event.preventDefault();
  const index = (plot.cursor.idx ?? times.length) + step * (event.shiftKey ? 10 : 1);
  const time = times[Math.max(0, Math.min(index, times.length - 1))];
  plot.setCursor({ left: Math.max(0, plot.valToPos(time, "x")), top: 1 });
}
