//! Java's `ForkJoinPool` for Rust: work stealing with a nearly free [`join()`], and virtual threads.
//!
//! ```
//! use executor_forkjoin::{ForkJoinPool, join};
//!
//! fn fib(n: u64) -> u64 {
//!     if n < 2 {
//!         return n;
//!     }
//!     let (a, b) = join(|| fib(n - 1), || fib(n - 2));
//!     a + b
//! }
//!
//! assert_eq!(fib(20), 6765); // On the common pool.
//!
//! let pool = ForkJoinPool::builder().parallelism(2).build()?;
//! assert_eq!(pool.invoke(|| fib(20))?, 6765);
//! assert_eq!(pool.spawn(async { fib(20) })?.join()?, 6765);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Split work in two | [`join()`] |
//! | Loop over a range or a slice | [`for_each`], [`map_reduce`] |
//! | Start any number of tasks that borrow | [`fork_scope`] |
//! | Start a task and keep its handle | [`fork()`] |
//! | Port a Java task class | [`RecursiveTask`], [`RecursiveAction`] |
//! | Block on a worker | [`managed_block`] |
//! | Run very many tasks that mostly wait | [`ForkJoinPool::spawn`], [`yield_now`] |
//! | Choose the pool for all of these | [`ForkJoinPool::invoke`] |
//!
//! Everything of `executor-core` is re-exported, so this is the only dependency that you need.

mod blocking;
mod builder;
mod common;
mod executor;
#[doc(hidden)]
pub mod fixed;
mod fork;
mod group;
mod invoke;
mod join;
mod methods;
mod parallel;
mod permits;
mod pool;
mod queue;
mod recursive;
mod scope;
mod slots;
mod stack_job;
mod submit;
mod tokens;
mod virtual_thread;
mod worker;

pub use blocking::{managed_block, worker_index};
pub use builder::Builder;
pub use common::common_pool;
pub use executor::{ForkJoinHandle, ForkJoinPool};
pub use fork::fork;
pub use join::{join, join_context};
pub use parallel::{
    Divisible, for_each, for_each_interruptibly, map_reduce, map_reduce_interruptibly,
};
pub use recursive::{RecursiveAction, RecursiveTask};
pub use scope::{ForkScope, fork_scope, fork_scope_interruptibly};
pub use virtual_thread::yield_now;

pub use executor_core::exports::*;
