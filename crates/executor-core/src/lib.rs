//! The vocabulary of Java's Executor framework, for Rust: traits, tasks, handles and interruption.
//!
//! This crate has no pool. Depend on it to accept any executor, or to write one with the
//! [`kit`]. The executors themselves re-export all that you need from here.
//!
//! | Java | Here |
//! |---|---|
//! | `Executor`, `ExecutorService` | [`Executor`], [`ExecutorService`], and [`ExecutorExt`] for closures |
//! | `ScheduledExecutorService` | [`ScheduledExecutorService`], and [`ScheduledExecutorExt`] |
//! | `Runnable` | [`Task`] |
//! | `Callable`, `FutureTask` | [`FutureTask`] |
//! | `Future` | [`TaskHandle`] |
//! | `StructuredTaskScope` | [`Scope`], and the fail-fast [`TryScope`] |
//! | `ExecutorCompletionService` | [`CompletionService`] |
//! | `ScopedValue` | [`ScopedValue`], and [`TaskContext`] for your own thread-locals |
//! | `Thread.interrupt` | [`interrupt`] |
//! | `ThreadFactory` | a closure that is handed a [`WorkerThread`] |
//! | `beforeExecute`, `afterExecute`, `terminated` | [`Hooks`] |
//!
//! ```
//! use executor_core::prelude::*;
//! use std::error::Error;
//!
//! fn sum_of_squares(executor: &impl Executor, up_to: u64) -> Result<u64, Box<dyn Error>> {
//!     let squares = executor.invoke_all((1..=up_to).map(|n| move || n * n))?;
//!     Ok(squares.into_iter().sum::<Result<u64, _>>()?)
//! }
//!
//! assert_eq!(sum_of_squares(&executor_core::DirectExecutor, 3)?, 14);
//! # Ok::<(), Box<dyn Error>>(())
//! ```
//!
//! # On any executor
//!
//! | To | Use |
//! |---|---|
//! | Run tasks that borrow | [`scope`](ExecutorExt::scope), [`try_scope`](ExecutorExt::try_scope) |
//! | Transform a long input in bounded memory | [`map_ordered`](ExecutorExt::map_ordered), [`map_unordered`](ExecutorExt::map_unordered) |
//! | Divide an executor fairly among kinds of work, or tenants | [`Shares`] |
//! | Skip work whose caller has left | [`Deadline`], [`Shedding`] |
//! | Run tasks in order, or in order for each key | [`SerialExecutor`], [`KeyedSerialExecutor`] |
//! | Give each worker a connection or a buffer | [`WorkerState`] |
//! | Stop work that nobody waits for, and wait until it has stopped | [`CancelOnDrop`], [`Exited`] |
//! | Await room | [`submit_when_ready`](ExecutorExt::submit_when_ready) |
//! | Shut down in bounded time | [`shutdown_within`](ExecutorServiceExt::shutdown_within) |
//! | Spawn futures, or serve `tower` | `FutureSpawner` and `BlockingLayer`, with the features `futures` and `tower` |
//! | Test without threads, or without waiting | [`DirectExecutor`], [`ManualExecutor`], [`ManualClock`] |
//!
//! # How a task ends
//!
//! It runs once, or comes back in a [`Rejected`] or from a shutdown, or is dropped. Dropping it
//! unrun cancels its handle, so nobody waits in vain. A [`Panic`] goes to the handle, or else to
//! [`Hooks::on_panic`] and `tracing`.

mod adapters;
mod api;
mod compose;
mod context;
mod error;
mod future;
pub mod interrupt;
pub mod kit;
#[cfg(doctest)]
mod misuse;
mod notify;
mod propagate;
#[doc(hidden)]
pub mod runtime;
mod schedule;
mod service;
#[doc(hidden)]
pub mod sync;
mod task;
mod time;
mod wait;

pub use api::*;

/// What the other crates re-export. A glob of the root would bring the hidden modules along.
#[doc(hidden)]
pub mod exports {
    pub use crate::{api::*, interrupt, prelude};
}

/// The traits whose methods you call: `use executor_core::prelude::*`.
pub mod prelude {
    pub use crate::{
        Executor, ExecutorExt, ExecutorService, ExecutorServiceExt, ScheduledExecutorExt,
        ScheduledExecutorService,
    };
}
