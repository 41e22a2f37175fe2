// Figures and settings in words. What is not known is a dash, never a zero.

/** @import { Value } from "./types.js" */

export const UNKNOWN = "–";

const COUNT = new Intl.NumberFormat("en");
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const CLOCK = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });

/** @type {[number, string][]} */
const UNITS = [
  [3600, "h"],
  [60, "min"],
  [1, "s"],
  [1e-3, "ms"],
  [1e-6, "µs"],
  [1e-9, "ns"],
];

/** @param {Value | null | undefined} value */
export function count(value) {
  return typeof value === "number" ? COUNT.format(value) : String(value ?? UNKNOWN);
}

/** @param {number | null | undefined} perSecond */
export function rate(perSecond) {
  return typeof perSecond === "number" ? `${ROUGH.format(perSecond)}/s` : UNKNOWN;
}

/**
 * @param {number | null | undefined} seconds
 * @param {number} digits
 */
export function duration(seconds, digits = 3) {
  if (typeof seconds !== "number") return UNKNOWN;
  const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Number((seconds / size).toPrecision(digits))} ${unit}`;
}

/**
 * A quantile, which is known to within 7%. It keeps three digits where two would add too much to that.
 * @param {number | null | undefined} seconds
 */
export function estimate(seconds) {
  if (typeof seconds !== "number") return UNKNOWN;
  return `≈ ${duration(seconds, duration(seconds).startsWith("1") ? 3 : 2)}`;
}

/** @param {number} unixSeconds */
export function timeOfDay(unixSeconds) {
  return CLOCK.format(unixSeconds * 1000);
}

/**
 * The time, with its day unless that is today.
 * @param {number} unixSeconds
 */
export function dateAndTime(unixSeconds) {
  const day = DAY.format(unixSeconds * 1000);
  return day === DAY.format() ? timeOfDay(unixSeconds) : `${day} ${timeOfDay(unixSeconds)}`;
}

/**
 * A key or a word of the file, with spaces.
 * @param {string} key
 */
export function words(key) {
  return key.replace(/[_.]/g, " ");
}

/** @param {Value} value */
export function setting(value) {
  if (typeof value !== "object") return typeof value === "string" ? value.replaceAll("_", " ") : String(value);
  if ("min_threads" in value) return `${value.min_threads} to ${value.max_threads} threads`;
  return Object.entries(value)
    .map(([key, inner]) => `${words(key)} ${inner}`)
    .join(", ");
}
