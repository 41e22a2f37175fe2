//! Retries, rate limits and delayed tasks, on a scheduler whose timers the model fires.

use executor_completable::{DelayedExecutor, RetryPolicy, prelude::*};
use executor_core::runtime::{CurrentWorker, Help, Latch, RawTask, worker};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, Mutex, stop_exploring};
use executor_core::{
    DirectExecutor, ManualClock, RateLimit, Rejected, RunState, ScheduledTask, Task, Terminated,
    WaitError,
};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// Keeps tasks and timers alike, until the model runs them. It never shuts down.
#[derive(Clone, Default)]
struct Queue(Arc<Mutex<Vec<Task>>>);

impl Queue {
    fn take(&self) -> Vec<Task> {
        std::mem::take(&mut self.0.lock())
    }

    fn run_all(&self) {
        self.take().into_iter().for_each(|task| _ = task.run());
    }

    fn has_only_cancelled_tasks(&self) -> bool {
        self.take().iter().all(Task::is_cancelled)
    }
}

impl Executor for Queue {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.lock().push(task);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

impl ExecutorService for Queue {
    fn shutdown(&self) {}

    fn shutdown_now(&self) -> Vec<Task> {
        self.take()
    }

    fn run_state(&self) -> RunState {
        RunState::Running
    }

    fn await_termination(&self, _: Duration) -> Result<(), WaitError> {
        Err(WaitError::TimedOut)
    }

    fn terminated(&self) -> Terminated {
        unreachable!("no model awaits it")
    }
}

impl ScheduledExecutorService for Queue {
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        self.execute_task(task.into_task())
    }
}

/// Whenever the cancel comes, no timer is left to start another attempt.
///
/// Catches: `Retry::start` submitting an attempt that the future does not know of.
#[test]
fn a_retrys_cancel_against_its_next_attempt() {
    Model::preemptions(2, 3).check(|| {
        let (timers, pool) = (Queue::default(), Queue::default());
        let retry = RetryPolicy::new().run(&timers, &pool, || Err::<(), _>("no"));
        let failing = spawn(move || pool.run_all());
        assert!(retry.cancel());
        failing.join().unwrap();
        stop_exploring();
        assert!(timers.has_only_cancelled_tasks());
    });
}

/// The first task holds the only token, so until it starts the second can set no timer.
///
/// Catches: the start of a task not setting the timer.
#[test]
fn a_rate_limits_submit_against_a_start() {
    Model::preemptions(2, 4).check(|| {
        let (timers, pool, clock) = (Queue::default(), Queue::default(), ManualClock::new());
        let limit = RateLimit::per_second(1).clock(clock.clone());
        let limited = limit.build(timers.clone(), pool.clone()).unwrap();
        limited.execute(|| ()).unwrap();
        let first = pool.take().remove(0);
        let starting = spawn(move || _ = first.run());
        limited.execute(|| ()).unwrap();
        starting.join().unwrap();
        stop_exploring();
        assert_eq!(limited.queued(), 1);
        clock.advance(SECOND);
        timers.run_all();
        assert_eq!(pool.take().len(), 1);
    });
}

/// Catches: the timer staying set for a task that left while it was being scheduled.
#[test]
fn a_rate_limits_submit_against_a_cancel() {
    Model::preemptions(2, 4).check(|| {
        let (timers, limit) = (Queue::default(), RateLimit::per_second(1));
        let limit = limit.clock(ManualClock::new());
        let limited = limit.build(timers.clone(), DirectExecutor).unwrap();
        limited.execute(|| ()).unwrap();
        let (task, handle) = executor_core::FutureTask::new(|| ()).split();
        let cancelling = spawn(move || handle.cancel());
        limited.execute_task(task).unwrap();
        assert!(cancelling.join().unwrap());
        stop_exploring();
        assert!(limited.queued() == 0 && timers.has_only_cancelled_tasks());
    });
}

/// The only worker of a [`Queue`].
struct Worker(Queue, Latch);

impl CurrentWorker for Worker {
    fn executor(&self) -> u32 {
        1
    }

    fn stop(&self) -> &Latch {
        &self.1
    }

    fn help(&self, _: &RawTask) -> Help {
        (self.0.take().pop()).map_or(Help::Unable, |task| (task.run(), Help::Ran).1)
    }

    fn run_nested(&self, task: Task) {
        task.run();
    }
}

/// Catches: a joining worker not listening for its task to be queued.
#[test]
fn a_joining_worker_against_a_delayed_task_being_handed_on() {
    Model::preemptions(2, 3).check(|| {
        let (timers, pool) = (Queue::default(), Queue::default());
        let later = DelayedExecutor::new(timers.clone(), SECOND, pool.clone());
        let task = later.submit(|| 7).unwrap();
        let firing = spawn(move || timers.run_all());
        let joined = worker::enter(Rc::new(Worker(pool, Latch::new())), || task.join());
        assert_eq!(joined.unwrap(), 7);
        firing.join().unwrap();
    });
}
