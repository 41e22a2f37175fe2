//! The pool's state, its handle and its rejection policy. They share a file because each contains
//! the next: a pool has a policy, whose handler is given a handle, which points to the pool.

use super::settings::{self, Growth, SharedLimits};
use super::work_queue::WorkQueue;
use crate::queue::{BlockingQueue, QueueKind};
use executor_core::kit::Lifecycle;
use executor_core::runtime::{CancelRegistration, Control, Subscribers, log_event};
use executor_core::sync::{self, AtomicBool, AtomicU64, AtomicUsize, CachePadded, Mutex};
use executor_core::{Clock, Rejected, Task};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fmt, io};

/// All that a pool's setters change, except the queue's capacity.
pub(crate) type Settings = settings::Settings<RejectionPolicy>;

/// What is fixed when the pool is built.
pub(crate) struct Options {
    pub(crate) growth: Growth,
    pub(crate) strict_order: bool,
    pub(crate) remove_on_cancel: bool,
    pub(crate) clock: Clock,
    pub(crate) is_scheduler: bool,
}

/// Apart from the queue and the padded fields, nothing here is written while tasks flow.
pub(crate) struct Pool {
    pub(crate) lifecycle: Lifecycle,
    pub(crate) options: Options,
    pub(super) work: WorkQueue,
    pub(super) waits_in: WaitsIn,
    /// A copy of the sizes in `settings` that can be read for every task.
    pub(super) limits: SharedLimits,
    /// Whether workers count each task out before its result: see `free_workers.rs`.
    pub(super) counts_each_result: AtomicBool,
    pub(super) settings: CachePadded<Mutex<Settings>>,
    /// Counts changes of the settings, so that an idle worker can tell that it has missed one.
    pub(super) tunings: AtomicU64,
    /// Every worker, to be woken when the settings change.
    pub(super) workers: Subscribers,
    /// Submitters who wait to see whether the first thread starts.
    pub(super) start_watchers: Subscribers,
    /// Joiners who leave a queued task to an idle worker.
    pub(super) idle_watchers: Subscribers,
    /// Leads cancellers here, under `remove_on_cancel`.
    pub(super) cancel_registration: OnceLock<Arc<CancelRegistration>>,
    pub(super) counts: CachePadded<Counts>,
}

/// Where an idle worker waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WaitsIn {
    Signals,
    SynchronousQueue,
    DelayQueue,
    Scheduler,
}

/// What neither the queue nor the workers' metrics count.
#[derive(Default)]
pub(super) struct Counts {
    /// Tasks that were accepted without passing through the queue.
    pub(super) handed: AtomicU64,
    /// Tasks that left the queue without going to a worker.
    pub(super) withdrawn: AtomicU64,
    /// Tasks that workers have counted out: see `free_workers.rs`.
    pub(super) delivered: AtomicU64,
    /// Tasks that are queued or running, kept only for `ThreadsFirst`. It is signed, since a task
    /// can finish before it is counted.
    pub(super) unfinished: AtomicU64,
    /// Above 0 while a worker is waiting for a task, or is being started without one.
    pub(super) idle: AtomicUsize,
}

/// A task that was accepted, or the task and why it was not.
pub(super) type Admission = Result<(), (Task, Refusal)>;

/// Why the pool did not accept a task.
pub(super) enum Refusal {
    Full(Full),
    Shutdown,
    SpawnFailed(io::Error),
}

/// Why a pool with a full queue did not grow.
#[derive(Clone, Copy)]
pub(super) enum Full {
    AtMax,
    OutOfThreads,
}

impl Pool {
    pub(crate) fn new(
        lifecycle: Lifecycle,
        queue: Box<dyn BlockingQueue<Task>>,
        options: Options,
        settings: Settings,
    ) -> sync::Arc<Self> {
        let (Settings { core, max, .. }, capacity) = (&settings, queue.capacity());
        log_event!(
            debug,
            pool = lifecycle.name(),
            core,
            max,
            capacity,
            "pool created"
        );
        let pool = Self {
            waits_in: match queue.signals().kind {
                _ if options.is_scheduler => WaitsIn::Scheduler,
                QueueKind::Plain => WaitsIn::Signals,
                QueueKind::Synchronous => WaitsIn::SynchronousQueue,
                QueueKind::Delayed => WaitsIn::DelayQueue,
            },
            lifecycle,
            options,
            work: WorkQueue::new(queue),
            limits: SharedLimits::new(&settings),
            counts_each_result: AtomicBool::new(false),
            settings: Mutex::new(settings).into(),
            tunings: AtomicU64::new(0),
            workers: Subscribers::default(),
            start_watchers: Subscribers::default(),
            idle_watchers: Subscribers::default(),
            cancel_registration: OnceLock::new(),
            counts: CachePadded::default(),
        };
        pool.after_resizing();
        let pool = sync::Arc::new(pool);
        pool.listen_for_cancels();
        pool
    }

    #[inline]
    pub(crate) fn queue(&self) -> &dyn BlockingQueue<Task> {
        &*self.work.queue
    }

    #[inline]
    pub(super) fn control(&self) -> &Control {
        self.lifecycle.control()
    }

    pub(crate) fn name(&self) -> &str {
        self.lifecycle.name()
    }

    pub(crate) fn settings(&self) -> Settings {
        self.settings.lock().clone()
    }
}

/// Submits to, observes and tunes a [`ThreadPoolExecutor`](crate::ThreadPoolExecutor) from anywhere.
///
/// It has the owner's methods, clones freely, and does not keep the pool open.
///
/// ```
/// use executor_pool::{ThreadPoolExecutor, prelude::*};
///
/// let pool = ThreadPoolExecutor::builder().threads(1).build()?;
/// let handle = pool.handle();
/// let parent = pool.submit(move || handle.submit(|| 21).unwrap().join().unwrap() * 2)?;
/// assert_eq!(parent.join()?, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct PoolHandle(pub(crate) sync::Arc<Pool>);

/// What happens to a task when the queue is full, the pool cannot grow and no worker is free.
///
/// After a shutdown the policy is not asked: every task is refused. A task that a policy drops
/// has its handle cancelled.
///
/// ```
/// use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
///
/// let builder = ThreadPoolExecutor::builder().queue_capacity(4);
/// let pool = builder.rejection_policy(RejectionPolicy::Block).build()?;
/// for _ in 0..10_000 {
///     pool.execute(|| ())?; // Waits for room, so memory stays flat.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum RejectionPolicy {
    /// Returns the task in a [`Rejected`].
    #[default]
    #[doc(alias = "AbortPolicy")]
    Abort,
    /// Runs the task on the submitter's thread, without hooks, which slows the submitter down.
    #[doc(alias = "CallerRunsPolicy")]
    CallerRuns,
    /// Drops the task.
    #[doc(alias = "DiscardPolicy")]
    Discard,
    /// Drops the task that would be taken next, and tries again. If nothing is queued, it aborts.
    #[doc(alias = "DiscardOldestPolicy")]
    DiscardOldest,
    /// Waits for room, or until the submitting task is interrupted. One of the pool's own workers
    /// runs the task instead, since it might be waiting for itself.
    Block,
    /// Like `Block`, but aborts after this long.
    BlockFor(Duration),
    /// Asks your handler. [`RejectionPolicy::custom`] makes one from a closure.
    Custom(Arc<dyn RejectedExecutionHandler>),
}

impl RejectionPolicy {
    /// A policy that calls `handler`: see [`RejectedExecutionHandler`].
    pub fn custom(
        handler: impl Fn(Task, &PoolHandle) -> Result<(), Rejected> + Send + Sync + 'static,
    ) -> Self {
        Self::Custom(Arc::new(handler))
    }
}

impl fmt::Debug for RejectionPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Abort => f.write_str("Abort"),
            Self::CallerRuns => f.write_str("CallerRuns"),
            Self::Discard => f.write_str("Discard"),
            Self::DiscardOldest => f.write_str("DiscardOldest"),
            Self::Block => f.write_str("Block"),
            Self::BlockFor(timeout) => write!(f, "BlockFor({timeout:?})"),
            Self::Custom(_) => f.write_str("Custom(..)"),
        }
    }
}

/// Your own answer to a full pool. Closures implement it.
///
/// ```
/// use executor_pool::{RejectionPolicy, ThreadPoolExecutor, prelude::*};
///
/// let spare = ThreadPoolExecutor::builder().name("spare").build()?;
/// let overflow = spare.handle();
/// let policy = RejectionPolicy::custom(move |task, _full| overflow.execute_task(task));
/// let pool = ThreadPoolExecutor::builder().rejection_policy(policy).build()?;
/// # Ok::<(), executor_pool::ConfigError>(())
/// ```
pub trait RejectedExecutionHandler: Send + Sync {
    /// Deals with `task`, for which `pool` has no room. The answer is the submitter's.
    ///
    /// It runs on the submitter's thread with no lock held, and a panic in it unwinds there. To
    /// offer the task again use `try_execute_task`, which does not call the handler.
    #[doc(alias = "rejectedExecution")]
    fn rejected(&self, task: Task, pool: &PoolHandle) -> Result<(), Rejected>;
}

impl<F> RejectedExecutionHandler for F
where
    F: Fn(Task, &PoolHandle) -> Result<(), Rejected> + Send + Sync,
{
    fn rejected(&self, task: Task, pool: &PoolHandle) -> Result<(), Rejected> {
        self(task, pool)
    }
}
