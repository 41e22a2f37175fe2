//! Stands in for `rayon-core` 1.13, so that rayon's parallel iterators run on `executor-forkjoin`.
//!
//! Programs do not name this crate. They use `rayon`, and put this under it with `[patch]`.
//!
//! ```
//! use rayon::prelude::*;
//!
//! assert_eq!((1..=100).into_par_iter().sum::<u32>(), 5050);
//! assert_eq!(rayon_core::global_fork_join_handle().name(), "rayon");
//! ```
//!
//! # What unsafe code may rely on
//!
//! - [`join`] runs both closures, and a [`scope`] or a [`broadcast`] runs every task, whatever
//!   panics. None of them returns or unwinds before those have ended and dropped their captures.
//! - Within a pool, [`current_thread_index`] is below [`current_num_threads`], which is constant.
//!   No two threads have the same index at once, and it never changes under a running closure.
//!
//! # What differs from rayon
//!
//! - A waiting thread runs only what it is waiting for, so a lock may be held across a parallel
//!   call. The exceptions are broadcasts, calls between pools and [`yield_now`].
//! - A thread that calls into the global pool computes in the place of an idle worker, until the
//!   first broadcast, and unless the pool's threads have been configured.
//! - Deep in a recursion, [`join`] may call its closures in turn without offering one to thieves.

mod broadcast;
mod builder;
mod configuration;
mod current;
mod error;
mod global;
mod join;
mod scope;
mod settings;
mod spawn;
mod thread_builder;
mod thread_pool;

pub use broadcast::{BroadcastContext, broadcast, spawn_broadcast};
pub use builder::ThreadPoolBuilder;
#[allow(deprecated)]
pub use configuration::{Configuration, initialize};
pub use current::{
    Yield, current_num_threads, current_thread_has_pending_tasks, current_thread_index,
    yield_local, yield_now,
};
pub use error::ThreadPoolBuildError;
pub use global::global_fork_join_handle;
pub use join::{FnContext, join, join_context};
pub use scope::{Scope, ScopeFifo, in_place_scope, in_place_scope_fifo, scope, scope_fifo};
pub use settings::max_num_threads;
pub use spawn::{spawn, spawn_fifo};
pub use thread_builder::ThreadBuilder;
pub use thread_pool::ThreadPool;
