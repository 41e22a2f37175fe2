//! The trait that a scheduler implements.

use super::task::ScheduledTask;
use crate::service::executor::ExecutorService;
use crate::service::rejected::Rejected;
use crate::sync::Arc;

/// An executor that can run tasks later, and again. [`ScheduledExecutorExt`](super::ScheduledExecutorExt) has the calls that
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
