//! Java's `CompletableFuture`, for Rust: stages that run when their inputs are ready, on any
//! [`Executor`].
//!
//! ```
//! use executor_completable::CompletableFuture;
//!
//! let (completer, reply) = CompletableFuture::<String>::pending();
//! let price = reply
//!     .then_try_apply(|text| text.parse::<u32>())
//!     .then_apply(|cents| cents + cents / 5)
//!     .exceptionally(|_| 999);
//!
//! std::thread::spawn(|| completer.complete("250".into()));
//! assert_eq!(price.join()?, 300); // or `price.await?`
//! # Ok::<(), executor_completable::StageError>(())
//! ```
//!
//! Start at [`CompletableFuture`]. There is no default executor. To run a task again after an
//! error, see [`RetryPolicy`].
//!
//! # Which thread runs a stage
//!
//! | The stage | Its closure runs on |
//! |---|---|
//! | `supply_async`, `then_apply_async`, or any stage after [`on`](CompletableFuture::on) | The executor that you name |
//! | Any other, added while its input is pending | The thread that ends the input: a worker, the caller of `complete` or `cancel`, or a scheduler's thread |
//! | Any other, added after its input has ended | The thread that adds it, before the call returns |
//!
//! So keep plain stages short, and name an executor for whatever blocks.
//!
//! A closure may itself complete futures and add stages, which then run inside it. Past sixteen
//! such levels they wait until that closure returns or waits for a future, so the stack stays small.
//!
//! # Stages that nobody can read
//!
//! Dropping a future stops none of its stages, and a stage that waits for its own task or
//! [`Completer`] runs unless it is cancelled itself. But a stage that waits for a *cloned* future,
//! such as a shutdown signal, could stay there for ever. So it is dropped unrun, with its captures,
//! if it only computes a value and the last reader of that value has given up:
//!
//! | The reader | Stages that are dropped |
//! |---|---|
//! | Lost a race, failed fast or timed out; or was dropped after an unfinished `.await` or wait | Those that compute a value |
//! | Was cancelled or completed by hand | Those that compute a value and capture nothing |
//!
//! These are there for their side effects, so they still run, and so do the stages that lead to
//! them: `then_accept`, `then_run`, `when_complete`, `try_when_complete`, and any stage that gives
//! `()` and captures something.

mod completer;
mod delayed;
mod engine;
mod error;
mod future;
mod retry;

pub use completer::Completer;
pub use delayed::DelayedExecutor;
pub use error::StageError;
pub use future::{CompletableFuture, OnExecutor};
pub use retry::RetryPolicy;

pub use executor_core::exports::*;
