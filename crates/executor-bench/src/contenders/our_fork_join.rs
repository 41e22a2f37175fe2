//! Our fork-join pool, through its public API only.

use super::traits::{ForkJoin, Forks, Sleepers};
use executor_forkjoin::{ForkJoinPool, WhenFull};
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_scheduled::prelude::*;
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
