//! The generic calls, which every scheduler gets for free.

use super::timer::{OneOff, Repeated};
use super::{
    Periodic, ScheduledExecutorService, ScheduledHandle, ScheduledTask, Sleep, Start, Timer,
};
use crate::future::{Body, allocate};
use crate::{RejectReason, Rejected};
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
        post(self, Start::after(delay), None, OneOff(Some(f)))
    }

    /// Runs `f` once the scheduler's clock has reached `deadline`, which may be in the past.
    #[inline]
    fn schedule_at<T: Send + 'static>(
        &self,
        deadline: Instant,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        post(self, Start::At(deadline.into()), None, OneOff(Some(f)))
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
        let body = Repeated {
            run: f,
            survives_panics: periodic.survives_panics,
        };
        post(
            self,
            Start::after(initial_delay),
            Some(periodic.into()),
            body,
        )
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

#[inline]
fn post<B: Body<Shared = Timer, Output: 'static> + 'static>(
    scheduler: &(impl ScheduledExecutorService + ?Sized),
    start: Start,
    periodic: Option<Box<Periodic>>,
    body: B,
) -> Result<ScheduledHandle<B::Output>, Rejected> {
    let delay_nanos = match start {
        Start::After(nanos) => nanos,
        Start::At(_) => 0,
    };
    let (run_ref, join_ref) = allocate(body, Timer::new(delay_nanos));
    let task = ScheduledTask {
        run_ref,
        start,
        periodic,
    };
    if task
        .periodic()
        .is_some_and(|periodic| periodic.period().is_zero())
    {
        return Err(Rejected::new(task.into_task(), RejectReason::ZeroPeriod));
    }
    scheduler
        .schedule_task(task)
        .map(|()| ScheduledHandle::new(join_ref))
}
