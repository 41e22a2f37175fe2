//! The generic calls, which every scheduler gets for free.

use super::due::Due;
use super::handle::ScheduledHandle;
use super::periodic::Periodic;
use super::service::ScheduledExecutorService;
use super::sleep::Sleep;
use crate::service::rejected::Rejected;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// The calls that take closures. Every [`ScheduledExecutorService`] has them.
///
/// A delay of `Duration::MAX` never ends. A period of zero is refused.
///
/// ```
/// use executor_core::prelude::*;
/// use executor_core::{Rejected, ScheduledHandle};
/// use std::time::Duration;
///
/// fn heartbeat(scheduler: &dyn ScheduledExecutorService) -> Result<ScheduledHandle<()>, Rejected> {
///     let second = Duration::from_secs(1);
///     scheduler.schedule_at_fixed_rate(second, second, || println!("alive"))
/// }
/// ```
pub trait ScheduledExecutorExt: ScheduledExecutorService {
    /// Runs `f` once `delay` has passed.
    #[inline]
    fn schedule<T: Send + 'static>(
        &self,
        delay: Duration,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        let (task, handle) = ScheduledHandle::one_off(Due::after(delay), f);
        self.schedule_task(task).map(|()| handle)
    }

    /// Runs `f` once the scheduler's clock has reached `deadline`, which may be in the past.
    #[inline]
    fn schedule_at<T: Send + 'static>(
        &self,
        deadline: Instant,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        let (task, handle) = ScheduledHandle::one_off(Due::At(deadline.into()), f);
        self.schedule_task(task).map(|()| handle)
    }

    /// Runs `f` after `initial_delay` and then every `period`, until it is cancelled or panics.
    /// See [`Periodic::fixed_rate`].
    #[doc(alias = "scheduleAtFixedRate")]
    fn schedule_at_fixed_rate(
        &self,
        initial_delay: Duration,
        period: Duration,
        f: impl FnMut() + Send + 'static,
    ) -> Result<ScheduledHandle<()>, Rejected> {
        self.schedule_periodic(initial_delay, Periodic::fixed_rate(period), for_ever(f))
    }

    /// Runs `f` after `initial_delay` and then `delay` after each run's end, until it is cancelled
    /// or panics.
    #[doc(alias = "scheduleWithFixedDelay")]
    fn schedule_with_fixed_delay(
        &self,
        initial_delay: Duration,
        delay: Duration,
        f: impl FnMut() + Send + 'static,
    ) -> Result<ScheduledHandle<()>, Rejected> {
        self.schedule_periodic(initial_delay, Periodic::fixed_delay(delay), for_ever(f))
    }

    /// Runs `f` after `initial_delay` and then as `periodic` says. It stops itself by returning
    /// `Break`, whose value goes to the handle.
    fn schedule_periodic<T: Send + 'static>(
        &self,
        initial_delay: Duration,
        periodic: Periodic,
        f: impl FnMut() -> ControlFlow<T> + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        let (task, handle) = ScheduledHandle::repeated(Due::after(initial_delay), periodic, f)?;
        self.schedule_task(task).map(|()| handle)
    }

    /// A future, for any runtime, that is ready `duration` from now.
    #[inline]
    fn sleep(&self, duration: Duration) -> Sleep {
        Sleep::new(self.schedule(duration, || ()))
    }
}

impl<E: ScheduledExecutorService + ?Sized> ScheduledExecutorExt for E {}

fn for_ever(mut f: impl FnMut()) -> impl FnMut() -> ControlFlow<()> {
    move || {
        f();
        ControlFlow::Continue(())
    }
}
