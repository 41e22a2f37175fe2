//! An executor that starts a thread for every task.

mod builder;
mod executor;
mod pending;
mod spawner;

pub use builder::ThreadPerTaskBuilder;
pub use executor::{ThreadPerTaskExecutor, ThreadPerTaskHandle};
