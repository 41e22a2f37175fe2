//! Small executors, and ways to look at a stage.

use executor_completable::{CompletableFuture, StageError};
use executor_core::prelude::*;
use executor_core::{Clock, RejectReason, Rejected, RunState, ScheduledTask, Task};
use executor_core::{Terminated, WaitError};
use std::collections::VecDeque;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, mem, thread};

pub(crate) type Stage = CompletableFuture<u32>;

pub(crate) const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Numbered(pub(crate) u32);

impl fmt::Display for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error {}", self.0)
    }
}

impl Error for Numbered {}

/// The outcome of a stage that must have ended. Unlike `join`, it cannot hang.
#[track_caller]
pub(crate) fn ended<T: 'static>(stage: CompletableFuture<T>) -> Result<T, StageError> {
    assert!(stage.is_done(), "the stage is pending");
    stage.join()
}

/// The failure of a stage that must have one, in a form that can be compared.
#[track_caller]
pub(crate) fn failure<T: 'static>(stage: CompletableFuture<T>) -> String {
    describe(&ended(stage).err().expect("the stage has a value"))
}

pub(crate) fn describe(error: &StageError) -> String {
    match error {
        StageError::Failed(error) => error.to_string(),
        StageError::Panicked(panic) => panic.to_string(),
        other => format!("{other:?}"),
    }
}

/// An executor that is a closure.
#[derive(Clone)]
pub(crate) struct Using<F>(pub(crate) F);

impl<F: Fn(Task) -> Result<(), Rejected> + Send + Sync> Executor for Using<F> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0(task)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0(task)
    }
}

pub(crate) fn on_the_spot() -> impl Executor + Clone {
    Using(|task: Task| {
        task.run();
        Ok(())
    })
}

pub(crate) fn new_threads() -> impl Executor + Clone {
    Using(|task: Task| {
        thread::spawn(|| task.run());
        Ok(())
    })
}

/// An executor and scheduler that holds its tasks until the test runs them.
#[derive(Clone, Default)]
pub(crate) struct Manual(Arc<Mutex<Held>>);

#[derive(Default)]
struct Held {
    tasks: VecDeque<Task>,
    timers: Vec<(Duration, ScheduledTask)>,
    now: Duration,
    refusal: Option<RejectReason>,
}

impl Manual {
    pub(crate) fn refusing(reason: RejectReason) -> Self {
        let this = Self::default();
        this.0.lock().unwrap().refusal = Some(reason);
        this
    }

    pub(crate) fn queued(&self) -> usize {
        self.0.lock().unwrap().tasks.len()
    }

    pub(crate) fn holds(&self, matches: impl Fn(&Task) -> bool) -> bool {
        self.0.lock().unwrap().tasks.iter().any(matches)
    }

    pub(crate) fn take_if(&self, matches: impl Fn(&Task) -> bool) -> Option<Task> {
        let tasks = &mut self.0.lock().unwrap().tasks;
        tasks.remove(tasks.iter().position(matches)?)
    }

    pub(crate) fn run_one(&self) -> bool {
        self.take_if(|_| true).map(Task::run).is_some()
    }

    pub(crate) fn run_all(&self) {
        while self.run_one() {}
    }

    /// How many timers are neither spent nor cancelled.
    pub(crate) fn live_timers(&self) -> usize {
        let timers = &mut self.0.lock().unwrap().timers;
        timers.retain(|(_, timer)| !timer.is_cancelled());
        timers.len()
    }

    pub(crate) fn advance(&self, by: Duration) {
        let mut held = self.0.lock().unwrap();
        held.now += by;
        let now = held.now;
        let due: Vec<_>;
        (due, held.timers) = (held.timers.drain(..)).partition(|(due, _)| *due <= now);
        drop(held);
        due.into_iter().for_each(|(_, timer)| drop(timer.run()));
    }
}

impl Executor for Manual {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let mut held = self.0.lock().unwrap();
        if let Some(reason) = held.refusal {
            return Err(Rejected::new(task, reason));
        }
        held.tasks.push_back(task);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

impl ScheduledExecutorService for Manual {
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        let mut held = self.0.lock().unwrap();
        if let Some(reason) = held.refusal {
            return Err(Rejected::new(task.into_task(), reason));
        }
        let due = held.now.saturating_add(task.delay(&Clock::system()));
        held.timers.push((due, task));
        Ok(())
    }
}

impl ExecutorService for Manual {
    fn shutdown(&self) {
        self.0.lock().unwrap().refusal = Some(RejectReason::Shutdown);
    }

    fn shutdown_now(&self) -> Vec<Task> {
        self.shutdown();
        let mut held = self.0.lock().unwrap();
        let timers = mem::take(&mut held.timers).into_iter();
        (held
            .tasks
            .drain(..)
            .chain(timers.map(|(_, timer)| timer.into_task())))
        .collect()
    }

    fn run_state(&self) -> RunState {
        match self.0.lock().unwrap().refusal {
            Some(RejectReason::Shutdown) => RunState::Shutdown,
            _ => RunState::Running,
        }
    }

    fn await_termination(&self, _: Duration) -> Result<(), WaitError> {
        Err(WaitError::TimedOut)
    }

    fn terminated(&self) -> Terminated {
        Terminated::new(std::future::pending())
    }
}
