//! A scheduler on a manual clock, and the helpers that every topic uses.

pub(crate) use executor_scheduled::{prelude::*, *};
pub(crate) use executor_testkit::*;
pub(crate) use std::ops::ControlFlow::{Break, Continue};
pub(crate) use std::time::Duration;

use std::ops::Deref;
use std::time::Instant;

pub(crate) const NOW: Duration = Duration::ZERO;
pub(crate) const HOUR: Duration = Duration::from_secs(3600);

pub(crate) const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A builder for one thread, on which order shows.
pub(crate) fn single() -> Builder {
    ScheduledThreadPoolExecutor::builder().threads(1)
}

pub(crate) struct Rig {
    pub(crate) scheduler: ScheduledThreadPoolExecutor,
    pub(crate) clock: ManualClock,
    start: Instant,
}

impl Rig {
    pub(crate) fn new(builder: Builder) -> Self {
        let clock = ManualClock::new();
        Self {
            scheduler: builder.clock(clock.clone()).build().unwrap(),
            start: clock.now(),
            clock,
        }
    }

    /// Waits until all that is due has run.
    #[track_caller]
    pub(crate) fn settle(&self) {
        self.await_quiescence(PATIENCE).expect("it settles");
    }

    /// Moves the clock in one step.
    #[track_caller]
    pub(crate) fn jump(&self, by: Duration) {
        self.clock.advance(by);
        self.settle();
    }

    /// Moves the clock a millisecond at a time, until it reads `millis`.
    #[track_caller]
    pub(crate) fn run_until(&self, millis: u64) {
        self.settle();
        while self.clock.now() < self.start + ms(millis) {
            self.jump(ms(1));
        }
    }

    /// A body that notes the millisecond in which each run starts. Run `n`, from 1, takes `cost(n)`.
    pub(crate) fn timed<C: Fn(usize) -> u64 + Send>(
        &self,
        cost: C,
    ) -> (Log<u128>, impl FnMut() + Send + use<C>) {
        let (starts, clock, start) = (Log::new(), self.clock.clone(), self.start);
        (starts.clone(), move || {
            starts.push((clock.now() - start).as_millis());
            clock.advance(ms(cost(starts.entries().len())));
        })
    }

    /// Holds a worker until the gate is opened.
    pub(crate) fn occupy(&self) -> Gate {
        let gate = Gate::new();
        self.execute(gate.task()).unwrap();
        gate.await_arrivals(1);
        gate
    }

    #[track_caller]
    pub(crate) fn assert_terminates(&self) {
        self.await_termination(PATIENCE).expect("it terminates");
    }
}

impl Deref for Rig {
    type Target = ScheduledThreadPoolExecutor;

    fn deref(&self) -> &Self::Target {
        &self.scheduler
    }
}

/// A body that counts its runs.
pub(crate) fn counting(runs: &Counter) -> impl FnMut() + Send + use<> {
    let runs = runs.clone();
    move || runs.increment()
}

/// A body whose every run passes `gate`.
pub(crate) fn passing(gate: &Gate) -> impl FnMut() + Send + use<> {
    let gate = gate.clone();
    move || gate.pass()
}

#[track_caller]
pub(crate) fn refusal<T>(result: Result<T, Rejected>) -> Rejected {
    result.err().expect("it is refused")
}

/// Joins a task that may hang.
#[track_caller]
pub(crate) fn outcome<T>(handle: impl Into<TaskHandle<T>>) -> Result<T, TaskError> {
    let handle = handle.into();
    handle.wait_timeout(PATIENCE).expect("the task ends");
    handle.join()
}
