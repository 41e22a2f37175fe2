//! A monitor that does nothing unasked, and pools that a test can hold still.

use executor_core::Task;
use executor_forkjoin::ForkJoinPool;
use executor_monitor::{
    AlarmKind, Builder, ManualClock, Monitor, MonitoredPool, Thresholds, prelude::*,
};
use executor_pool::{ThreadPerTaskExecutor, ThreadPoolExecutor};
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_testkit::{Gate, eventually};
use std::cell::{Cell, RefCell};
use std::time::Duration;

pub(crate) const SECOND: Duration = Duration::from_secs(1);
#[cfg(any(feature = "prometheus", feature = "file"))]
pub(crate) const HOSTILE: &str = "<script>\"\n";

pub(crate) struct Rig {
    pub(crate) monitor: Monitor,
    pub(crate) clock: ManualClock,
    owners: RefCell<Vec<Box<dyn ExecutorService>>>,
    notices_seen: Cell<usize>,
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(Thresholds::new())
    }

    pub(crate) fn with(thresholds: Thresholds) -> Self {
        Self::from(
            Monitor::builder()
                .alarms(thresholds)
                .interval(Duration::MAX),
        )
    }

    pub(crate) fn from(builder: Builder) -> Self {
        let clock = ManualClock::new();
        Self {
            monitor: builder.clock(clock.clone()).start().unwrap(),
            clock,
            owners: RefCell::default(),
            notices_seen: Cell::new(0),
        }
    }

    /// A registered thread pool.
    pub(crate) fn pool(&self, name: &str, threads: usize, capacity: usize) -> MonitoredPool {
        let pool = ThreadPoolExecutor::builder().threads(threads);
        let pool = pool.queue_capacity(capacity).build().unwrap();
        let registered = self.monitor.register(name, &pool).unwrap();
        self.owners.borrow_mut().push(Box::new(pool));
        registered
    }

    /// One of each kind, named for it, with one thread.
    pub(crate) fn every_kind(&self) -> [MonitoredPool; 5] {
        let scheduler = ScheduledThreadPoolExecutor::builder().threads(1);
        let scheduler = scheduler.clock(self.clock.clone()).build().unwrap();
        let fork_join = ForkJoinPool::builder().parallelism(1).build().unwrap();
        let per_task = ThreadPerTaskExecutor::builder()
            .max_threads(9)
            .build()
            .unwrap();
        let service = ThreadPoolExecutor::builder().threads(1).build().unwrap();
        let pools = [
            self.pool("thread_pool", 1, 10),
            self.monitor.register("scheduler", &scheduler).unwrap(),
            self.monitor.register("fork_join", &fork_join).unwrap(),
            self.monitor.register("thread_per_task", &per_task).unwrap(),
            self.monitor.register_service("service", service).unwrap(),
        ];
        let owners: [Box<dyn ExecutorService>; 3] =
            [Box::new(scheduler), Box::new(fork_join), Box::new(per_task)];
        self.owners.borrow_mut().extend(owners);
        pools
    }

    /// Lets time pass and checks. Returns the new notices, with `true` for firing.
    pub(crate) fn check_after(&self, time: Duration) -> Vec<(AlarmKind, bool)> {
        self.clock.advance(time);
        self.monitor.check();
        let notices = self.monitor.recent_alarms();
        let seen = self.notices_seen.replace(notices.len());
        let new = notices.iter().rev().skip(seen);
        new.map(|alarm| (alarm.kind, !alarm.is_recovery)).collect()
    }
}

/// A task that occupies a thread until this is dropped.
pub(crate) struct Held(Gate);

pub(crate) fn hold(pool: &impl Executor, name: &'static str) -> Held {
    let gate = Gate::new();
    pool.execute_task(Task::new(gate.task()).with_name(name))
        .unwrap();
    gate.await_arrivals(1);
    Held(gate)
}

impl Drop for Held {
    fn drop(&mut self) {
        self.0.open();
    }
}

pub(crate) fn queue(pool: &impl Executor, tasks: usize) {
    (0..tasks).for_each(|_| pool.execute(|| ()).unwrap());
}

#[track_caller]
pub(crate) fn await_rest(pool: &MonitoredPool) {
    eventually("the pool is at rest", || {
        let stats = pool.stats();
        stats.completed == stats.submitted && stats.active == 0
    });
}
