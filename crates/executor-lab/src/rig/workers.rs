//! Holding an executor's threads at gates, and knowing when they have all come to rest.
//!
//! # Why settling is exact
//!
//! A thread is at rest when it is held at a gate or asleep on the manual clock. Each count errs
//! only towards "still moving", because it is changed by whoever causes the movement:
//!
//! | Count | Moves away from rest | By |
//! |---|---|---|
//! | threads | before the thread exists | the thread that starts it |
//! | held | before the gate wakes | the step, or the interrupter |
//! | [`ManualClock::sleepers`] | before the sleeper runs | the thread that wakes it |
//!
//! Read one after another, the counts could still add up by chance: a worker is counted asleep,
//! is woken by another, and that one is then counted as held. So the sleepers are read under the
//! lock that guards the other two. If they add up, no thread is left that could wake another.

use super::Id;
use anyhow::{Result, bail, ensure};
use executor_pool::{ManualClock, WorkerThread, interrupt};
use parking_lot::{Condvar, Mutex};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::thread::{self, JoinHandle, ThreadId};
use std::time::{Duration, Instant};
use std::{io, panic};

/// After this long an executor that is still moving is reported as faulty.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// How often to count, since the clock tells nobody of a new sleeper. It affects only the speed.
const RECOUNT: Duration = Duration::from_micros(50);

/// Keeps a slip in a scenario from exhausting the machine.
const MAX_THREADS: usize = 1000;

/// What a gate does after it has noted an interrupt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gate {
    Interruptible,
    Stubborn,
}

/// How a gate ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Return,
    Panic,
}

/// The threads of one executor. Clones share them.
#[derive(Clone)]
pub(crate) struct Workers(Arc<Shared>);

struct Shared {
    clock: ManualClock,
    replayer: ThreadId,
    census: Mutex<Census>,
    released: Condvar,
}

#[derive(Default)]
struct Census {
    threads: usize,
    /// The gates that are blocked and have not been told to end.
    held: BTreeSet<Id>,
    /// The gates that have been told to end, until they do.
    endings: BTreeMap<Id, Ending>,
    interrupted: BTreeSet<Id>,
    ran_on_caller: BTreeSet<Id>,
    spawn_failure: Option<String>,
    is_over: bool,
}

impl Workers {
    /// The calling thread is the replayer.
    pub(crate) fn new() -> Self {
        Self(Arc::new(Shared {
            clock: ManualClock::new(),
            replayer: thread::current().id(),
            census: Mutex::default(),
            released: Condvar::new(),
        }))
    }

    /// The clock on which the executor's idle workers must sleep.
    pub(crate) fn clock(&self) -> &ManualClock {
        &self.0.clock
    }

    /// The factory with which the executor must start its threads.
    pub(crate) fn factory(&self) -> impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + use<> {
        let this = self.clone();
        move |worker| {
            (this.spawn(worker))
                .inspect_err(|cause| this.0.census.lock().spawn_failure = Some(cause.to_string()))
        }
    }

    fn spawn(&self, worker: WorkerThread) -> io::Result<JoinHandle<()>> {
        let counted = CountedThread::new(self)?;
        let thread = thread::Builder::new().name(worker.name().to_owned());
        thread.spawn(move || {
            worker.run();
            drop(counted);
        })
    }

    /// Makes `call` on a thread of its own, which counts like a worker, and so may stop at a gate.
    pub(crate) fn spawn_caller(&self, call: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let counted = CountedThread::new(self)?;
        let caller = move || {
            call();
            drop(counted);
        };
        thread::Builder::new().spawn(caller).map(drop)
    }

    /// Returns once no thread can get further without another step.
    pub(crate) fn settle(&self) -> Result<()> {
        let start = Instant::now();
        loop {
            let census = self.0.census.lock();
            if let Some(cause) = &census.spawn_failure {
                bail!("cannot start a worker: {cause}");
            }
            let (threads, held) = (census.threads, census.held.len());
            let asleep = self.0.clock.sleepers();
            drop(census);

            if held + asleep == threads {
                return Ok(());
            }
            ensure!(
                start.elapsed() < PATIENCE,
                "the executor has not settled in {PATIENCE:?}: of its {threads} threads, {held} \
                 are at gates and {asleep} are idle"
            );
            thread::sleep(RECOUNT);
        }
    }

    /// The body of task `id`: blocks until a step ends it. On the replayer's own thread, where
    /// no step could, it returns at once.
    pub(crate) fn hold(&self, id: Id, gate: Gate) {
        if thread::current().id() == self.0.replayer {
            self.0.census.lock().ran_on_caller.insert(id);
            return;
        }
        let this = self.clone();
        let ending =
            interrupt::with_unblocker(move || this.interrupt(id, gate), || self.await_ending(id));
        if ending == Ending::Panic {
            fail();
        }
    }

    fn await_ending(&self, id: Id) -> Ending {
        let mut census = self.0.census.lock();
        loop {
            match census.endings.remove(&id) {
                Some(ending) => return ending,
                None if census.is_over => return Ending::Return,
                None => census.held.insert(id),
            };
            self.0.released.wait(&mut census);
        }
    }

    fn interrupt(&self, id: Id, gate: Gate) {
        let mut census = self.0.census.lock();
        census.interrupted.insert(id);
        if gate == Gate::Interruptible {
            self.end(&mut census, id, Ending::Return);
        }
    }

    /// Lets a running task return.
    pub(crate) fn finish(&self, id: Id) -> Result<()> {
        self.release(id, Ending::Return)
    }

    pub(super) fn release(&self, id: Id, ending: Ending) -> Result<()> {
        let mut census = self.0.census.lock();
        ensure!(census.held.contains(&id), "task {id} is not running");
        self.end(&mut census, id, ending);
        Ok(())
    }

    fn end(&self, census: &mut Census, id: Id, ending: Ending) {
        census.held.remove(&id);
        census.endings.insert(id, ending);
        self.0.released.notify_all();
    }

    /// Opens every gate for good.
    pub(super) fn release_all(&self) {
        self.0.census.lock().is_over = true;
        self.0.released.notify_all();
    }

    pub(crate) fn busy(&self) -> BTreeSet<Id> {
        self.0.census.lock().held.clone()
    }

    pub(crate) fn interrupted(&self) -> BTreeSet<Id> {
        self.0.census.lock().interrupted.clone()
    }

    pub(crate) fn ran_on_caller(&self, id: Id) -> bool {
        self.0.census.lock().ran_on_caller.contains(&id)
    }
}

/// Panics without the message on standard error, since the scenario asked for it.
pub(crate) fn fail() -> ! {
    panic::resume_unwind(Box::new("the scenario made this task fail"))
}

/// One thread in the census, from before it is spawned until it has nothing left to do.
struct CountedThread(Workers);

impl CountedThread {
    fn new(workers: &Workers) -> io::Result<Self> {
        let mut census = workers.0.census.lock();
        if census.threads == MAX_THREADS {
            let limit = format!("a scenario may have at most {MAX_THREADS} threads at a time");
            return Err(io::Error::other(limit));
        }
        census.threads += 1;
        Ok(Self(workers.clone()))
    }
}

impl Drop for CountedThread {
    fn drop(&mut self) {
        let Self(Workers(shared)) = self;
        shared.census.lock().threads -= 1;
    }
}
