//! Java's `ThreadPoolExecutor` and its blocking queues, for Rust.
//!
//! ```
//! use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
//!
//! let pool = ThreadPoolExecutor::builder()
//!     .name("io")
//!     .threads(4)
//!     .rejection_policy(RejectionPolicy::Block)
//!     .build()?;
//!
//! let answer = pool.submit(|| 6 * 7)?;
//! assert_eq!(answer.join()?, 42);
//!
//! let words = ["tasks", "may", "borrow"];
//! let lengths = pool.invoke_all(words.iter().map(|word| || word.len()))?;
//! assert_eq!(lengths.into_iter().flatten().sum::<usize>(), 14);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Make a pool | [`ThreadPoolExecutor`] and its [`Builder`] |
//! | Submit tasks, or run ones that borrow | [`ExecutorExt`] |
//! | Use the pool from its own tasks, or from elsewhere | [`PoolHandle`] |
//! | Say when it grows, and what it does when it is full | [`Growth`], [`RejectionPolicy`] |
//! | Submit from async code | [`submit_async`](ThreadPoolExecutor::submit_async) |
//! | Shut it down | [`ExecutorService`], or a [drop](ThreadPoolExecutor#dropping-it), which waits |
//! | Choose its queue, or use one without a pool | [`queue`] |
//! | Give each task a thread | [`ThreadPerTaskExecutor`] |
//!
//! Everything of `executor-core` is re-exported, so this is the only dependency that you need.

mod builder;
mod executor;
mod methods;
mod per_task;
mod pool;
pub mod queue;

pub use builder::Builder;
pub use executor::ThreadPoolExecutor;
pub use per_task::{ThreadPerTaskBuilder, ThreadPerTaskExecutor, ThreadPerTaskHandle};
pub use pool::{Growth, PoolHandle, RejectedExecutionHandler, RejectionPolicy, SubmitAsync};
#[doc(hidden)]
pub use pool::{PoolInternals, Prestart};

pub use executor_core::exports::*;
