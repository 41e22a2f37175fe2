// The shapes of the console's JSON. Only `tsc` reads this file. Times are in seconds.

/**
 * A setting, as a change spells it.
 * @typedef {string | number | boolean | {[key: string]: string | number | boolean}} Value
 */

/**
 * @typedef {object} Recent
 * @property {number} seconds
 * @property {number} completed_per_second
 * @property {number} rejected_per_second
 * @property {number | null} wait_p50
 * @property {number | null} wait_p95
 * @property {number | null} wait_p99
 * @property {number | null} run_p50
 * @property {number | null} run_p95
 * @property {number | null} run_p99
 */

/**
 * A pool in the list. One that cannot be read has no figures.
 * @typedef {object} Summary
 * @property {string} name
 * @property {string} kind
 * @property {{is_alarm: boolean, text: string}[]} trouble
 * @property {number} [active]
 * @property {number} [queued]
 * @property {Recent | null} [recent]
 */

/**
 * @typedef {object} PoolFields
 * @property {string} state
 * @property {string} version
 * @property {string[]} tunable
 * @property {Record<string, Value>} settings
 * @property {Record<string, Value>} configured
 * @property {number | string} [max_threads]
 * @property {number} pool_size
 * @property {number} submitted
 * @property {number} completed
 * @property {number} rejected
 * @property {number} expired
 * @property {number} shed
 * @property {number} panicked
 * @property {number | null} steals
 * @property {number | null} pending_timers
 * @typedef {Summary & PoolFields} Pool
 */

/**
 * @typedef {{key: string, old: Value, new: Value}} Difference
 * @typedef {{id: number, time: number, pool: string | null} & (
 *   | {type: "alarm" | "recovery", alarm: string, message: string, is_silenced: boolean}
 *   | {type: "change", source: string, changes: Difference[]}
 *   | {type: "note", message: string}
 * )} PoolEvent
 */

/**
 * @typedef {object} Overview
 * @property {string} instance
 * @property {number} time
 * @property {"allowed" | "need_token" | "off"} changes
 * @property {string | null} file_error
 * @property {number | null} unchecked_seconds
 * @property {Summary[]} pools
 * @property {PoolEvent[]} events
 */

/**
 * @typedef {object} Tasks
 * @property {{name: string | null, worker: string, age_seconds: number}[]} running
 * @property {number} unlisted
 * @property {number} queued
 * @property {{name: string | null, age_seconds: number | null} | null} oldest_queued
 */

/**
 * @typedef {object} PoolHistory
 * @property {number[]} times
 * @property {Record<string, (number | null)[]>} series
 * @property {PoolEvent[]} events
 */

/**
 * What one poll has read. `detail` is why the chosen pool could not be read, if it is a string.
 * @typedef {object} Reading
 * @property {number} startedAt By `performance.now`.
 * @property {Overview} overview
 * @property {string | null} name
 * @property {{pool: Pool, tasks: Tasks, history: PoolHistory} | string} detail
 */

/**
 * What the page's parts may ask of the connection.
 * @typedef {object} Connection
 * @property {() => boolean} isLive
 * @property {() => void} refresh
 * @property {(name: string, version: string, change: object) => Promise<Answer<Pool>>} tune
 */

/**
 * A status of 0 means that no answer came, so a change may or may not have been applied.
 * @template T
 * @typedef {{ok: true, body: T} | {ok: false, status: number, cause: string}} Answer
 */

export {};
