//! Java's `Executors`, for Rust: ready-made executors, each with a bound.
//!
//! ```
//! use executor_factories::{CompletableFuture, io_bound, new_fixed_thread_pool, prelude::*};
//!
//! let pool = new_fixed_thread_pool(io_bound())?;
//! assert_eq!(pool.submit(|| 6 * 7)?.join()?, 42);
//!
//! let length = CompletableFuture::supply_async(&pool, || "page").then_apply(str::len);
//! assert_eq!(length.join()?, 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | A steady load | [`new_fixed_thread_pool`], sized by [`cpu_bound`], [`io_bound`] or [`threads_for`] |
//! | Bursts of short tasks that block | [`new_cached_thread_pool`] |
//! | One task at a time, in order | [`new_single_thread_executor`] |
//! | Delayed and periodic tasks | [`new_scheduled_thread_pool`], [`new_single_thread_scheduled_executor`] |
//! | Computations that split themselves | [`new_work_stealing_pool`] |
//! | Long tasks that each want a fresh thread | [`new_thread_per_task_executor`] |
//! | Very many `async` tasks that mostly wait | [`new_virtual_thread_per_task_executor`] |
//! | Any of these with a name, a thread factory or another bound | [`Factory`] |
//! | The JDK's forms, which have no bound | [`unbounded`] |
//!
//! The rest of the framework is re-exported, so this is the only dependency that you need. Three
//! crates have a `Builder`; those are in [`pool`], [`scheduled`] and [`forkjoin`].

mod alarm;
mod bounded;
mod factory;
mod kind;
mod sizing;
pub mod unbounded;
mod unconfigurable;
mod virtual_threads;

pub use bounded::*;
pub use factory::Factory;
pub use sizing::{cpu_bound, io_bound, threads_for};
pub use unconfigurable::{
    Unconfigurable, unconfigurable_executor_service, unconfigurable_scheduled_executor_service,
};
pub use virtual_threads::{VirtualThreadExecutor, VirtualThreadHandle};

pub use executor_completable as completable;
pub use executor_forkjoin as forkjoin;
pub use executor_pool as pool;
pub use executor_scheduled as scheduled;

pub use executor_completable::{
    CompletableFuture, Completer, DelayedExecutor, OnExecutor, RetryPolicy, StageError,
};
pub use executor_core::exports::*;
pub use executor_forkjoin::{
    Divisible, ForkJoinHandle, ForkJoinPool, ForkScope, RecursiveAction, RecursiveTask,
    common_pool, for_each, fork, fork_scope, join, managed_block, map_reduce, yield_now,
};
pub use executor_pool::{
    Growth, PoolHandle, RejectedExecutionHandler, RejectionPolicy, SubmitAsync,
    ThreadPerTaskBuilder, ThreadPerTaskExecutor, ThreadPerTaskHandle, ThreadPoolExecutor, queue,
};
pub use executor_scheduled::{ScheduledThreadPoolExecutor, SchedulerHandle};
