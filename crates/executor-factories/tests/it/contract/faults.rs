//! The clauses that need a subscriber, a builder's setting or a method that the traits lack.

use super::for_those;
use executor_factories::queue::SynchronousQueue;
use executor_factories::{
    Factory, ForkJoinPool, Growth, ScheduledThreadPoolExecutor, ThreadPerTaskExecutor,
    ThreadPoolExecutor, WaitError, common_pool, prelude::*,
};
use executor_testkit::{Background, Gate, PATIENCE, Probe, in_own_process, watchdog};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{io, thread};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// Panics at every event.
struct Broken;

impl Subscriber for Broken {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn event(&self, _: &Event<'_>) {
        resume_unwind(Box::new("subscriber"));
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn a_subscriber_that_panics_costs_no_task_and_hangs_no_close() {
    in_own_process(|| {
        tracing::subscriber::set_global_default(Broken).unwrap();
        super::for_all(|rig| {
            assert_eq!(rig.insist(|| 7).join().unwrap(), 7);
            rig.close();
            assert!(rig.is_terminated() && rig.execute(|| ()).is_err());
        });

        let failing_once = || {
            let fails = AtomicBool::new(true);
            Factory::new().thread_factory(move |worker| match fails.swap(false, Relaxed) {
                true => Err(io::Error::other("no thread")),
                false => thread::Builder::new().spawn(|| worker.run()),
            })
        };
        let executors: [Box<dyn ExecutorService>; 5] = [
            Box::new(failing_once().fixed_thread_pool(1).unwrap()),
            Box::new(failing_once().scheduled_thread_pool(1).unwrap()),
            Box::new(failing_once().work_stealing_pool().unwrap()),
            Box::new(failing_once().thread_per_task_executor().unwrap()),
            Box::new(failing_once().virtual_thread_per_task_executor().unwrap()),
        ];
        for executor in executors {
            watchdog(move || {
                executor.execute(|| ()).unwrap_err();
                assert_eq!(executor.submit(|| 7).unwrap().join().unwrap(), 7);
            });
        }
    });
}

/// A scan for each join would take several billion steps, and so outlast the watchdog.
#[test]
fn joins_cost_the_same_whatever_else_is_queued() {
    let applies = |rig: &super::Rig| {
        rig.is_owner && rig.shape.has_queue && !rig.shape.is_bounded && !rig.shape.is_strict
    };
    for_those(applies, |rig| {
        let (gate, executor) = (rig.occupy_some(rig.shape.workers - 1), rig.handle.clone());
        let count = executor_testkit::MILLION / 25;
        let parent = rig.submit(move || {
            let strangers = || (0..count).for_each(|_| executor.execute(|| ()).unwrap());
            strangers();
            let children = Vec::from_iter((0..count).map(|n| executor.submit(move || n).unwrap()));
            strangers();
            children
                .into_iter()
                .map(|child| child.join().unwrap())
                .eq(0..count)
        });
        assert!(parent.unwrap().join().unwrap());
        gate.open();
    });
}

#[test]
fn idle_workers_are_room_however_short_the_queue() {
    const THREADS: usize = 6;
    let pool = || {
        ThreadPoolExecutor::builder()
            .threads(THREADS)
            .queue_capacity(1)
    };
    let scheduler = ScheduledThreadPoolExecutor::builder().threads(THREADS);
    let fork_join = ForkJoinPool::builder().parallelism(THREADS);
    let per_task = ThreadPerTaskExecutor::builder().max_threads(THREADS);
    let executors: [(&str, Box<dyn ExecutorService>); 7] = [
        ("fixed", Box::new(pool().build().unwrap())),
        ("growing", Box::new(pool().core_threads(1).build().unwrap())),
        (
            "threads first",
            Box::new(
                pool()
                    .core_threads(1)
                    .growth(Growth::ThreadsFirst)
                    .build()
                    .unwrap(),
            ),
        ),
        (
            "no queue",
            Box::new(pool().queue(SynchronousQueue::new()).build().unwrap()),
        ),
        (
            "scheduler",
            Box::new(scheduler.queue_capacity(1).build().unwrap()),
        ),
        (
            "fork-join",
            Box::new(fork_join.queue_capacity(1).build().unwrap()),
        ),
        ("per task", Box::new(per_task.build().unwrap())),
    ];
    for (name, executor) in executors {
        for round in 0..50 {
            let gate = Gate::new();
            let burst = [(); THREADS].map(|()| executor.try_submit(gate.task()));
            gate.open();
            for task in burst {
                let task = task.unwrap_or_else(|error| panic!("{name}, round {round}: {error}"));
                task.join().unwrap();
            }
        }
    }
}

#[test]
fn every_waiter_sees_quiescence_even_if_the_first_submits_again() {
    type Await = Arc<dyn Fn(Duration) -> Result<(), WaitError> + Send + Sync>;
    macro_rules! subject {
        ($builder:expr) => {{
            let executor = Arc::new($builder.build().unwrap());
            let handle = executor.handle();
            let wait: Await = Arc::new(move |timeout| handle.await_quiescence(timeout));
            (executor as Arc<dyn ExecutorService>, wait)
        }};
    }
    for (executor, await_quiescence) in [
        subject!(ThreadPoolExecutor::builder().threads(1)),
        subject!(ScheduledThreadPoolExecutor::builder().threads(1)),
        subject!(ForkJoinPool::builder().parallelism(1)),
    ] {
        let (first, second) = (Gate::new(), Gate::new());
        executor.execute(first.task()).unwrap();
        first.await_arrivals(1);
        let waiters = [(); 4].map(|()| {
            let (executor, wait, task) =
                (executor.clone(), await_quiescence.clone(), second.task());
            Background::blocked(move || wait(PATIENCE).map(|()| executor.execute(task).unwrap()))
        });
        first.open();
        assert_eq!(waiters.map(Background::join), [Ok(()); 4]);
        assert_eq!(await_quiescence(Duration::ZERO), Err(WaitError::TimedOut));
        second.open();
    }
}

#[test]
fn the_common_pool_is_never_terminated() {
    common_pool().shutdown();
    assert!(!common_pool().is_terminated());
    assert!(
        Probe::new()
            .poll(&mut common_pool().terminated())
            .is_pending()
    );
}

#[test]
fn a_virtual_thread_that_nobody_can_wake_does_not_hang_the_drop() {
    watchdog(|| {
        let executor = Factory::new()
            .bound(1)
            .virtual_thread_per_task_executor()
            .unwrap();
        for _ in 0..2 {
            drop(executor.spawn(std::future::pending::<()>()).unwrap());
        }
    });
}
