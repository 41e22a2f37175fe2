//! Loom tries every interleaving within some bounds, and knows of weak memory and of data races.

mod atomic;
mod explore;

pub use atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, await_change};
pub(super) use explore::runs_out;
pub use explore::{Model, stop_exploring, unexplored};
pub use loom;
pub use loom as checker;
pub use loom::cell::UnsafeCell;

/// That would multiply the executions, so it is left to shuttle.
pub(super) fn wakes_spuriously() -> bool {
    false
}
