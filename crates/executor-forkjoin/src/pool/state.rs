//! The pool's fields.

use super::registry::Registry;
use super::workers::WorkerList;
use crate::permits::Permits;
use crate::queue::SubmissionQueue;
use crate::slots::Slots;
use executor_core::kit::Lifecycle;
use executor_core::runtime::{
    CancelListener, CancelRegistration, Latch, Subscribers, Waiters, WakeOrder, log_event,
};
use executor_core::sync::{Arc, AtomicBool, AtomicU64, CachePadded, Mutex};
use executor_core::{Clock, WhenFull};
use std::sync::Weak;
use std::time::Duration;

/// What is fixed when the pool is built.
pub(crate) struct Config {
    pub(crate) async_mode: bool,
    pub(crate) when_full: WhenFull,
    pub(crate) max_spare_threads: usize,
    pub(crate) keep_alive: Duration,
    pub(crate) is_common: bool,
    pub(crate) clock: Clock,
    /// The loop of one of the pool's own threads. It is passed in because workers are a layer above.
    pub(crate) run_worker: fn(&Arc<Pool>),
    /// Runs the queued tasks on the calling thread, when no thread could be started for them.
    pub(crate) run_stranded: fn(&Arc<Pool>),
}

pub(crate) struct Pool {
    pub(crate) config: Config,
    pub(crate) lifecycle: Lifecycle,
    /// Present if the threads are fixed.
    pub(crate) slots: Option<Box<Slots>>,
    pub(crate) permits: CachePadded<Permits>,
    /// The workers that have no permit: searching or asleep.
    pub(crate) idle: CachePadded<Waiters>,
    pub(crate) submissions: SubmissionQueue,
    pub(crate) workers: CachePadded<WorkerList>,
    pub(crate) virtual_threads: CachePadded<Registry>,
    pub(crate) counts: CachePadded<Counts>,
    /// For each worker index that has been given out, whether a running thread has it.
    pub(crate) indices: Mutex<Vec<bool>>,
    /// Whether the latest attempt to start a thread failed. Nobody then counts on a spare.
    pub(crate) start_failed: AtomicBool,
    /// Joiners that count on a spare. They are woken when there may be none.
    pub(crate) covered_joiners: Subscribers,
    /// Joiners without a spare. They are told of each virtual thread that is queued again.
    pub(crate) uncovered_joiners: Subscribers,
    /// The pool is shut down and has no work left, so the workers may go.
    pub(crate) drained: Latch,
    pub(super) this: Weak<Self>,
    _cancels: Arc<CancelRegistration>,
}

/// What neither the submission queue nor the workers count.
#[derive(Default)]
pub(crate) struct Counts {
    /// Polls of virtual threads, other than the first.
    pub(crate) resumed: AtomicU64,
    /// Forks into a scope by threads that are not the pool's.
    pub(crate) external_forks: AtomicU64,
    /// Scopes that such threads have opened on fixed threads. Each is admitted and removed like a
    /// task, which keeps the pool from terminating in between.
    pub(crate) external_scopes: AtomicU64,
    /// Tasks that a cancel or `shutdown_now` took out.
    pub(crate) removed: AtomicU64,
}

impl Pool {
    pub(crate) fn new(
        config: Config,
        lifecycle: Lifecycle,
        parallelism: usize,
        capacity: usize,
        slots: Option<Slots>,
    ) -> Arc<Self> {
        // `common_pool` reports its own, once it holds no lock.
        if !config.is_common || slots.is_some() {
            let pool = lifecycle.name();
            log_event!(debug, pool, parallelism, capacity, "pool created");
        }
        Arc::new_cyclic(|this: &Weak<Self>| Self {
            _cancels: CancelRegistration::new(
                lifecycle.context().id(),
                this.clone() as Weak<dyn CancelListener>,
            ),
            this: this.clone(),
            config,
            lifecycle,
            slots: slots.map(Box::new),
            permits: Permits::new(parallelism).into(),
            idle: Waiters::new(WakeOrder::NewestFirst).into(),
            submissions: SubmissionQueue::new(capacity),
            workers: CachePadded::default(),
            virtual_threads: CachePadded::default(),
            counts: CachePadded::default(),
            indices: Mutex::default(),
            start_failed: AtomicBool::new(false),
            covered_joiners: Subscribers::default(),
            uncovered_joiners: Subscribers::default(),
            drained: Latch::new(),
        })
    }

    #[inline]
    pub(crate) fn id(&self) -> u32 {
        self.lifecycle.context().id()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn slots(&self) -> &Slots {
        (self.slots.as_ref()).expect("the pool must be built with `fixed_threads(true)`")
    }

    /// Whether `shutdown_now` has emptied the queues, and interrupted the running tasks.
    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.lifecycle.stop_latch().is_set()
    }
}
