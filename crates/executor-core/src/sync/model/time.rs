//! Time that passes only when a wait runs out.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

// All threads of a model run on one real thread, so this belongs to the whole execution.
thread_local! {
    static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(super) fn restart() {
    NOW.set(Duration::ZERO);
}

pub(super) fn pass(time: Duration) {
    NOW.set(NOW.get().saturating_add(time));
}

pub(crate) fn origin() -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    *ORIGIN
}

pub(crate) fn elapsed() -> Duration {
    NOW.get()
}

pub(crate) fn nanos() -> u64 {
    u64::try_from(elapsed().as_nanos()).map_or(u64::MAX / 2, |nanos| nanos.min(u64::MAX / 2))
}
