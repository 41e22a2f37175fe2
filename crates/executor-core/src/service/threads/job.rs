//! Passing a job through a thread factory, which may fail, panic or lose it.

use crate::sync::{Arc, Mutex};
use std::{fmt, io};

/// What a worker thread is started for.
pub trait Job: Send + 'static {
    /// Does the job, on the new thread. Must not unwind.
    fn run(self);

    /// Called instead if the factory reported success, but its thread never ran the job.
    fn abandon(self);
}

/// The body of one worker thread: what Java's `ThreadFactory` is handed.
///
/// A factory starts one thread that calls [`run`](Self::run), and returns its handle. If it
/// returns an error or panics, the executor carries on without that worker.
///
/// ```
/// use executor_core::WorkerThread;
/// use std::{io, thread};
///
/// fn factory(worker: WorkerThread) -> io::Result<thread::JoinHandle<()>> {
///     thread::Builder::new().name(worker.name().to_owned()).spawn(|| {
///         // Set the thread's priority or affinity here.
///         worker.run();
///     })
/// }
/// ```
#[must_use = "a worker does nothing until `run` is called on its thread"]
#[doc(alias = "ThreadFactory")]
pub struct WorkerThread {
    name: String,
    stack_size: Option<usize>,
    job: Arc<dyn AnyJobSlot>,
}

impl WorkerThread {
    pub(super) fn new<J: Job>(
        name: String,
        stack_size: Option<usize>,
        job: &Arc<JobSlot<J>>,
    ) -> Self {
        Self {
            name,
            stack_size,
            job: Arc::<JobSlot<J>>::clone(job),
        }
    }

    /// The executor's name and the thread's number, such as `io-3`. The former is shortened so
    /// that the whole fits the 15 bytes that Linux keeps.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stack size in bytes that the builder was given, if any.
    pub fn stack_size(&self) -> Option<usize> {
        self.stack_size
    }

    /// Serves the executor until this worker retires.
    pub fn run(self) {
        self.job.run();
    }
}

impl Drop for WorkerThread {
    fn drop(&mut self) {
        self.job.dropped();
    }
}

impl fmt::Debug for WorkerThread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("WorkerThread").field("name", &self.name)).finish_non_exhaustive()
    }
}

/// Holds the job outside the factory's reach, so that the spawner can take it back.
pub(super) struct JobSlot<J>(Mutex<Slot<J>>);

struct Slot<J> {
    job: Option<J>,
    /// Whether the spawner or the `WorkerThread` has gone. The second to go deals with the job.
    one_side_left: bool,
}

impl<J: Job> JobSlot<J> {
    pub(super) fn new(job: J) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Slot {
            job: Some(job),
            one_side_left: false,
        })))
    }

    /// Turns the factory's answer into the spawner's. A job that has started is a success.
    pub(super) fn resolve(&self, spawned: io::Result<()>) -> Result<(), (J, io::Error)> {
        let job = match spawned {
            Ok(()) => self.leave(),
            Err(_) => self.0.lock().job.take(),
        };
        let lost = || io::Error::other("the thread factory dropped the worker without running it");
        job.map_or(Ok(()), |job| Err((job, spawned.err().unwrap_or_else(lost))))
    }

    fn leave(&self) -> Option<J> {
        let mut slot = self.0.lock();
        let is_last = std::mem::replace(&mut slot.one_side_left, true);
        slot.job.take_if(|_| is_last)
    }
}

/// The thread's side of a [`JobSlot`], without the type of the job.
trait AnyJobSlot: Send + Sync {
    fn run(&self);
    fn dropped(&self);
}

impl<J: Job> AnyJobSlot for JobSlot<J> {
    fn run(&self) {
        let job = self.0.lock().job.take();
        if let Some(job) = job {
            job.run();
        }
    }

    fn dropped(&self) {
        if let Some(job) = self.leave() {
            job.abandon();
        }
    }
}
