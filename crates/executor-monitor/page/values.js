// How each setting is edited: which controls it has, and how their texts become its value.

/** @import { Value } from "./types.js" */

/**
 * One control. It is a list of `choices` if it has them, and otherwise takes a number. A `caption` begins a new line.
 * @typedef {{label: string, choices?: [value: string, label: string][], isDecimal?: boolean, caption?: string}} Part
 */

/**
 * @typedef {object} Editor
 * @property {Part[]} parts
 * @property {(value: Value) => string[]} write The text of each part.
 * @property {(texts: string[]) => Value} read It throws an error that says what to type instead.
 * @property {(texts: string[]) => boolean[]} [uses] Which parts matter, given the choices.
 */

/** @type {Record<string, bigint>} */
const NANOS = { ns: 1n, us: 1000n, ms: 10n ** 6n, s: 10n ** 9n, m: 60n * 10n ** 9n, h: 3600n * 10n ** 9n };
/** The longer units in which the program writes a time, in seconds. */
const LONG_UNITS = /** @type {Record<string, bigint>} */ ({ day: 86400n, month: 2630016n, year: 31557600n });

/** @type {[string, string][]} */
const UNITS = [
  ["ns", "ns"],
  ["us", "µs"],
  ["ms", "ms"],
  ["s", "seconds"],
  ["m", "minutes"],
  ["h", "hours"],
];

/** @param {string} text */
function readWhole(text) {
  const digits = text.normalize("NFKC").trim();
  if (/^\d{1,15}$/.test(digits)) return Number(digits);
  if (/^\d+$/.test(digits)) throw new Error("That number is too large.");
  if (digits === "") throw new Error("Enter a whole number.");
  throw new Error(`“${text.trim()}” is not a plain whole number. Type digits only, such as 1000.`);
}

/**
 * Takes a point or a comma for decimals, and refuses what could also be a group of thousands.
 * @param {string} text
 */
function readDecimal(text) {
  const digits = text.normalize("NFKC").trim();
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits)) {
    const [whole, decimal] = [digits.replace(/[.,]/, ""), Number(digits.replace(",", "."))];
    throw new Error(`“${digits}” could be ${whole} or ${decimal}. Type ${whole}, or use fewer decimals.`);
  }
  if (/^(\d{1,15}|\d{0,15}[.,]\d{1,9})$/.test(digits)) return digits.replace(",", ".").replace(/^\./, "0.");
  throw new Error("Type a number such as 30 or 1.5, and choose its unit beside it.");
}

/**
 * A time such as "1m 30s" as a whole number of the largest unit that fits.
 * @param {string} text
 */
function writeTime(text) {
  let nanos = 0n;
  for (const [, amount, unit] of text.matchAll(/(\d+)([a-z]+)/g)) {
    nanos += BigInt(amount) * (NANOS[unit] ?? LONG_UNITS[unit.replace(/s$/, "")] * NANOS.s);
  }
  const [unit] = UNITS.findLast(([unit]) => nanos > 0n && nanos % NANOS[unit] === 0n) ?? ["s"];
  return [String(nanos / NANOS[unit]), unit];
}

/** @type {Editor} */
const WHOLE = {
  parts: [{ label: "number" }],
  write: (value) => [String(value)],
  read: ([text]) => readWhole(text),
};

/**
 * A number with its unit, or a word such as "off" in the unit's place.
 * @param {string | null} word
 * @param {[string, string][]} units
 * @param {Pick<Editor, "write" | "read"> & {isDecimal?: boolean}} number
 * @returns {Editor}
 */
function numberOr(word, units, { write, read, isDecimal }) {
  return {
    parts: [
      { label: "number", isDecimal },
      { label: "unit", choices: word ? [...units, [word, word]] : units },
    ],
    write: (value) => (value === word ? ["", word] : write(value)),
    read: (texts) => (texts[1] === word ? word : read(texts)),
    uses: ([, unit]) => [unit !== word, true],
  };
}

/**
 * @param {string} unit
 * @param {string} word
 */
function countOr(unit, word) {
  return numberOr(word, [[unit, unit]], { write: (value) => [String(value), unit], read: WHOLE.read });
}

/** @param {string | null} word */
function timeOr(word) {
  return numberOr(word, UNITS, {
    isDecimal: true,
    write: (value) => writeTime(String(value)),
    read: ([amount, unit]) => readDecimal(amount) + unit,
  });
}

const TIME = timeOr(null);

const PERCENT = numberOr("off", [["%", "%"]], {
  isDecimal: true,
  write: (value) => [String(Number((Number(value) * 100).toPrecision(12))), "%"],
  read: ([text]) => {
    const percent = Number(readDecimal(text));
    if (percent > 0 && percent <= 100) return `${percent}%`;
    throw new Error("Type a percentage above 0 and up to 100.");
  },
});

/** @type {Editor} */
const FLAG = {
  parts: [
    {
      label: "choice",
      choices: [
        ["false", "no"],
        ["true", "yes"],
      ],
    },
  ],
  write: (value) => [String(value)],
  read: ([text]) => text === "true",
};

const POLICIES = ["abort", "caller_runs", "discard", "discard_oldest", "block", "block_for"];

/** @type {Editor} */
const POLICY = {
  parts: [{ label: "choice", choices: POLICIES.map((it) => [it, it.replace("_", " ")]) }, ...TIME.parts],
  write: (value) =>
    typeof value === "object" ? ["block_for", ...TIME.write(value.block_for)] : [String(value), "", "s"],
  read: ([policy, ...time]) => (policy === "block_for" ? { block_for: String(TIME.read(time)) } : policy),
  uses: ([policy]) => [true, policy === "block_for", policy === "block_for"],
};

/** @type {Editor} */
const SIZING = {
  parts: [
    {
      label: "choice",
      choices: [
        ["off", "off"],
        ["on", "on"],
      ],
    },
    { label: "fewest" },
    { label: "most" },
  ],
  write: (value) =>
    typeof value === "object" ? ["on", `${value.min_threads}`, `${value.max_threads}`] : ["off", "", ""],
  read: ([mode, fewest, most]) => {
    if (mode === "off") return mode;
    if (!fewest.trim() || !most.trim()) throw new Error("Enter the fewest and the most threads, such as 2 and 64.");
    return { min_threads: readWhole(fewest), max_threads: readWhole(most) };
  },
  uses: ([mode]) => [true, mode === "on", mode === "on"],
};

/** @type {Editor} */
const SHEDDING = {
  parts: [
    {
      label: "choice",
      choices: [
        ["off", "off"],
        ["oldest", "on"],
        ["newest", "on, newest first"],
      ],
    },
    { label: "target", isDecimal: true, caption: "waits above" },
    { label: "unit of the target", choices: UNITS },
    { label: "interval", isDecimal: true, caption: "for" },
    { label: "unit of the interval", choices: UNITS },
  ],
  write: (value) => {
    if (typeof value !== "object") return ["off", "5", "ms", "100", "ms"];
    return [value.newest_first ? "newest" : "oldest", ...TIME.write(value.target), ...TIME.write(value.interval)];
  },
  read: ([mode, ...times]) => {
    if (mode === "off") return mode;
    const [target, interval] = [times.slice(0, 2), times.slice(2)].map((time) => String(TIME.read(time)));
    return { target, interval, newest_first: mode === "newest" };
  },
  uses: (texts) => texts.map((_, index) => index === 0 || texts[0] !== "off"),
};

/**
 * The label and the editor of each key, in the order of the form.
 * @type {Record<string, [string, Editor]>}
 */
export const EDITORS = {
  core_threads: ["Core threads", WHOLE],
  max_threads: ["Max threads", countOr("threads", "unbounded")],
  self_sizing: ["Self-sizing", SIZING],
  max_running: ["Most running at once", countOr("tasks", "unbounded")],
  weight: ["Weight", WHOLE],
  queue_capacity: ["Queue capacity", countOr("tasks", "unbounded")],
  rejection_policy: ["When full", POLICY],
  queue_timeout: ["Queued tasks expire after", timeOr("never")],
  shedding: ["Shed stale tasks", SHEDDING],
  keep_alive: ["Keep-alive", timeOr("never")],
  allow_core_timeout: ["Core threads retire too", FLAG],
  "alarms.activity": ["Threads busy", PERCENT],
  "alarms.queue_fill": ["Queue fill", PERCENT],
  "alarms.rejections": ["Rejections between checks", countOr("tasks", "off")],
  "alarms.queue_wait": ["Wait in the queue", timeOr("off")],
  "alarms.run_time": ["Run time", timeOr("off")],
  "alarms.interrupt_long_runs": ["Interrupt at that run time", FLAG],
  "alarms.stall": ["No task finishing", timeOr("off")],
  "alarms.silence": ["Least time between notices", timeOr("never")],
};

/**
 * For a scheduler and a fork-join pool, which have one size.
 * @type {[string, Editor]}
 */
export const ONE_SIZE = ["Threads", WHOLE];
