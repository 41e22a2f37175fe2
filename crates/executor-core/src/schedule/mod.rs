//! Tasks that run later or again: what a scheduler is given, and what its users hold.

mod due;
mod ext;
mod handle;
mod periodic;
mod service;
mod sleep;
mod task;
mod timer;
pub mod timer_task;

pub use due::Due;
pub use ext::ScheduledExecutorExt;
pub use handle::ScheduledHandle;
pub use periodic::{MissedTicks, Periodic};
pub use service::ScheduledExecutorService;
pub use sleep::Sleep;
pub use task::ScheduledTask;
pub use timer::{Timer, TimerContext, TimerQueue};
