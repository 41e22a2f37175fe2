//! Tasks that run later or again: what a scheduler is given, and what its users hold.

mod ext;
mod handle;
mod periodic;
mod sleep;
mod task;
mod timer;

pub use ext::ScheduledExecutorExt;
pub use handle::ScheduledHandle;
pub use periodic::{MissedTicks, Periodic};
pub use sleep::Sleep;
pub use task::{ScheduledTask, Start};
pub use timer::{Posting, Timer, TimerQueue};

use crate::sync::Arc;
use crate::{ExecutorService, Rejected};

/// An executor that can run tasks later, and again. [`ScheduledExecutorExt`] has the calls that
/// take closures, and [`ScheduledTask`] shows what an implementation does.
pub trait ScheduledExecutorService: ExecutorService {
    /// Accepts `task`, or hands it back. It never waits for room, which may be hours away.
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected>;
}

macro_rules! forward_through {
    ($($pointer:ty),*) => {$(
        impl<E: ScheduledExecutorService + ?Sized> ScheduledExecutorService for $pointer {
            #[inline]
            fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
                E::schedule_task(self, task)
            }
        }
    )*};
}

forward_through!(&E, Box<E>, Arc<E>);
