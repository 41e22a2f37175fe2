//! Where tasks wait: a deque for each worker, and one submission queue for the pool.
//!
//! All that this crate takes from `crossbeam-deque` passes through here.

#[cfg_attr(
    any(executor_loom, executor_shuttle, executor_levels),
    path = "modelled.rs"
)]
#[cfg_attr(
    not(any(executor_loom, executor_shuttle, executor_levels)),
    path = "crossbeam.rs"
)]
mod backend;
mod entry;
mod local;
mod submission;
mod task_queue;

pub(crate) use backend::{Deque, Stealer};
pub(crate) use entry::{Entry, Kind, Source};
pub(crate) use local::{LocalEntry, LocalQueue, LocalStealer};
pub(crate) use submission::{Closed, SubmissionQueue, check_capacity};
pub(crate) use task_queue::TaskQueue;
