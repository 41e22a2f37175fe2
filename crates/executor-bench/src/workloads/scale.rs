//! Our executors against themselves: cost at ten times the count, and memory after a burst.

use super::{execute, submit, timers};
use crate::contenders::ours::{DefaultPool, UnboundedPool};
use crate::harness::shape::workers;
use crate::harness::{Metrics, Suite, alloc, stats, tally};
use executor_completable::CompletableFuture;
use executor_forkjoin::{ForkJoinPool, fork};
use executor_pool::ThreadPoolExecutor;
use executor_scheduled::ScheduledThreadPoolExecutor;
use executor_scheduled::prelude::*;
use std::sync::RwLock;
use std::time::Duration;

const FEW: u64 = 100_000;
const MANY: u64 = 10 * FEW;
const HOUR: Duration = Duration::from_secs(3600);

pub fn suite() -> Suite {
    vec![
        ("scale-execute", || {
            growth(|tasks| execute::per_task::<UnboundedPool, 0, 0>(workers(), 1, 10 * tasks))
        }),
        ("scale-submit-get", || {
            growth(submit::per_result::<DefaultPool>)
        }),
        ("scale-forks", || growth(per_fork)),
        ("scale-stages", || growth(per_stage)),
        ("scale-timers", || {
            growth(timers::per_cancelled::<ScheduledThreadPoolExecutor>)
        }),
        ("burst-tasks", burst_of_tasks),
        ("burst-timers", burst_of_timers),
        ("burst-virtual-threads", burst_of_virtual_threads),
    ]
}

fn growth(nanos_each: impl Fn(u64) -> f64) -> Metrics {
    let few = nanos_each(FEW);
    vec![("x-at-10x", nanos_each(MANY) / few)]
}

/// Forks them all, then joins them from the newest back.
fn per_fork(forks: u64) -> f64 {
    let pool = fork_join_pool();
    let sum = || {
        let handles: Vec<_> = (1..=forks).map(|i| fork(move || i)).collect();
        let results = handles.into_iter().rev().map(|it| it.join().unwrap());
        results.sum::<u64>()
    };
    stats::per_op(forks, || {
        assert_eq!(pool.invoke(sum).unwrap(), tally::triangle(forks));
    })
}

fn per_stage(stages: u64) -> f64 {
    stats::per_op(stages, || {
        let (completer, source) = CompletableFuture::pending();
        let last = (0..stages).fold(source, |stage, _| stage.then_apply(|x| x + 1));
        completer.complete(0);
        assert_eq!(last.join().unwrap(), stages);
    })
}

/// `burst` returns the live bytes at its peak, once its work is over.
fn kept(burst: impl FnOnce() -> f64) -> Metrics {
    alloc::Meter::start();
    let peak = burst();
    // Workers give memory back on their way to sleep.
    std::thread::sleep(Duration::from_millis(50));
    vec![("kept-%", 100.0 * alloc::live_bytes() / peak)]
}

fn burst_of_tasks() -> Metrics {
    static GATE: RwLock<()> = RwLock::new(());
    let pool = ThreadPoolExecutor::builder().threads(workers());
    let pool = pool.queue_capacity(usize::MAX).build().unwrap();
    kept(|| {
        let closed = GATE.write().unwrap();
        (0..MANY).for_each(|_| drop(pool.submit(|| drop(GATE.read())).unwrap()));
        let peak = alloc::live_bytes();
        drop(closed);
        pool.await_quiescence(HOUR).unwrap();
        peak
    })
}

fn burst_of_timers() -> Metrics {
    let scheduler = ScheduledThreadPoolExecutor::builder().build().unwrap();
    kept(|| {
        let timers: Vec<_> = (0..MANY).map(|_| scheduler.sleep(HOUR)).collect();
        let peak = alloc::live_bytes();
        drop(timers);
        peak
    })
}

fn burst_of_virtual_threads() -> Metrics {
    let pool = fork_join_pool();
    kept(|| {
        let spawn = |_| pool.spawn(suspended_for_good()).unwrap();
        let threads: Vec<_> = (0..MANY).map(spawn).collect();
        let peak = alloc::live_bytes();
        threads.into_iter().for_each(|it| assert!(it.cancel()));
        pool.await_quiescence(HOUR).unwrap();
        peak
    })
}

/// Keeps its own waker, since a virtual thread that nobody can wake is cancelled.
fn suspended_for_good() -> impl Future<Output = ()> {
    let mut kept = None;
    std::future::poll_fn(move |cx| {
        kept.replace(cx.waker().clone());
        std::task::Poll::Pending
    })
}

fn fork_join_pool() -> ForkJoinPool {
    crate::contenders::traits::ForkJoin::new(workers())
}
