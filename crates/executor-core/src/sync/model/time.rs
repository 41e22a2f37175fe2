//! Scripted time. Loom never lets a timed wait run out, so a script says which ones do.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

// All threads of a model run on one real thread, so these belong to the whole execution.
thread_local! {
    static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static SCRIPT: Cell<u32> = const { Cell::new(0) };
}

/// Starts an execution in which the n-th timed wait runs out if bit n of `script` is set.
pub(super) fn restart(script: u32) {
    NOW.set(Duration::ZERO);
    SCRIPT.set(script);
}

/// Whether this wait runs out. If so, its time has now passed.
pub(super) fn runs_out(timeout: Duration) -> bool {
    let runs_out = SCRIPT.replace(SCRIPT.get() >> 1) & 1 == 1;
    if runs_out {
        pass(timeout);
    }
    runs_out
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
