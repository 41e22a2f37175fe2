//! The errors, and containing the panics of other people's code.

mod into_io;
mod invoke;
mod kinds;
mod log;
mod panic;
mod sealed;
mod waker;

pub use crate::service::rejected::{RejectReason, Rejected};
pub use invoke::{Failure, InvokeError};
pub use kinds::{ConfigError, Interrupted, TaskError, WaitError};
pub use log::{ContainedSpan, contain_subscriber, log_event};
pub(crate) use panic::contain_for;
pub use panic::{Panic, PanicHook, PanicReporter, contain};
pub(crate) use sealed::Sealed;
pub use waker::ContainedWaker;
