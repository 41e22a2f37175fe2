//! Pools in known conditions, and waits that fail instead of hanging.

use executor_pool::queue::{
    ArrayBlockingQueue, LinkedBlockingDeque, LinkedBlockingQueue, PriorityBlockingQueue,
    SynchronousQueue, by_priority,
};
use executor_pool::{
    Builder, FutureTask, ManualClock, PoolHandle, RejectReason, Rejected, Task, TaskError,
    TaskHandle, ThreadPoolExecutor, WorkerThread,
};
use executor_testkit::{eventually, watchdog};
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

pub(crate) use executor_pool::prelude::*;
pub(crate) use executor_testkit::{Background, Counter, Gate, Log, OnDrop, PATIENCE};

/// The timeout of a wait that is meant to time out.
pub(crate) const BRIEFLY: Duration = Duration::from_millis(5);
pub(crate) const MINUTE: Duration = Duration::from_secs(60);

/// The queues that a pool can be given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Array,
    Linked,
    Deque,
    Priority,
    Synchronous,
}

impl Kind {
    pub(crate) const STORING: [Self; 4] = [Self::Array, Self::Linked, Self::Deque, Self::Priority];

    /// A builder with this queue. The synchronous one ignores `capacity`.
    pub(crate) fn builder(self, capacity: usize) -> Builder {
        match self {
            Self::Array => builder().queue(ArrayBlockingQueue::new(capacity)),
            Self::Linked => builder().queue(LinkedBlockingQueue::bounded(capacity)),
            Self::Deque => builder().queue(LinkedBlockingDeque::bounded(capacity)),
            Self::Priority => {
                builder().queue(PriorityBlockingQueue::bounded(capacity, by_priority))
            }
            Self::Synchronous => builder().queue(SynchronousQueue::new()),
        }
    }
}

/// Runs `test` under a watchdog for each queue that holds tasks.
pub(crate) fn on_storing_queues(test: fn(Kind)) {
    for kind in Kind::STORING {
        try_on(kind, test);
    }
}

/// The same, and for the synchronous queue.
pub(crate) fn on_every_queue(test: fn(Kind)) {
    on_storing_queues(test);
    try_on(Kind::Synchronous, test);
}

fn try_on(kind: Kind, test: fn(Kind)) {
    println!("on {kind:?}");
    watchdog(move || test(kind));
}

pub(crate) fn builder() -> Builder {
    ThreadPoolExecutor::builder()
}

pub(crate) fn fixed(threads: usize) -> ThreadPoolExecutor {
    builder().threads(threads).build().unwrap()
}

/// Keeps `workers` workers busy until the gate is opened.
#[track_caller]
pub(crate) fn occupy(pool: &impl Executor, workers: usize) -> Gate {
    let gate = Gate::new();
    for _ in 0..workers {
        pool.execute(gate.task()).unwrap();
    }
    gate.await_arrivals(workers);
    gate
}

/// A pool whose one worker is held at the gate.
#[track_caller]
pub(crate) fn busy(builder: Builder) -> (ThreadPoolExecutor, Gate) {
    let pool = builder.threads(1).build().unwrap();
    let gate = occupy(&pool, 1);
    (pool, gate)
}

/// The same, with a full queue.
#[track_caller]
pub(crate) fn saturated(builder: Builder) -> (ThreadPoolExecutor, Gate) {
    let (pool, gate) = busy(builder);
    for _ in 0..pool.queue_capacity() {
        pool.execute(|| ()).unwrap();
    }
    (pool, gate)
}

/// Submits a task that does nothing and has a name.
#[track_caller]
pub(crate) fn submit_named(pool: &impl Executor, name: &'static str) -> TaskHandle<()> {
    let (task, handle) = FutureTask::new(|| ()).split();
    pool.execute_task(task.with_name(name)).unwrap();
    handle
}

pub(crate) fn names(tasks: &[Task]) -> Vec<&str> {
    tasks.iter().filter_map(Task::name).collect()
}

#[track_caller]
pub(crate) fn outcome<T>(handle: TaskHandle<T>) -> Result<T, TaskError> {
    handle.wait_timeout(PATIENCE).expect("the task never ends");
    handle.join()
}

#[track_caller]
pub(crate) fn value<T>(handle: TaskHandle<T>) -> T {
    outcome(handle).unwrap()
}

/// Calls `body` on one of the pool's workers.
#[track_caller]
pub(crate) fn on_worker<T: Send + 'static>(
    pool: &ThreadPoolExecutor,
    body: impl FnOnce(&PoolHandle) -> T + Send + 'static,
) -> T {
    let handle = pool.handle();
    value(pool.submit(move || body(&handle)).unwrap())
}

#[track_caller]
pub(crate) fn assert_cancelled<T: Debug>(handle: TaskHandle<T>) {
    assert!(handle.is_cancelled(), "{handle:?}");
    assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
}

#[track_caller]
pub(crate) fn reason<T: Debug>(answer: Result<T, Rejected>) -> RejectReason {
    answer.unwrap_err().reason()
}

#[track_caller]
pub(crate) fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}

#[track_caller]
pub(crate) fn finish(pool: &impl ExecutorService) {
    pool.shutdown();
    assert_eq!(pool.await_termination(PATIENCE), Ok(()));
}

#[track_caller]
pub(crate) fn quiesce(pool: &ThreadPoolExecutor) {
    assert_eq!(pool.await_quiescence(PATIENCE), Ok(()));
}

/// Waits until every worker is asleep on `clock`, and returns how many there are.
#[track_caller]
pub(crate) fn idle_workers(pool: &ThreadPoolExecutor, clock: &ManualClock) -> usize {
    let mut workers = 0;
    eventually("every worker sleeps", || {
        workers = pool.pool_size();
        clock.sleepers() == workers && pool.pool_size() == workers
    });
    workers
}

/// What a thread factory does when all is well.
pub(crate) fn start(worker: WorkerThread) -> io::Result<thread::JoinHandle<()>> {
    thread::Builder::new().spawn(|| worker.run())
}

/// For hooks and factories that need the pool which they are given to.
pub(crate) type LateHandle = Arc<OnceLock<PoolHandle>>;
