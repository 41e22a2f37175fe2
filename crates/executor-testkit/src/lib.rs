//! What the tests of the executors share.
//!
//! A test orders its steps with a [`Gate`] or a manual clock, never by sleeping. Every wait here
//! gives up after [`PATIENCE`] and panics, so that a hang is a failure with a line number.
//!
//! ```
//! use executor_testkit::{Background, Gate};
//!
//! let gate = Gate::new();
//! let waiter = Background::start(gate.task());
//! gate.await_arrivals(1);
//! assert!(!waiter.is_finished());
//! gate.open();
//! waiter.join();
//! ```
//!
//! Depend on it by path alone, as a dev-dependency, so that packaging a crate leaves it out.

mod background;
mod counter;
mod events;
mod futures;
mod gate;
mod log;
mod process;
mod recorder;

pub use background::{Background, watchdog};
pub use counter::{Counter, OnDrop};
pub use events::{Event, Events};
pub use futures::{Probe, block_on};
pub use gate::Gate;
pub use log::Log;
pub use process::{in_own_process, this_program};
pub use recorder::{Call, Recorder};

use std::thread;
use std::time::{Duration, Instant};

/// How long something may take before a test calls it a hang. No passing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// The most blocks of one size that a thread can free without the allocator seeing it. That holds
/// only [`in_own_process`]: other tests take blocks out of the recycler, and so make room for more.
pub const RECYCLED_BLOCKS: i64 = 128 + 2048;

/// The count for a test that does something a million times. Tools that slow it down get fewer.
pub const MILLION: u32 = match (
    option_env!("EXECUTOR_SANITIZER"),
    option_env!("EXECUTOR_TEST_RUNNER"),
) {
    _ if cfg!(miri) => 100,
    (None, None) => 1_000_000,
    _ => 20_000,
};

/// Polls until `condition` holds, for what no gate can announce. Panics after [`PATIENCE`].
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        let waited = start.elapsed();
        assert!(waited < PATIENCE, "gave up waiting until {what}");
        thread::sleep((waited / 4).min(Duration::from_millis(5)));
    }
}
