//! The facade through which the protocols reach atomics, cells, locks, threads and time.
//!
//! An ordinary build gets the real things. Under `--cfg executor_loom` the same names lead to
//! [loom](https://docs.rs/loom), and under `--cfg executor_shuttle` to
//! [shuttle](https://docs.rs/shuttle), so the models check the code that ships. Under
//! `--cfg executor_levels` they lead to threads that a person runs step by step. Other modules ask
//! only [`MODELLED`], except where a type must differ: the fork-join deques, and size assertions.

mod back_off;
mod back_off_mutex;
#[cfg(not(executor_loom))]
mod cell;
mod core_id;
mod depot;
mod once_arc;
mod parker;
mod prefetch;
mod recycled;
mod recycled_arc;
pub(crate) mod recycler;
mod registry;
mod spin_wait;
mod std_mutex;
mod two_lock_queue;

#[cfg_attr(any(executor_loom, executor_shuttle), path = "model/mod.rs")]
#[cfg_attr(executor_levels, path = "stepped/mod.rs")]
#[cfg_attr(
    not(any(executor_loom, executor_shuttle, executor_levels)),
    path = "real.rs"
)]
mod backend;
#[cfg(not(any(executor_loom, executor_shuttle)))]
mod std_once;

pub(crate) use back_off::{back_off, may_yield};
pub use backend::*;
#[cfg(not(executor_loom))]
pub use cell::UnsafeCell;
pub(crate) use core_id::current_core;
#[cfg(any(executor_loom, executor_shuttle))]
pub use core_id::set_core;
pub use crossbeam_utils::CachePadded;
pub use depot::Depot;
pub use once_arc::OnceArc;
pub use parker::Parker;
pub(crate) use prefetch::prefetch_bytes;
pub use prefetch::{prefetch, prefetch_after};
pub use recycled::Recycled;
pub use recycled_arc::RecycledArc;
pub(crate) use registry::Registry;
pub use spin_wait::SpinWait;
pub use std::sync::Arc;
pub use std::sync::atomic::Ordering;
#[cfg(not(any(executor_loom, executor_shuttle)))]
pub use std_once::*;
pub use two_lock_queue::TwoLockQueue;

/// A number, never zero, that repeats only after four billion calls.
pub fn unique_id() -> u32 {
    // Orders nothing, so the checker need not see it.
    static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
    loop {
        match NEXT.fetch_add(1, Ordering::Relaxed) {
            0 => continue,
            id => return id,
        }
    }
}
