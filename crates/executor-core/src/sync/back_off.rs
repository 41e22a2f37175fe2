//! Getting out of the way of the threads that are making progress on a queue.
//!
//! With more of them than cores, a yield lets one run. But on a busy machine it hands a whole time
//! slice to a stranger, and the queue stands still. So yields are used only while they do no harm.

use super::backend::{nanos, yield_now};
use std::hint::spin_loop;
// Not the facade's: a model never backs off, and these order nothing.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A yield has done harm if for this many nanoseconds of it no other thread backed off either.
const STALL: u64 = 500_000;
/// After that nobody yields for a while. One stall may be chance, so the first ban is short. It
/// grows by this factor each time that the harm comes back at once, up to a second.
const BAN_GROWTH: u64 = 16;
const MAX_BAN: u64 = 1_000_000_000;

/// Roughly when a thread last backed off. It is written seldom, so that cores can share it.
static LAST_BACK_OFF: AtomicU64 = AtomicU64::new(0);
static NO_YIELDS_UNTIL: AtomicU64 = AtomicU64::new(0);
static LAST_BAN: AtomicU64 = AtomicU64::new(0);

/// Keeps off shared cache lines for at least `pause` nanoseconds, and returns the time after that.
pub(crate) fn back_off(pause: u64) -> u64 {
    let start = nanos();
    let allowed_since = NO_YIELDS_UNTIL.load(Relaxed);
    if start >= allowed_since {
        if start > LAST_BACK_OFF.load(Relaxed) + STALL / 4 {
            LAST_BACK_OFF.store(start, Relaxed);
        }
        yield_now();
        let end = nanos();
        if end > LAST_BACK_OFF.load(Relaxed).max(start) + STALL {
            let lost = end - start;
            let ban = match start - allowed_since < 4 * lost {
                true => (LAST_BAN.load(Relaxed) * BAN_GROWTH).max(lost),
                false => lost,
            };
            let ban = ban.min(MAX_BAN);
            LAST_BAN.store(ban, Relaxed);
            NO_YIELDS_UNTIL.store(end + ban, Relaxed);
        }
    }
    spin_until(start + pause)
}

/// Spins until `end`, and returns the time after that.
#[inline]
pub(super) fn spin_until(end: u64) -> u64 {
    loop {
        spin_loop();
        let now = nanos();
        if now >= end {
            return now;
        }
    }
}
