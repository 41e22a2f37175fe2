//! Each executor that has a queue, with one worker and a manual clock.

use executor_factories::prelude::*;
use executor_factories::{
    ForkJoinPool, FutureTask, ManualClock, ScheduledThreadPoolExecutor, SerialExecutor,
    SharesBuilder, Shedding, Stats, TaskError, TaskHandle, ThreadPoolExecutor, queue,
};
use executor_testkit::{Gate, PATIENCE};
use std::time::Duration;

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Pool,
    PriorityPool,
    ForkJoin,
    Scheduler,
    Share,
    Serial,
}

type SetLimits = Box<dyn Fn(Duration, Option<Shedding>)>;

pub(crate) struct Rig {
    pub(crate) kind: Kind,
    pub(crate) clock: ManualClock,
    pub(crate) executor: Box<dyn Executor>,
    /// The executor that has the threads.
    pub(crate) owner: Box<dyn ExecutorService>,
    set_limits: SetLimits,
}

macro_rules! parts {
    ($builder:expr, $clock:expr) => {{
        let owner = $builder.clock($clock.clone()).build().unwrap();
        let handle = owner.handle();
        let set_limits: SetLimits = Box::new(move |timeout, shedding| {
            handle.set_queue_timeout(timeout);
            handle.set_shedding(shedding);
            assert_eq!(
                (handle.queue_timeout(), handle.shedding()),
                (timeout, shedding)
            );
        });
        let executor: Box<dyn Executor> = Box::new(owner.handle());
        (
            executor,
            Box::new(owner) as Box<dyn ExecutorService>,
            set_limits,
        )
    }};
}

impl Rig {
    pub(crate) fn each(capacity: usize) -> impl Iterator<Item = Self> {
        use Kind::*;
        let kinds = [Pool, PriorityPool, ForkJoin, Scheduler, Share, Serial];
        kinds.into_iter().map(move |kind| Self::new(kind, capacity))
    }

    pub(crate) fn new(kind: Kind, capacity: usize) -> Self {
        println!("on {kind:?}");
        let (clock, pool) = (ManualClock::new(), ThreadPoolExecutor::builder().threads(1));
        let (mut executor, owner, set_limits) = match kind {
            Kind::Pool => parts!(pool.queue_capacity(capacity), clock),
            Kind::PriorityPool => {
                parts!(
                    pool.queue(queue::PriorityBlockingQueue::bounded(
                        capacity,
                        queue::by_priority
                    )),
                    clock
                )
            }
            Kind::ForkJoin => {
                parts!(
                    ForkJoinPool::builder()
                        .parallelism(1)
                        .queue_capacity(capacity),
                    clock
                )
            }
            Kind::Scheduler => {
                let builder = ScheduledThreadPoolExecutor::builder().threads(1);
                parts!(builder.queue_capacity(capacity), clock)
            }
            Kind::Share | Kind::Serial => parts!(pool, clock),
        };
        if kind == Kind::Share {
            let shares = SharesBuilder::new()
                .queue_capacity(capacity)
                .build(executor);
            executor = Box::new(shares.unwrap().share("tenant"));
        } else if kind == Kind::Serial {
            executor = Box::new(SerialExecutor::bounded(executor, capacity));
        }
        Self {
            kind,
            clock,
            executor,
            owner,
            set_limits,
        }
    }

    pub(crate) fn set_limits(&self, timeout: Duration, shedding: Option<Shedding>) {
        (self.set_limits)(timeout, shedding);
    }

    /// Occupies the worker until the gate is opened.
    pub(crate) fn block(&self) -> Gate {
        let gate = Gate::new();
        self.executor.execute(gate.task()).unwrap();
        gate.await_arrivals(1);
        gate
    }

    pub(crate) fn submit_by<T: Send + 'static>(
        &self,
        deadline: impl Into<executor_factories::Deadline>,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> TaskHandle<T> {
        let (task, handle) = FutureTask::new(f).split();
        self.executor
            .execute_task(task.with_deadline(deadline))
            .unwrap();
        handle
    }

    /// The counts at the end.
    pub(crate) fn close(self) -> Stats {
        self.owner.shutdown();
        self.owner.await_termination(PATIENCE).unwrap();
        self.owner.stats()
    }
}

/// Joins, but fails instead of hanging.
#[track_caller]
pub(crate) fn result<T>(handle: TaskHandle<T>) -> Result<T, TaskError> {
    handle.wait_timeout(PATIENCE).unwrap();
    handle.join()
}

#[track_caller]
pub(crate) fn assert_expired<T>(handle: TaskHandle<T>) {
    let error = result(handle).err();
    assert!(matches!(error, Some(TaskError::Expired)), "{error:?}");
}
