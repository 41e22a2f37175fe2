//! What the executors of one run share with each other, and with the loop that drives them.

use crate::queue::Queue;
use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::{ConfigError, Hooks, ManualClock, Panic, Task};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, Thread};
use std::time::{Duration, Instant, SystemTime};
use std::{fmt, mem};

/// From the Unix epoch to the start of the year 2000, where the wall clock of every run begins.
const WALL_CLOCK_START: Duration = Duration::from_secs(946_684_800);

pub(crate) struct World {
    pub(crate) seed: u64,
    pub(crate) clock: ManualClock,
    pub(crate) panics: Arc<Panics>,
    start: Instant,
    driver: Thread,
    /// In order of creation.
    queues: Mutex<Vec<Arc<Queue>>>,
    /// Empty tasks, to be run once nothing else is ready. Their handles are being waited for.
    when_idle: Mutex<Vec<Task>>,
}

/// The panics that no handle has taken.
#[derive(Default)]
pub(crate) struct Panics(Mutex<Vec<String>>);

impl World {
    /// The calling thread is the one that drives it.
    pub(crate) fn new(seed: u64) -> Self {
        let clock = ManualClock::new();
        clock.set_system_time(SystemTime::UNIX_EPOCH + WALL_CLOCK_START);
        Self {
            seed,
            start: clock.now(),
            clock,
            panics: Arc::default(),
            driver: thread::current(),
            queues: Mutex::default(),
            when_idle: Mutex::default(),
        }
    }

    pub(crate) fn add_queue(&self, settings: CommonSettings) -> Result<Arc<Queue>, ConfigError> {
        let settings = (settings.clock(self.clock.clone())).hooks(Arc::clone(&self.panics));
        let lifecycle = Lifecycle::new("deterministic", settings)?;
        let queue = Queue::new(lifecycle, self.clock.clone(), self.driver.clone());
        lock(&self.queues).push(Arc::clone(&queue));
        Ok(queue)
    }

    pub(crate) fn queues(&self) -> Vec<Arc<Queue>> {
        lock(&self.queues).clone()
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.clock.now() - self.start
    }

    pub(crate) fn run_when_idle(&self, task: Task) {
        lock(&self.when_idle).push(task);
        self.driver.unpark();
    }

    /// Call when nothing is ready. Returns whether anybody was waiting for that.
    pub(crate) fn announce_idle(&self) -> bool {
        let tasks = mem::take(&mut *lock(&self.when_idle));
        tasks.into_iter().map(Task::run).count() > 0
    }
}

impl Panics {
    pub(crate) fn add(&self, panic: &dyn fmt::Display) {
        let text = panic.to_string();
        lock(&self.0).push(text);
    }

    pub(crate) fn take(&self) -> Vec<String> {
        mem::take(&mut lock(&self.0))
    }
}

impl Hooks for Panics {
    fn on_panic(&self, panic: &Panic) {
        self.add(panic);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no user code runs under the lock")
}
