//! A timer as a future.

use super::handle::ScheduledHandle;
use crate::service::rejected::{RejectReason, Rejected};
use crate::task::Task;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// The future of [`sleep`](super::ScheduledExecutorExt::sleep). Dropping it releases its timer.
///
/// It fails if the scheduler refuses the timer, or drops it in a shutdown.
///
/// ```
/// use executor_core::{Rejected, prelude::*};
/// use std::time::Duration;
///
/// async fn countdown(scheduler: &impl ScheduledExecutorService) -> Result<(), Rejected> {
///     for seconds in (1..=3).rev() {
///         println!("{seconds}");
///         scheduler.sleep(Duration::from_secs(1)).await?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct Sleep(State);

#[derive(Debug)]
enum State {
    Waiting(ScheduledHandle<()>),
    Refused(Rejected),
    Over,
}

impl Sleep {
    #[inline]
    pub(super) fn new(timer: Result<ScheduledHandle<()>, Rejected>) -> Self {
        Self(timer.map_or_else(State::Refused, State::Waiting))
    }
}

impl Future for Sleep {
    type Output = Result<(), Rejected>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let was_dropped = match &mut self.0 {
            State::Waiting(timer) => ready!(Pin::new(timer).poll(context)).is_err(),
            _ => false,
        };
        Poll::Ready(match std::mem::replace(&mut self.0, State::Over) {
            State::Refused(refused) => Err(refused),
            _ if was_dropped => Err(Rejected::new(Task::new(|| ()), RejectReason::Shutdown)),
            _ => Ok(()),
        })
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let State::Waiting(timer) = &self.0 {
            timer.cancel();
        }
    }
}
