//! The queue that turns a thread pool into a scheduler. One lock guards all of it.

mod delayed;
mod heap;
mod slots;
mod staging;
mod tasks;
#[cfg(all(test, not(executor_loom)))]
mod tests;
mod timers;

pub(crate) use delayed::DelayedWorkQueue;
pub(crate) use tasks::Tasks;
