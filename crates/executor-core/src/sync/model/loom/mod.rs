//! Loom tries every interleaving within some bounds, and knows of weak memory and of data races.

mod atomic;
mod explore;
mod rarely_set;

pub(crate) use atomic::await_change;
pub use atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};
pub(crate) use explore::abstracts_locks;
pub(super) use explore::runs_out;
pub use explore::{Model, stop_exploring, unexplored};
pub use loom;
pub use loom as checker;
pub use loom::cell::UnsafeCell;
pub(crate) use rarely_set::RarelySetBool;

/// That would multiply the executions, so it is left to shuttle.
pub(super) fn wakes_spuriously() -> bool {
    false
}
