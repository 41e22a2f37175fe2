//! The errors, and containing the panics of other people's code.

mod into_io;
mod kinds;
mod log;
mod panic;
mod sealed;
mod waker;

pub use kinds::{ConfigError, Interrupted, TaskError, WaitError};
pub use log::{ContainedSpan, contain_subscriber, log_event};
pub(crate) use panic::contain_for;
pub use panic::{Panic, PanicHook, PanicReporter, contain};
pub(crate) use sealed::Sealed;
pub use waker::ContainedWaker;
