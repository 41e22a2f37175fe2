//! Running a task again after it has failed.

use crate::delayed::DelayedExecutor;
use crate::engine::{Exception, Outcome, Promise, unrun_cause, with_trampoline};
use crate::error::StageError;
use crate::future::CompletableFuture;
use executor_core::runtime::{contain, drop_refused, random, waker_calling, without_blocking};
use executor_core::sync::{Arc, Mutex};
use executor_core::{Canceller, ConfigError, Executor, FutureTask, ScheduledExecutorExt};
use executor_core::{ScheduledExecutorService, ScheduledHandle, TaskError};
use std::error::Error;
use std::fmt;
use std::time::Duration;

/// How often, and after which errors `E`, a task is run again.
///
/// By default there are 3 attempts, after any error, with a backoff that starts at 100 ms and
/// doubles up to 30 s, a jitter of 0.5 and no deadline.
///
/// ```
/// use executor_completable::{CompletableFuture, RetryPolicy, prelude::*};
/// use std::{fs, io, time::Duration};
///
/// fn read_settings(
///     timer: &(impl ScheduledExecutorService + Clone + 'static),
///     pool: &(impl Executor + Clone + 'static),
/// ) -> CompletableFuture<String> {
///     RetryPolicy::new()
///         .attempts(5)
///         .deadline(Duration::from_secs(10))
///         .retry_if(|error: &io::Error| error.kind() == io::ErrorKind::NotFound)
///         .run(timer, pool, || fs::read_to_string("settings.toml"))
/// }
/// ```
#[must_use]
pub struct RetryPolicy<E> {
    limits: Limits,
    is_retried: Arc<dyn Fn(&E) -> bool + Send + Sync>,
}

#[derive(Debug, Clone, Copy)]
struct Limits {
    attempts: u32,
    first_delay: Duration,
    max_delay: Duration,
    multiplier: f64,
    jitter: f64,
    deadline: Duration,
}

impl<E> RetryPolicy<E> {
    /// The default policy.
    pub fn new() -> Self {
        let limits = Limits {
            attempts: 3,
            first_delay: Duration::from_millis(100),
            max_delay: Duration::from_secs(30),
            multiplier: 2.0,
            jitter: 0.5,
            deadline: Duration::MAX,
        };
        let is_retried = Arc::new(|_: &E| true);
        Self { limits, is_retried }
    }

    /// The most runs, including the first. At least 1.
    pub fn attempts(mut self, attempts: u32) -> Self {
        self.limits.attempts = attempts;
        self
    }

    /// The delay after the first attempt, and the cap on every delay.
    pub fn backoff(mut self, first: Duration, max: Duration) -> Self {
        (self.limits.first_delay, self.limits.max_delay) = (first, max);
        self
    }

    /// By how much each delay is longer than the one before. At least 1.
    pub fn multiplier(mut self, multiplier: f64) -> Self {
        self.limits.multiplier = multiplier;
        self
    }

    /// The fraction of each delay, from 0 to 1, that may be cut off at random. It keeps tasks that
    /// failed together from coming back together.
    pub fn jitter(mut self, fraction: f64) -> Self {
        self.limits.jitter = fraction;
        self
    }

    /// The time for all attempts and delays together. When it is up, the current attempt is
    /// cancelled and interrupted. A delay that would reach it is not begun.
    pub fn deadline(mut self, after: Duration) -> Self {
        self.limits.deadline = after;
        self
    }

    /// Retries only the errors for which `is_retried` is true. A panic is never retried.
    pub fn retry_if(mut self, is_retried: impl Fn(&E) -> bool + Send + Sync + 'static) -> Self {
        self.is_retried = Arc::new(is_retried);
        self
    }

    /// Runs `task` on `executor` until it succeeds or the policy gives up. Between attempts only a
    /// timer waits. For a pool or a scheduler, pass its handle.
    ///
    /// Cancelling the future interrupts the current attempt, and starts no other. It fails with:
    ///
    /// | [`StageError`] | When |
    /// |---|---|
    /// | `Failed`, with the last error | The attempts or the time are used up, the error is not retried, or the next attempt is refused or dropped |
    /// | `Failed`, with a [`ConfigError`] | A setting is out of range. Nothing runs |
    /// | `TimedOut` | The deadline came before any attempt had ended |
    /// | `Rejected`, `Cancelled` | The executor or the scheduler refused, or dropped, an attempt or a timer before any attempt had ended |
    /// | `Panicked` | An attempt panicked |
    ///
    /// Later attempts reach a full executor as the tasks of a [`DelayedExecutor`] do.
    pub fn run<T: Send + 'static>(
        &self,
        timer: &(impl ScheduledExecutorService + Clone + 'static),
        executor: &(impl Executor + Clone + 'static),
        mut task: impl FnMut() -> Result<T, E> + Send + 'static,
    ) -> CompletableFuture<T>
    where
        E: Into<Box<dyn Error + Send + Sync>> + 'static,
    {
        if let Err(invalid) = self.limits.validate() {
            return CompletableFuture::failed(invalid);
        }
        let (promise, future) = Promise::new();
        let retry = Arc::new(Retry {
            limits: self.limits,
            timer: Arc::new(timer.clone()),
            executor: Arc::new(executor.clone()),
            promise,
            state: Mutex::default(),
        });
        let (stopped, is_retried) = (Arc::clone(&retry), Arc::clone(&self.is_retried));
        retry.set_deadline();
        future.wake_at_end(waker_calling(move || stopped.stop()));
        let attempt = move || match task() {
            Ok(value) => Ok(Outcome::of(value)),
            Err(error) if is_retried(&error) => Err(Exception::thrown(error)),
            Err(error) => Ok(Outcome::Failed(Exception::thrown(error))),
        };
        retry.start(1, None, Box::new(attempt));
        CompletableFuture::new(future)
    }
}

impl Limits {
    fn validate(&self) -> Result<(), ConfigError> {
        let Self {
            attempts,
            multiplier,
            jitter,
            ..
        } = *self;
        Err(ConfigError::new(match () {
            () if attempts == 0 => "a retry has 0 attempts; it needs at least 1".into(),
            () if !(1.0..).contains(&multiplier) => {
                format!("the multiplier is {multiplier}; it must be at least 1")
            }
            () if !(0.0..=1.0).contains(&jitter) => {
                format!("the jitter is {jitter}; it must be from 0 to 1")
            }
            () => return Ok(()),
        }))
    }

    /// The delay after that many attempts.
    fn delay(&self, attempts: u32) -> Duration {
        let scale = |delay: Duration, factor: f64| match factor == 1.0 || delay.is_zero() {
            true => delay,
            false => {
                Duration::try_from_secs_f64(delay.as_secs_f64() * factor).unwrap_or(Duration::MAX)
            }
        };
        let delay = scale(
            self.first_delay,
            self.multiplier.powf((attempts - 1).into()),
        );
        let random = random() as f64 / u64::MAX as f64;
        scale(delay.min(self.max_delay), 1.0 - self.jitter * random)
    }
}

/// One run of the user's task: the final outcome, or an error to retry after.
type Attempt = Box<dyn FnMut() -> Result<Outcome, Exception> + Send>;

/// A task that is being retried. Each attempt in turn is the source of the future's chain.
struct Retry {
    limits: Limits,
    timer: Arc<dyn ScheduledExecutorService>,
    executor: Arc<dyn Executor>,
    promise: Promise,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    attempt: Option<Canceller>,
    deadline: Option<Arc<ScheduledHandle<()>>>,
    last_error: Option<Exception>,
}

impl Retry {
    fn set_deadline(self: &Arc<Self>) {
        if self.limits.deadline != Duration::MAX {
            let mut alarm = Alarm(Some(Arc::clone(self)));
            match self
                .timer
                .schedule(self.limits.deadline, move || alarm.ring())
            {
                Ok(deadline) => self.state.lock().deadline = Some(Arc::new(deadline)),
                Err(refused) => drop_refused(refused),
            }
        }
    }

    fn start(self: Arc<Self>, number: u32, delay: Option<Duration>, mut attempt: Attempt) {
        let (task, handle) = FutureTask::new(move || (attempt(), attempt)).split();
        let _dropped_after_the_lock = self.state.lock().attempt.replace(handle.canceller());
        // If the future has ended by now, this cancels the task. If it ends later, `stop` does.
        let is_wanted = self.promise.wait_for_task(handle.raw());
        let this = Arc::clone(&self);
        handle.relay(move |result| match result {
            Ok((Ok(outcome), attempt)) => {
                contain(|| drop(attempt));
                this.end(outcome);
            }
            Ok((Err(error), attempt)) => this.after_failure(number, error, attempt),
            Err(TaskError::Cancelled) => this.give_up(unrun_cause()),
            Err(panic @ TaskError::Panicked(_)) => this.end(Outcome::Failed(panic.into())),
            Err(unrun) => this.give_up(unrun.into()),
        });
        let _notice = task.queue_notice();
        let executor = Arc::clone(&self.executor);
        match delay {
            _ if !is_wanted => Ok(()),
            None => executor.execute_task(task),
            Some(delay) => DelayedExecutor::new(&self.timer, delay, executor).execute_task(task),
        }
        .unwrap_or_else(drop_refused);
    }

    fn after_failure(self: Arc<Self>, attempts: u32, error: Exception, attempt: Attempt) {
        let mut state = self.state.lock();
        let (_older, deadline) = (
            state.last_error.replace(error.clone()),
            state.deadline.clone(),
        );
        drop(state);
        let delay = self.limits.delay(attempts);
        if attempts == self.limits.attempts || deadline.is_some_and(|it| it.delay() <= delay) {
            contain(|| drop(attempt));
            return self.end(Outcome::Failed(error));
        }
        self.start(attempts + 1, Some(delay), attempt);
    }

    /// Ends with the last attempt's error, or with `cause` if there is none.
    fn give_up(&self, cause: StageError) {
        let last_error = self.state.lock().last_error.clone();
        self.end(Outcome::Failed(last_error.unwrap_or_else(|| cause.into())));
    }

    fn end(&self, outcome: Outcome) {
        with_trampoline(|jobs| self.promise.clone().feed(outcome, jobs));
    }

    /// Is called when the future has ended, in any way.
    fn stop(&self) {
        let State {
            attempt, deadline, ..
        } = std::mem::take(&mut *self.state.lock());
        attempt.map(|attempt| attempt.cancel_and_interrupt());
        deadline.map(|deadline| deadline.cancel());
    }
}

impl Drop for Retry {
    /// The lock shows a model checker the order that the `Arc` ensures.
    fn drop(&mut self) {
        let _dropped_after_the_lock = std::mem::take(&mut *self.state.lock());
    }
}

/// Ends a retry when its deadline comes, or when the scheduler drops that.
struct Alarm(Option<Arc<Retry>>);

impl Alarm {
    fn ring(&mut self) {
        if let Some(retry) = self.0.take() {
            without_blocking(|| retry.give_up(StageError::TimedOut));
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if let Some(retry) = self.0.take() {
            retry.give_up(unrun_cause());
        }
    }
}

impl<E> Default for RetryPolicy<E> {
    fn default() -> Self {
        Self::new()
    }
}

impl<E> Clone for RetryPolicy<E> {
    fn clone(&self) -> Self {
        let (limits, is_retried) = (self.limits, Arc::clone(&self.is_retried));
        Self { limits, is_retried }
    }
}

impl<E> fmt::Debug for RetryPolicy<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RetryPolicy").field(&self.limits).finish()
    }
}
