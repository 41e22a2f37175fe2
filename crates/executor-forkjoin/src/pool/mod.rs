//! The pool behind [`ForkJoinPool`](crate::ForkJoinPool) and its handles.
//!
//! A thread needs two things to compute: one of the [`seats`], which limit how many do so at once,
//! and a [`desk`], which holds its deques. Workers have both, and so does a caller of `invoke`.
//!
//! | JDK | File |
//! |---|---|
//! | `ctl`, `parallelism` | [`seats`] |
//! | `WorkQueue` | [`desk`], and [`crate::queue`] |
//! | `externalSubmit`, `invoke` | [`submit`] |
//! | `signalWork`, `createWorker` | [`signal`] |
//! | `runWorker`, `scan`, `awaitWork` | `worker::run` |
//! | `helpJoin`, `tryCompensate` | `worker::help`, and [`mod@crate::join`] |
//! | `tryTerminate` | [`terminate`] |
//! | `isQuiescent` and the counts | [`counts`] |
//!
//! # What the hot paths share
//!
//! | Path | Writes | Reads besides |
//! |---|---|---|
//! | A `join` that makes no offer | nothing | its own board's flag, which a steal writes |
//! | An offer, a `fork` | its own desk | the seats, which change at a steal or when a thread idles |
//! | A steal | the victim's desk, the seats | every desk that it passes |
//! | A submission from outside | the inbox's tail and admissions | the departures, the seats |

mod counts;
mod desk;
mod seats;
mod signal;
mod submit;
mod terminate;

pub(crate) use desk::{Desk, Drawers};
pub(crate) use seats::{MAX_THREADS, Mode, Seats, check_parallelism};

use crate::queue::Inbox;
use crate::virtual_thread::Registry;
use counts::Counts;
use desk::Desks;
use executor_core::runtime::{
    BacklogWatch, Control, ExecutorContext, Latch, PoolMetrics, Subscribers, Termination, Threads,
    Waiters, WakeOrder,
};
use executor_core::sync::{Arc, CachePadded};
use executor_core::{Clock, WhenFull};
use std::time::Duration;

/// What is fixed when the pool is built.
pub(crate) struct Parts {
    pub(crate) async_mode: bool,
    pub(crate) when_full: WhenFull,
    pub(crate) max_spare_threads: usize,
    pub(crate) keep_alive: Duration,
    pub(crate) is_common: bool,
    pub(crate) clock: Clock,
    pub(crate) backlog_watch: Option<BacklogWatch>,
    pub(crate) context: Arc<ExecutorContext>,
    pub(crate) threads: Arc<Threads>,
}

pub(crate) struct Pool {
    pub(crate) parts: Parts,
    pub(crate) control: Control,
    pub(crate) seats: CachePadded<Seats>,
    /// The workers that have no seat: searching or asleep.
    pub(crate) idle: CachePadded<Waiters>,
    pub(crate) inbox: Inbox,
    pub(crate) desks: CachePadded<Desks>,
    pub(crate) virtual_threads: CachePadded<Registry>,
    ledger: PoolMetrics,
    counts: CachePadded<Counts>,
    /// Those who are in `await_quiescence`.
    quiescence: Subscribers,
    /// Workers that are joining with no spare to cover for them. Each queued turn wakes them.
    pub(crate) uncovered_joiners: Subscribers,
    /// Interrupts every running task.
    pub(crate) stop: Latch,
    /// The pool is shut down and has no work left, so the workers may go.
    pub(crate) drained: Latch,
    termination: Termination,
}

impl Pool {
    pub(crate) fn new(parts: Parts, parallelism: usize, capacity: usize) -> Arc<Self> {
        let name = parts.context.name();
        tracing::debug!(pool = name, parallelism, capacity, "pool created");
        Arc::new(Self {
            parts,
            control: Control::default(),
            seats: Seats::new(parallelism).into(),
            idle: Waiters::new(WakeOrder::NewestFirst).into(),
            inbox: Inbox::new(capacity),
            desks: CachePadded::default(),
            virtual_threads: CachePadded::default(),
            ledger: PoolMetrics::default(),
            counts: CachePadded::default(),
            quiescence: Subscribers::default(),
            uncovered_joiners: Subscribers::default(),
            stop: Latch::new(),
            drained: Latch::new(),
            termination: Termination::default(),
        })
    }

    #[inline]
    pub(crate) fn id(&self) -> u32 {
        self.parts.context.id()
    }

    pub(crate) fn name(&self) -> &str {
        self.parts.context.name()
    }
}
