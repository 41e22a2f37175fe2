//! User code that misbehaves: planted panics, a thread factory that fails, and hooks that count.

use std::io;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};

use executor_core::{Hooks, Panic, RunOutcome, TaskInfo, WorkerThread};

use crate::conditions::Condition;
use crate::ledger::{self, Event};

const TASK_PREFIX: &str = "planted in task ";

/// Unwinds without calling the panic hook, which thus sees only the panics that nobody planned.
pub(crate) fn panic() -> ! {
    resume_unwind(Box::new("planted"))
}

/// The same, with a message from which [`culprit`] can tell the task.
pub(crate) fn panic_as(task: u32) -> ! {
    resume_unwind(Box::new(format!("{TASK_PREFIX}{task}")))
}

pub(crate) fn culprit(message: Option<&str>) -> Option<u32> {
    message?.strip_prefix(TASK_PREFIX)?.parse().ok()
}

/// One executor's thread factory and hooks.
pub(crate) struct Saboteur {
    /// With the number of a call, this decides whether it fails.
    seed: u64,
    spawns: AtomicU64,
    threads: Balance,
    thread_hooks: Balance,
    task_hooks: Balance,
    terminations: AtomicU64,
}

/// Counts things that must come in pairs.
#[derive(Default)]
struct Balance {
    opened: AtomicU64,
    closed: AtomicU64,
}

impl Balance {
    fn assert_even(&self, what: &str) {
        let (opened, closed) = (self.opened.load(Relaxed), self.closed.load(Relaxed));
        assert!(opened == closed, "{opened} {what} began and {closed} ended");
    }
}

impl Saboteur {
    pub(crate) fn new(seed: u64) -> Arc<Self> {
        Arc::new(Self {
            seed,
            spawns: AtomicU64::new(0),
            threads: Balance::default(),
            thread_hooks: Balance::default(),
            task_hooks: Balance::default(),
            terminations: AtomicU64::new(0),
        })
    }

    pub(crate) fn factory(
        self: &Arc<Self>,
    ) -> impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + use<> {
        let this = Arc::clone(self);
        move |worker| Arc::clone(&this).spawn(worker)
    }

    fn spawn(self: Arc<Self>, worker: WorkerThread) -> io::Result<JoinHandle<()>> {
        let mut dice = crate::dice::Dice::new(self.seed, self.spawns.fetch_add(1, Relaxed));
        // Some factories fail rarely, and some nearly always.
        let succeeds = dice.roll(0..=7) > (self.seed % 7) as usize;
        if Condition::SpawnsFail.holds() && !succeeds {
            match dice.one_in(8) {
                true => panic(),
                false => return Err(io::Error::other("planted")),
            }
        }
        let is_lost = Condition::LosesThreads.holds() && dice.one_in(4);
        let builder = thread::Builder::new().name(worker.name().to_owned());
        self.threads.opened.fetch_add(1, Relaxed);
        let thread = builder.spawn(move || {
            match is_lost {
                true => drop(worker),
                false => worker.run(),
            }
            self.threads.closed.fetch_add(1, Relaxed);
        });
        Ok(thread.expect("the system has threads for the soak"))
    }

    /// What must hold once the executor has been closed.
    pub(crate) fn assert_closed(&self, has_hooks: bool) {
        self.threads.assert_even("threads");
        self.thread_hooks.assert_even("workers");
        self.task_hooks.assert_even("tasks");
        let terminations = self.terminations.load(Relaxed);
        assert_eq!(terminations, has_hooks.into(), "calls of on_terminated");
    }

    fn count_and_panic_every(&self, period: u64, calls: &AtomicU64) {
        if calls.fetch_add(1, Relaxed) % period == self.seed % period {
            panic();
        }
    }
}

impl Hooks for Saboteur {
    fn before_task(&self, _: &TaskInfo) {
        self.count_and_panic_every(1009, &self.task_hooks.opened);
    }

    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        self.count_and_panic_every(1013, &self.task_hooks.closed);
    }

    fn on_panic(&self, panic: &Panic) {
        if let Some(task) = culprit(panic.message()) {
            ledger::note(task, Event::Reported);
        }
    }

    fn on_thread_start(&self) {
        self.count_and_panic_every(17, &self.thread_hooks.opened);
    }

    fn on_thread_stop(&self) {
        self.count_and_panic_every(19, &self.thread_hooks.closed);
    }

    fn on_terminated(&self) {
        self.count_and_panic_every(5, &self.terminations);
    }
}
