//! Pools with hooks, with priorities and without a queue: ours, and what the peers' users write.

use super::ours::BlockingPool;
use super::traits::{Pool, Prioritized};
use crate::harness::leak;
use executor_pool::prelude::*;
use executor_pool::queue::{PriorityBlockingQueue, SynchronousQueue, by_priority};
use executor_pool::{Builder, Hooks, RunOutcome, Task, TaskInfo, ThreadPoolExecutor};
use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::sync::{Condvar, Mutex};
use std::thread;
use std::time::Duration;

thread_local!(static IS_IN_TASK: Cell<bool> = const { Cell::new(false) });

/// Both hooks, for every contender.
fn enter_task(is_in_task: bool) {
    assert_ne!(IS_IN_TASK.replace(is_in_task), is_in_task);
}

pub struct WithHooks;

impl Hooks for WithHooks {
    fn before_task(&self, _: &TaskInfo) {
        enter_task(true);
    }

    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        enter_task(false);
    }
}

impl super::ours::Variant for WithHooks {
    fn configure(builder: Builder) -> Builder {
        builder.hooks(Self)
    }
}

/// No Rust peer has hooks, so its users wrap each closure.
pub struct Wrapping<P>(P);

impl<P: Pool> Pool for Wrapping<P> {
    fn new(workers: usize) -> Self {
        Self(P::new(workers))
    }

    fn execute(&'static self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(|| {
            enter_task(true);
            task();
            enter_task(false);
        });
    }
}

/// The cached pool's settings: no core threads and no queue.
pub struct Cached;

impl super::ours::Variant for Cached {
    fn configure(builder: Builder) -> Builder {
        builder.core_threads(0).queue(SynchronousQueue::new())
    }
}

pub type CachedPool = BlockingPool<Cached>;

pub struct CachedRustyPool(rusty_pool::ThreadPool);

impl Pool for CachedRustyPool {
    fn new(workers: usize) -> Self {
        Self(rusty_pool::ThreadPool::new(
            0,
            workers,
            Duration::from_secs(60),
        ))
    }

    fn execute(&'static self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task);
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        Pool::submit(&self.0, task)
    }
}

impl Prioritized for ThreadPoolExecutor {
    fn new(workers: usize) -> Self {
        let queue = PriorityBlockingQueue::unbounded(by_priority);
        Self::builder()
            .threads(workers)
            .queue(queue)
            .build()
            .unwrap()
    }

    fn execute(&self, priority: i16, task: impl FnOnce() + Send + 'static) {
        (self.execute_task(Task::new(task).with_priority(priority))).unwrap();
    }
}

/// Boxed closures in std's heap, behind std's mutex. Equal priorities keep their order.
pub struct MutexHeap(&'static (Mutex<Backlog>, Condvar));

#[derive(Default)]
struct Backlog {
    heap: BinaryHeap<Job>,
    accepted: u64,
    sleepers: usize,
}

struct Job((i16, Reverse<u64>), Box<dyn FnOnce() + Send>);

impl Prioritized for MutexHeap {
    fn new(workers: usize) -> Self {
        let shared @ (backlog, has_jobs) = leak((Mutex::<Backlog>::default(), Condvar::new()));
        let next_job = move || {
            let mut backlog = backlog.lock().unwrap();
            backlog.sleepers += 1;
            backlog = (has_jobs.wait_while(backlog, |it| it.heap.is_empty())).unwrap();
            backlog.sleepers -= 1;
            backlog.heap.pop()
        };
        for _ in 0..workers {
            thread::spawn(move || std::iter::from_fn(next_job).for_each(|job| job.1()));
        }
        Self(shared)
    }

    fn execute(&self, priority: i16, task: impl FnOnce() + Send + 'static) {
        let ((backlog, has_jobs), task) = (self.0, Box::new(task));
        let mut backlog = backlog.lock().unwrap();
        backlog.accepted += 1;
        let rank = (priority, Reverse(backlog.accepted));
        backlog.heap.push(Job(rank, task));
        let has_sleepers = backlog.sleepers > 0;
        drop(backlog);
        if has_sleepers {
            has_jobs.notify_one();
        }
    }
}

impl Ord for Job {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Job {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Job {}
