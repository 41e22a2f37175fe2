//! What every executor does alike: its run state, its threads, its refusals and its end.

use super::backlog_watch::BacklogWatch;
use super::control::{Control, ControlWord};
use super::executor_context::ExecutorContext;
use super::metrics::{Load, PoolMetrics, RefusalSource};
use super::quiescence::Quiescence;
use super::rejected::{RejectReason, Rejected, is_counted};
use super::room::RoomWatch;
use super::run_state::{RunState, Terminated};
use super::settings::CommonSettings;
use super::stats::Stats;
use super::threads::{Job, Threads};
use super::worker_state;
use crate::error::{ConfigError, WaitError, contain, log_event};
use crate::notify::latch::Latch;
use crate::notify::subscribers::Subscribers;
use crate::propagate::ContextKind;
use crate::sync::Ordering::{Relaxed, SeqCst};
use crate::sync::{Arc, AtomicBool, AtomicU64, AtomicUsize, CachePadded, fence};
use crate::task::{Alarms, Limits, QueueWatch, Task};
use crate::wait::blocking_call::Wait;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

/// An executor's run state, threads, hooks and counts: all but its queue.
///
/// The executor terminates when it is shut down, has no thread, and is *drained*: it holds no task
/// and can get no more. Only the executor knows the last, so each method that may take the last
/// step asks through an `is_drained` closure.
///
/// Methods that run hooks, wakers or a thread factory say so. Call those with no lock held.
pub struct Lifecycle {
    control: Control,
    context: Arc<ExecutorContext>,
    pub(super) context_kinds: Box<[ContextKind]>,
    pub(super) watch: Arc<QueueWatch>,
    backlog_watch: Option<BacklogWatch>,
    threads: Arc<Threads>,
    /// The name and the workers' counts, which a [`Rejected`] shares.
    source: Arc<RefusalSource>,
    /// On a cache line of its own, so that refusals do not slow the workers.
    rejected: CachePadded<AtomicU64>,
    /// Tasks that a kit worker accepted and ran in place.
    nested: AtomicU64,
    largest_size: AtomicUsize,
    /// The limit that a kit worker was last asked to start under.
    pub(super) max_workers: AtomicUsize,
    room: Subscribers,
    quiescence: Quiescence,
    /// Interrupts every running task.
    stop: Latch,
    terminated: Arc<Latch>,
    leaves_on_drop: AtomicBool,
}

/// Creating it, and reading it.
impl Lifecycle {
    /// Creates a running lifecycle with no threads. The default name is `kind` and a number.
    pub fn new(kind: &str, settings: CommonSettings) -> Result<Self, ConfigError> {
        let context = ExecutorContext::new(kind, settings.name, settings.hooks);
        settings.threads.validate(context.name())?;
        settings
            .context_kinds
            .iter()
            .for_each(|kind| kind.register());
        let alarms = Alarms::new(settings.clock, Some(Arc::clone(context.reporter())));
        let watch = QueueWatch::new(alarms);
        if settings.limits != Limits::default() {
            watch.change_limits(|limits| *limits = settings.limits);
        }
        Ok(Self {
            control: Control::default(),
            context_kinds: settings.context_kinds.into(),
            watch,
            backlog_watch: settings.backlog_watch,
            threads: Threads::new(Arc::clone(&context), settings.threads),
            source: Arc::new(RefusalSource::new(context.name())),
            context,
            rejected: CachePadded::default(),
            nested: AtomicU64::new(0),
            largest_size: AtomicUsize::new(0),
            max_workers: AtomicUsize::new(1),
            room: Subscribers::default(),
            quiescence: Quiescence::default(),
            stop: Latch::new(),
            terminated: Arc::default(),
            leaves_on_drop: AtomicBool::new(false),
        })
    }

    /// The executor's name.
    pub fn name(&self) -> &str {
        self.context.name()
    }

    /// The executor's `run_state`.
    #[inline]
    pub fn run_state(&self) -> RunState {
        self.control.load().state()
    }

    /// How many workers there are, including those being started.
    #[inline]
    pub fn pool_size(&self) -> usize {
        self.control.load().workers()
    }

    /// The executor's `stats`, except for its queue: set `queued`, and add the tasks that the queue
    /// accepted to `submitted`.
    pub fn stats(&self) -> Stats {
        let pool_size = self.pool_size();
        let (expired, shed) = self.watch.counts();
        Stats {
            expired,
            shed,
            pool_size,
            largest_pool_size: self.largest_size.load(Relaxed),
            submitted: self.nested.load(Relaxed),
            rejected: self.rejected.load(Relaxed),
            panicked: self.context.panicked(),
            ..self.metrics().stats()
        }
    }

    /// Whether the executor waits for the caller: one of its tasks, hooks or threads. Such a caller
    /// must not wait for the executor.
    pub fn is_own_thread(&self) -> bool {
        self.threads.is_own_thread()
    }
}

/// Accepting and refusing tasks.
impl Lifecycle {
    /// A guard to hold while `task` is put in a queue, and to drop outside the queue's lock. That
    /// wakes a worker that is already joining the task, so that it can run it.
    #[inline]
    #[must_use]
    pub fn queue_notice(&self, task: &Task) -> impl Sized + use<> {
        task.queue_notice()
    }

    /// Counts and logs a refusal, and describes the executor in it. It takes no lock, and its cost
    /// does not depend on the number of workers.
    #[cold]
    pub fn reject(&self, mut task: Task, reason: RejectReason, load: Load) -> Rejected {
        task.leave_queue();
        let now = self.control.load();
        let stats = Stats {
            pool_size: now.workers(),
            active: load.active,
            queued: load.queued,
            rejected: match is_counted(reason) {
                true => self.count_rejection(),
                false => self.rejected.load(Relaxed),
            },
            panicked: self.context.panicked(),
            ..Stats::default()
        };
        Rejected::new(task, reason).with_source(Arc::clone(&self.source), now.state(), stats)
    }

    /// Counts and logs a task that a policy discarded or ran in the caller. Returns the new count.
    pub fn count_rejection(&self) -> u64 {
        log_event!(trace, pool = self.name(), "task rejected");
        self.rejected.fetch_add(1, Relaxed) + 1
    }

    pub(super) fn count_nested(&self) {
        self.nested.fetch_add(1, Relaxed);
    }

    /// The executor's `watch_room`. [`notify_room`](Self::notify_room) and a shutdown wake `waker`.
    pub fn watch_room(&self, waker: &Waker) -> RoomWatch {
        RoomWatch::new(self.room.subscribe(waker.clone()))
    }

    /// Call after making room. It runs wakers.
    #[inline]
    pub fn notify_room(&self) {
        self.room.wake_all();
    }

    /// Readies accepted tasks for a caller who may keep them: see [`Task::cancel_if_scoped`].
    pub fn hand_back(&self, mut tasks: Vec<Task>) -> Vec<Task> {
        tasks.iter_mut().for_each(Task::leave_queue);
        (self.context).enter(|| tasks.iter().for_each(Task::cancel_if_scoped));
        tasks
    }
}

/// Quiescence: nothing is queued or running.
impl Lifecycle {
    /// Waits until `is_quiescent` has been true at some moment since this call. On the executor's
    /// [own thread](Self::is_own_thread) it times out at once.
    pub fn await_quiescence(
        &self,
        timeout: Duration,
        is_quiescent: impl Fn() -> bool,
    ) -> Result<(), WaitError> {
        if self.is_own_thread() {
            return Err(WaitError::TimedOut);
        }
        self.quiescence.wait(timeout, is_quiescent)
    }

    /// Call after whatever may have made the executor quiescent. It is a `SeqCst` fence, and calls
    /// `is_quiescent` only if somebody is waiting.
    #[inline]
    pub fn notify_quiescence(&self, is_quiescent: impl FnOnce() -> bool) {
        self.quiescence.notify(is_quiescent);
    }
}

/// Shutting down.
impl Lifecycle {
    /// Moves on to `Shutdown`, and wakes those who watch for room. Then close the queue, wake the
    /// workers and [`try_terminate`](Self::try_terminate).
    pub fn shutdown(&self) {
        self.advance(RunState::Shutdown);
    }

    /// The same for `Stop`. Then also empty the queue and [`interrupt_all`](Self::interrupt_all).
    pub fn stop(&self) {
        self.advance(RunState::Stop);
    }

    fn advance(&self, state: RunState) {
        if self.control.advance(state) {
            log_event!(debug, pool = self.name(), "pool {state}");
        }
        self.notify_room();
    }

    /// Interrupts every task that is running, or that runs from now on. It runs wakers.
    pub fn interrupt_all(&self) {
        self.stop.set();
    }

    /// Terminates, if the executor is shut down, has no thread and is drained. Call it after
    /// everything that might be the last of those steps. It may run the `on_terminated` hook.
    pub fn try_terminate(&self, is_drained: impl Fn() -> bool) {
        // Of two threads that each take one of the last steps, at least one must see both.
        fence(SeqCst);
        if self.control.begin_tidying(is_drained) {
            (self.context).enter(|| self.context.call_hooks(|hooks| hooks.on_terminated()));
            log_event!(debug, pool = self.name(), "pool terminated");
            self.watch.stop();
            self.control.advance(RunState::Terminated);
            self.terminated.set();
        }
    }

    /// The executor's `await_termination`.
    pub fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        let mut wait = Wait::interruptible(timeout).described_as("an executor to terminate");
        self.threads.await_end(self.terminated_latch(), &mut wait)?;
        if !self.is_own_thread() {
            (self.watch.delayed_end()).map_or(Ok(()), |ended| ended.wait(&mut wait))?;
            self.watch.join();
        }
        Ok(())
    }

    /// The executor's `terminated`.
    pub fn terminated(&self) -> Terminated {
        Terminated::new(Arc::clone(self.terminated_latch()).wait_async())
    }

    /// The executor's `leave_on_drop`.
    pub fn leave_on_drop(&self) {
        self.leaves_on_drop.store(true, Relaxed);
    }

    pub(super) fn leaves_on_drop(&self) -> bool {
        self.leaves_on_drop.load(Relaxed)
    }

    /// The latch is set a moment after the state changes, and must not seem to contradict it.
    fn terminated_latch(&self) -> &Arc<Latch> {
        if self.run_state() == RunState::Terminated {
            self.terminated.set();
        }
        &self.terminated
    }
}

/// For this workspace's executors, which manage their workers step by step. Not stable.
#[doc(hidden)]
impl Lifecycle {
    /// The wait of `close`, which no interrupt ends.
    pub fn await_closed(&self) {
        _ = crate::task::frame::outside(|| self.await_termination(Duration::MAX));
    }

    /// The run state and the worker count.
    #[inline]
    pub fn control(&self) -> &Control {
        &self.control
    }

    /// The id, the hooks and the observer.
    #[inline]
    pub fn context(&self) -> &Arc<ExecutorContext> {
        &self.context
    }

    /// The workers' counts.
    #[inline]
    pub fn metrics(&self) -> &PoolMetrics {
        &self.source.metrics
    }

    /// The latch that [`interrupt_all`](Self::interrupt_all) sets.
    #[inline]
    pub fn stop_latch(&self) -> &Latch {
        &self.stop
    }

    /// Call after queueing a task, with no lock held, for the warning about an unbounded queue.
    #[inline]
    pub fn note_queued(&self, queue_length: impl FnOnce() -> usize) {
        if let Some(watch) = &self.backlog_watch {
            watch.note_arrival(queue_length);
        }
    }

    /// Starts a thread for `job`, given the answer of [`Control::begin_start`]. After a failure the
    /// worker is still counted, until the caller's [`Control::cancel_start`].
    pub fn start_thread<J: Job>(
        &self,
        counted: ControlWord,
        job: J,
        is_drained: impl Fn() -> bool,
    ) -> Result<(), (J, io::Error)> {
        self.threads.spawn(job).inspect_err(|(_, cause)| {
            log_event!(warn, pool = self.name(), %cause, "could not start a worker");
        })?;
        self.largest_size.fetch_max(counted.workers(), Relaxed);
        self.control.confirm_start();
        // The thread may have come and gone already.
        self.try_terminate(is_drained);
        Ok(())
    }

    /// The first step of [`Job::run`].
    pub fn worker_started(&self) {
        log_event!(debug, pool = self.name(), "worker started");
        self.context.call_hooks(|hooks| hooks.on_thread_start());
    }

    /// Calls the last hook, for a worker that counts until that has returned.
    pub fn worker_stopping(&self) {
        self.context.call_hooks(|hooks| hooks.on_thread_stop());
        worker_state::drop_all();
        log_event!(debug, pool = self.name(), "worker stopped");
    }

    /// The last step of [`Job::run`], after [`Control::begin_leaving`].
    pub fn worker_stopped(&self, is_drained: impl Fn() -> bool) {
        self.worker_stopping();
        self.control.finish_leaving();
        self.try_terminate(is_drained);
    }

    /// Logs that a factory's thread never ran its job.
    pub fn log_lost_worker(&self) {
        log_event!(
            error,
            pool = self.name(),
            "a thread ended without running its worker"
        );
    }

    /// The first step of [`Job::abandon`]. `clean_up` runs with the worker no longer counted, but
    /// before the executor can terminate. Then [`try_terminate`](Self::try_terminate).
    pub fn worker_lost(&self, clean_up: impl FnOnce()) {
        self.log_lost_worker();
        self.control.begin_leaving(|_| true);
        contain(clean_up);
        self.control.finish_leaving();
    }
}

impl fmt::Debug for Lifecycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lifecycle")
            .field("name", &self.name())
            .field("state", &self.run_state())
            .finish_non_exhaustive()
    }
}
