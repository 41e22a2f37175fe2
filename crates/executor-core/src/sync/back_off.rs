//! Getting out of the way of the threads that are making progress on a queue.
//!
//! With more of them than cores, a yield lets one run. But on a busy machine it hands a whole time
//! slice to a stranger, and the queue stands still. So yields are used only while they do no harm.

use super::backend::{MODELLED, nanos, yield_now};
use std::hint::spin_loop;
// Not the facade's: a model never backs off, and these order nothing.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A yield has done harm if another thread ran out of things to do meanwhile, and then nothing
/// happened for this many nanoseconds.
const STALL: u64 = 500_000;
/// After that nobody yields for a while. One stall may be chance, so the first ban is short. It
/// grows by this factor each time that the harm comes back at once, up to a second.
const BAN_GROWTH: u64 = 16;
const MAX_BAN: u64 = 1_000_000_000;

static LAST_BACK_OFF: AtomicU64 = AtomicU64::new(0);
static NO_YIELDS_UNTIL: AtomicU64 = AtomicU64::new(0);
static LAST_BAN: AtomicU64 = AtomicU64::new(0);

/// Whether [`back_off`] would offer the core to other threads at the time `now`.
#[inline]
pub(crate) fn may_yield(now: u64) -> bool {
    !MODELLED && now >= NO_YIELDS_UNTIL.load(Relaxed)
}

/// Keeps off shared cache lines for at least `pause` nanoseconds, and returns the time after that.
pub(crate) fn back_off(pause: u64) -> u64 {
    let mut now = nanos();
    if may_yield(now) {
        let start = now;
        LAST_BACK_OFF.store(start, Relaxed);
        yield_now();
        now = nanos();
        let last = LAST_BACK_OFF.load(Relaxed);
        if last != start && now > last + STALL {
            ban_yields(start, now);
        }
    }
    spin_until(now + pause)
}

#[cold]
fn ban_yields(start: u64, end: u64) {
    let (lost, allowed_since) = (end - start, NO_YIELDS_UNTIL.load(Relaxed));
    let ban = match start.checked_sub(allowed_since) {
        // Another thread has seen the same stall.
        None => return,
        Some(since) if since < 4 * lost => (LAST_BAN.load(Relaxed) * BAN_GROWTH).max(lost),
        Some(_) => lost,
    };
    LAST_BAN.store(ban.min(MAX_BAN), Relaxed);
    NO_YIELDS_UNTIL.store(end + ban.min(MAX_BAN), Relaxed);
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
