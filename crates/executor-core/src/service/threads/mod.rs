//! Starting worker threads, and joining every one of them in the end.

mod job;
mod options;
mod set;

pub use job::{Job, WorkerThread};
pub(crate) use options::ThreadOptions;
pub use options::available_cpus;
pub(crate) use set::Threads;
