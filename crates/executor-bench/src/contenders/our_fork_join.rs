//! Our fork-join pool, through its public API only.

use super::traits::{ForkJoin, Forks, Loops, Pool, Refusing, Sleepers};
use executor_forkjoin::{ForkJoinPool, WhenFull};
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_scheduled::prelude::*;
use std::ops::Range;
use std::time::Duration;

impl ForkJoin for ForkJoinPool {
    type Cx<'a> = ();

    fn new(threads: usize) -> Self {
        let builder = Self::builder().parallelism(threads);
        builder.when_full(WhenFull::Block).build().unwrap()
    }

    fn run<R: Send>(&self, root: impl FnOnce(&mut ()) -> R + Send) -> R {
        self.invoke(|| root(&mut ())).unwrap()
    }

    #[inline]
    fn join<A: Send, B: Send>(
        _: &mut (),
        a: impl FnOnce(&mut ()) -> A + Send,
        b: impl FnOnce(&mut ()) -> B + Send,
    ) -> (A, B) {
        executor_forkjoin::join(|| a(&mut ()), || b(&mut ()))
    }
}

impl Forks for ForkJoinPool {
    #[inline]
    fn fork(task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = executor_forkjoin::fork(task);
        move || handle.join().unwrap()
    }
}

impl Loops for ForkJoinPool {
    fn for_each(items: Range<usize>, body: impl Fn(usize) + Send + Sync) {
        executor_forkjoin::for_each(items, body);
    }
}

/// The pool as an executor of tasks from outside.
pub struct Submissions(ForkJoinPool);

impl Pool for Submissions {
    fn new(workers: usize) -> Self {
        Self(ForkJoin::new(workers))
    }

    fn execute(&self, task: impl FnOnce() + Send + 'static) {
        self.0.execute(task).unwrap();
    }

    fn submit(&'static self, task: impl FnOnce() -> u64 + Send + 'static) -> impl FnOnce() -> u64 {
        let handle = self.0.submit(task).unwrap();
        move || handle.join().unwrap()
    }
}

impl Refusing for Submissions {
    fn new(workers: usize) -> Self {
        let builder = ForkJoinPool::builder().parallelism(workers);
        Self(builder.queue_capacity(1).build().unwrap())
    }

    fn offer(&self, task: impl FnOnce() + Send + 'static) -> bool {
        self.0.execute(task).is_ok()
    }
}

/// Virtual threads, and a scheduler to wake them.
pub struct VirtualThreads {
    pool: ForkJoinPool,
    timer: ScheduledThreadPoolExecutor,
}

impl Sleepers for VirtualThreads {
    fn new(workers: usize) -> Self {
        let timer = ScheduledThreadPoolExecutor::builder().threads(1);
        Self {
            pool: ForkJoin::new(workers),
            timer: timer.build().unwrap(),
        }
    }

    fn sleep_then(&'static self, nap: Duration, then: impl FnOnce() + Send + 'static) {
        let sleeper = self.pool.spawn(async move {
            self.timer.sleep(nap).await.unwrap();
            then();
        });
        sleeper.unwrap();
    }
}
