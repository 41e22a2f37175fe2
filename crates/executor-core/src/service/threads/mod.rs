//! Starting worker threads, and joining every one of them in the end.

mod job;
mod options;
mod set;

pub use job::{Job, WorkerThread};
pub use options::{ThreadOptions, available_cpus};
pub use set::Threads;
