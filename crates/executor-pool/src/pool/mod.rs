//! The pool behind [`ThreadPoolExecutor`](crate::ThreadPoolExecutor) and its handles.
//!
//! | JDK | File |
//! |---|---|
//! | `execute` | [`execute`] |
//! | `reject` and the policies | [`reject`] |
//! | `addWorker` | [`add_worker`] |
//! | `runWorker`, `processWorkerExit` | [`run_worker`] |
//! | `getTask` | [`get_task`] |
//! | `shutdown`, `shutdownNow`, `tryTerminate` | [`terminate`] |
//! | `setCorePoolSize` and the other setters | [`tune`] |
//! | `remove`, `purge` and the counts | [`backlog`] |
//!
//! There is no main lock. The control word decides who is a worker, and the queue decides which
//! tasks are accepted: a shutdown closes it, so a task is either in before that or refused.

mod add_worker;
mod backlog;
mod execute;
mod foundation;
mod get_task;
mod reject;
mod run_worker;
mod settings;
mod submit_async;
mod terminate;
mod tune;

pub use add_worker::Prestart;
pub use foundation::Foundation;
pub(crate) use settings::Settings;
pub use submit_async::SubmitAsync;

use crate::Growth;
use crate::queue::BlockingQueue;
use executor_core::runtime::{
    BacklogWatch, Control, ExecutorContext, Latch, PoolMetrics, Subscribers, Termination, Threads,
};
use executor_core::sync::{Arc, AtomicU64, AtomicUsize, CachePadded, Mutex};
use executor_core::{Clock, Task};
use settings::SharedLimits;

/// What is fixed when the pool is built.
pub(crate) struct Parts {
    pub(crate) queue: Box<dyn BlockingQueue<Task>>,
    pub(crate) growth: Growth,
    pub(crate) strict_order: bool,
    pub(crate) propagate_span: bool,
    pub(crate) clock: Clock,
    pub(crate) backlog_watch: Option<BacklogWatch>,
    pub(crate) context: Arc<ExecutorContext>,
    pub(crate) threads: Arc<Threads>,
}

/// Apart from the queue and the padded fields, nothing here is written while tasks flow.
pub(crate) struct Pool {
    pub(crate) parts: Parts,
    pub(crate) control: Control,
    /// A copy of the sizes in `settings` that can be read for every task.
    limits: SharedLimits,
    settings: CachePadded<Mutex<Settings>>,
    /// Counts changes of the settings, so that an idle worker can tell that it has missed one.
    tunings: AtomicU64,
    /// Every worker, to be woken when the settings change.
    workers: Subscribers,
    ledger: PoolMetrics,
    counts: CachePadded<Counts>,
    /// Those who are in `await_quiescence`.
    quiescence: Subscribers,
    /// Interrupts every running task.
    stop: Latch,
    termination: Termination,
}

/// What neither the queue nor the workers' tallies count.
#[derive(Default)]
struct Counts {
    /// Tasks that went to a worker without passing through the queue.
    handed: AtomicU64,
    /// Tasks that left the queue without going to a worker.
    withdrawn: AtomicU64,
    rejected: AtomicU64,
    /// Tasks that are queued or running, kept only for `ThreadsFirst`. It is signed, since a task
    /// can finish before it is counted.
    unfinished: AtomicU64,
    largest_size: AtomicUsize,
}

impl Pool {
    pub(crate) fn new(parts: Parts, settings: Settings) -> Arc<Self> {
        let pool = Self {
            parts,
            control: Control::default(),
            limits: SharedLimits::new(&settings),
            settings: Mutex::new(settings).into(),
            tunings: AtomicU64::new(0),
            workers: Subscribers::default(),
            ledger: PoolMetrics::default(),
            counts: CachePadded::default(),
            quiescence: Subscribers::default(),
            stop: Latch::new(),
            termination: Termination::default(),
        };
        let Settings { core, max, .. } = pool.settings();
        let capacity = pool.queue().capacity();
        tracing::debug!(pool = pool.name(), core, max, capacity, "pool created");
        pool.warn_if_max_is_unreachable();
        Arc::new(pool)
    }

    #[inline]
    pub(crate) fn queue(&self) -> &dyn BlockingQueue<Task> {
        &*self.parts.queue
    }

    pub(crate) fn name(&self) -> &str {
        self.parts.context.name()
    }

    pub(crate) fn settings(&self) -> Settings {
        self.settings.lock().clone()
    }
}
