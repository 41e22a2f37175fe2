//! The executor that a test is given.

use crate::queue::Queue;
use crate::world::World;
use executor_core::kit::{CommonSettings, Fiber};
use executor_core::prelude::*;
use executor_core::{ConfigError, FutureTask, ManualClock, Rejected, RunState, ScheduledTask};
use executor_core::{Stats, Task, Terminated, WaitError, interrupt};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// An [`Executor`], [`ExecutorService`] and [`ScheduledExecutorService`] in a simulation.
/// [`check`](crate::check) and [`Simulation`](crate::Simulation) make one for each run.
///
/// It has as many workers as there are tasks, and no bound. Tasks run only while the test waits. A
/// shutdown cancels the periodic tasks and keeps the delayed ones, as the real scheduler's does.
///
/// Clones are the same executor. Dropping one does nothing: the end of the test closes it.
#[derive(Clone)]
pub struct DeterministicExecutor {
    world: Arc<World>,
    queue: Arc<Queue>,
}

impl DeterministicExecutor {
    pub(crate) fn new(world: Arc<World>, settings: CommonSettings) -> Result<Self, ConfigError> {
        let queue = world.add_queue(settings)?;
        Ok(Self { world, queue })
    }

    /// Another executor in the same run, with its own name, hooks, limits, counts and shutdown.
    /// The settings for threads and for the clock have no effect.
    pub fn sibling(&self, settings: CommonSettings) -> Result<Self, ConfigError> {
        Self::new(Arc::clone(&self.world), settings)
    }

    /// The seed of this run.
    pub fn seed(&self) -> u64 {
        self.world.seed
    }

    /// The simulated clock. Its wall clock starts at midnight UTC on 1 January 2000.
    pub fn clock(&self) -> &ManualClock {
        &self.world.clock
    }

    /// The simulated time since the run began.
    pub fn elapsed(&self) -> Duration {
        self.world.elapsed()
    }

    /// Waits until nothing more can run without the clock moving, on any executor of this run.
    pub fn run_until_idle(&self) {
        let (task, idle) = FutureTask::new(|| ()).split();
        self.world.run_when_idle(task);
        // It can only have run.
        _ = idle.join();
    }

    /// Lets `duration` pass, and all that is due by then run, each at its own time. An interrupt
    /// of the calling task cuts the time short.
    pub fn run_for(&self, duration: Duration) {
        _ = interrupt::sleep(duration);
        self.run_until_idle();
    }

    /// The messages of the panics that nobody has joined so far. Those that the test does not take
    /// here fail it when it ends.
    pub fn take_panics(&self) -> Vec<String> {
        self.world.panics.take()
    }

    /// Lets the work in progress go on as far as it can, and then closes every executor.
    pub(crate) fn finish_run(&self) {
        self.run_until_idle();
        let is_open = |queue: &&Arc<Queue>| queue.lifecycle.run_state() != RunState::Terminated;
        // A task that is still running can make further siblings.
        while let Some(open) = self.world.queues().iter().find(is_open) {
            self.world
                .queues()
                .iter()
                .for_each(|queue| queue.shutdown());
            // The test is no task, so nothing interrupts it.
            _ = open.lifecycle.await_termination(Duration::MAX);
        }
        self.run_until_idle();
    }
}

/// Polls `future` to its end, in a test or in a task. Other tasks run while it is pending.
///
/// ```
/// use executor_deterministic::{block_on, prelude::*};
/// use std::time::Duration;
///
/// executor_deterministic::check(|executor| {
///     let answer = block_on(async {
///         executor.sleep(Duration::from_secs(60)).await.unwrap();
///         executor.submit(|| 42).unwrap().await
///     });
///     assert_eq!(answer.unwrap(), 42);
/// });
/// ```
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    Fiber::block_on(future)
}

/// Lets the seed pick who goes on, as if the caller had been preempted here. Outside a simulation
/// it does nothing. The caller must not hold a lock that another task may want.
pub fn yield_now() {
    Fiber::yield_now();
}

impl Executor for DeterministicExecutor {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.queue.submit(task)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.queue.submit(task)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.queue.lifecycle.capture_context(task)
    }
}

impl ExecutorService for DeterministicExecutor {
    fn shutdown(&self) {
        self.queue.shutdown();
    }

    fn shutdown_now(&self) -> Vec<Task> {
        self.queue.shutdown_now()
    }

    fn run_state(&self) -> RunState {
        self.queue.lifecycle.run_state()
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        self.queue.lifecycle.await_termination(timeout)
    }

    fn terminated(&self) -> Terminated {
        self.queue.lifecycle.terminated()
    }

    fn stats(&self) -> Stats {
        self.queue.stats()
    }
}

impl ScheduledExecutorService for DeterministicExecutor {
    fn schedule_task(&self, task: ScheduledTask) -> Result<(), Rejected> {
        self.queue.schedule(task)
    }
}

impl fmt::Debug for DeterministicExecutor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeterministicExecutor")
            .field("name", &self.queue.lifecycle.name())
            .field("seed", &self.seed())
            .field("elapsed", &self.elapsed())
            .field("state", &self.run_state())
            .finish_non_exhaustive()
    }
}
