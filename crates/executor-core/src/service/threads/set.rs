//! The threads of one executor.

use super::job::{Job, JobSlot, WorkerThread};
use super::options::{ThreadOptions, thread_name};
use crate::error::{Panic, WaitError};
use crate::notify::latch::Latch;
use crate::service::executor_context::ExecutorContext;
use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, AtomicU64, JoinHandle, Mutex};
use crate::wait::blocking_call::Wait;
use crate::wait::worker::{self, Role};
use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, mem};

/// A retired thread keeps its stack until it is joined, so a retiring thread joins the oldest
/// beyond this many. Joining the newest instead would make them all wait for each other.
const MAX_UNJOINED: usize = 16;

/// Starts an executor's threads, and keeps their handles until they are joined.
#[derive(Debug)]
pub(crate) struct Threads {
    context: Arc<ExecutorContext>,
    options: ThreadOptions,
    started: AtomicU64,
    handles: Mutex<Handles>,
    /// Held while joining, so that a second closer does not return before the first.
    joining: Mutex<()>,
}

#[derive(Debug, Default)]
struct Handles {
    by_number: BTreeMap<u64, JoinHandle<()>>,
    /// The threads whose job is over, oldest first.
    retired: VecDeque<u64>,
}

impl Threads {
    /// Creates an empty set.
    pub(crate) fn new(context: Arc<ExecutorContext>, options: ThreadOptions) -> Arc<Self> {
        Arc::new(Self {
            context,
            options,
            started: AtomicU64::new(0),
            handles: Mutex::default(),
            joining: Mutex::default(),
        })
    }

    /// Starts a thread for `job`, or hands the job back with the cause.
    pub(crate) fn spawn<J: Job>(self: &Arc<Self>, job: J) -> Result<(), (J, io::Error)> {
        let number = self.started.fetch_add(1, Relaxed) + 1;
        let threads = Arc::clone(self);
        let slot = JobSlot::new(NumberedJob {
            threads,
            number,
            job,
        });
        let name = thread_name(self.context.name(), number);
        let thread = WorkerThread::new(name, self.options.stack_size, &slot);
        let spawned = self.context.enter(|| {
            catch_unwind(AssertUnwindSafe(|| self.options.spawn(thread))).unwrap_or_else(
                |payload| {
                    let panic = Panic::caught(payload, None);
                    Err(io::Error::other(format!("the thread factory {panic}")))
                },
            )
        });
        let spawned =
            spawned.map(|handle| _ = self.handles.lock().by_number.insert(number, handle));
        slot.resolve(spawned)
            .map_err(|(unstarted, cause)| (unstarted.job, cause))
    }

    /// An executor's `await_termination`, given the latch that it sets when it has terminated.
    pub(crate) fn await_end(
        &self,
        terminated: &Latch,
        wait: &mut Wait<'_>,
    ) -> Result<(), WaitError> {
        if self.is_own_thread() {
            return terminated.is_set().then_some(()).ok_or(WaitError::TimedOut);
        }
        terminated.wait(wait)?;
        self.join_all();
        Ok(())
    }

    /// Whether the executor waits for the caller, which therefore must not wait for the executor.
    pub(crate) fn is_own_thread(&self) -> bool {
        worker::role_in(self.context.id()) != Role::Outside
    }

    fn join_all(&self) {
        let joining = self.joining.lock();
        let handles = mem::take(&mut self.handles.lock().by_number);
        let endings: Vec<_> = handles.into_values().map(JoinHandle::join).collect();
        drop(joining);
        endings.into_iter().for_each(|ending| self.report(ending));
    }

    /// The whole life of thread `number`.
    fn run_thread(&self, number: u64, job: impl FnOnce()) {
        worker::set_started_by(self.context.id());
        self.context.enter(job);

        let mut handles = self.handles.lock();
        let surplus = handles.retired.len().saturating_sub(MAX_UNJOINED - 1);
        let oldest = handles.retired.drain(..surplus).next();
        let oldest = oldest.and_then(|number| handles.by_number.remove(&number));
        handles.retired.push_back(number);
        drop(handles);
        if let Some(handle) = oldest {
            self.report(handle.join());
        }
    }

    /// Reports a thread's panic. A job never unwinds, but the code that a factory puts around it can.
    fn report(&self, ending: std::thread::Result<()>) {
        if let Err(payload) = ending {
            (self.context).enter(|| drop(Panic::caught(payload, None)));
        }
    }
}

/// A job, and what its thread needs in order to retire.
struct NumberedJob<J> {
    threads: Arc<Threads>,
    number: u64,
    job: J,
}

impl<J: Job> Job for NumberedJob<J> {
    fn run(self) {
        self.threads.run_thread(self.number, || self.job.run());
    }

    fn abandon(self) {
        self.threads.context.enter(|| self.job.abandon());
    }
}
