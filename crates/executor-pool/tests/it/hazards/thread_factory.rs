//! Threads that cannot be started.

use crate::support::*;
use executor_pool::{Builder, RejectReason, RejectionPolicy, Task, ThreadPoolExecutor};
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{io, thread};

#[derive(Debug, Clone, Copy)]
enum Fault {
    Fails,
    Panics,
}

/// A pool whose factory has `fault` while the flag is set.
fn faulty(builder: Builder, fault: Fault) -> (ThreadPoolExecutor, Arc<AtomicBool>) {
    let is_broken = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_broken);
    let builder = builder.thread_factory(move |worker| match (flag.load(SeqCst), fault) {
        (false, _) => start(worker),
        (true, Fault::Fails) => Err(io::Error::other("out of threads")),
        (true, Fault::Panics) => panic!("out of threads"),
    });
    (builder.build().unwrap(), is_broken)
}

#[test]
fn without_a_worker_the_error_holds_the_task_and_the_cause() {
    on_every_queue(|kind| {
        for (fault, core) in [(Fault::Fails, 2), (Fault::Fails, 0), (Fault::Panics, 2)] {
            let (pool, is_broken) =
                faulty(kind.builder(4).core_threads(core).max_threads(2), fault);
            is_broken.store(true, SeqCst);
            let runs = Counter::new();

            let rejected = pool.execute(runs.task()).unwrap_err();
            assert_eq!(rejected.reason(), RejectReason::SpawnFailed);
            assert_mentions(rejected.source().unwrap(), &["out of threads"]);
            assert!(!pool.prestart_core_thread());
            let stats = pool.stats();
            assert_eq!((stats.pool_size, stats.largest_pool_size), (0, 0));
            assert_eq!((stats.submitted, stats.queued, stats.rejected), (0, 0, 1));

            is_broken.store(false, SeqCst);
            pool.execute_task(rejected.into_task()).unwrap();
            finish(&pool);
            assert_eq!((runs.get(), pool.completed_task_count()), (1, 1));
        }
    });
}

#[test]
fn no_policy_hides_a_failure_to_start_the_first_worker() {
    use RejectionPolicy::{Block, CallerRuns, Discard, DiscardOldest};
    for policy in [Block, CallerRuns, Discard, DiscardOldest] {
        let (pool, is_broken) = faulty(builder().rejection_policy(policy), Fault::Fails);
        is_broken.store(true, SeqCst);
        let answer = executor_testkit::watchdog(move || pool.execute(|| ()));
        assert_eq!(reason(answer), RejectReason::SpawnFailed);
    }
}

#[test]
fn with_a_live_worker_the_task_is_queued_and_the_pool_grows_later() {
    on_storing_queues(|kind| {
        for fault in [Fault::Fails, Fault::Panics] {
            let (pool, is_broken) = faulty(kind.builder(1).core_threads(2).max_threads(3), fault);
            let gate = occupy(&pool, 1);
            is_broken.store(true, SeqCst);

            let queued = pool.submit(|| 7).unwrap();
            assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
            assert_eq!((pool.pool_size(), pool.task_count()), (1, 2));

            is_broken.store(false, SeqCst);
            value(pool.submit(|| ()).unwrap());
            assert_eq!((value(queued), pool.pool_size()), (7, 2));
            gate.open();
        }
    });
}

#[test]
fn a_blocked_submitter_waits_for_the_live_worker_when_no_thread_can_be_had() {
    on_every_queue(|kind| {
        let blocking = kind.builder(1).rejection_policy(RejectionPolicy::Block);
        let (pool, is_broken) = faulty(blocking.core_threads(1).max_threads(4), Fault::Fails);
        let gate = occupy(&pool, 1);
        is_broken.store(true, SeqCst);
        let handle = pool.handle();
        let submitter = Background::blocked(move || [1, 2].map(|n| handle.submit(move || n)));
        gate.open();
        assert_eq!(submitter.join().map(|it| value(it.unwrap())), [1, 2]);
    });
}

#[test]
fn submitters_that_race_a_flaky_factory_lose_no_task() {
    on_every_queue(|kind| {
        let attempts = Counter::new();
        let pool = (kind.builder(4).core_threads(0).max_threads(2))
            .keep_alive(std::time::Duration::ZERO)
            .thread_factory(move |worker| {
                attempts.increment();
                match attempts.get() % 3 {
                    0 => start(worker),
                    _ => Err(io::Error::other("out of threads")),
                }
            });
        let (pool, runs) = (pool.build().unwrap(), Counter::new());
        let submit = || match pool.execute(runs.task()) {
            Ok(()) => thread::yield_now(),
            Err(rejected) => _ = rejected.into_task().run(),
        };
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..100).for_each(|_| submit()));
            }
        });
        runs.await_at_least(400);
        finish(&pool);
        assert_eq!((runs.get(), pool.pool_size()), (400, 0));
    });
}

#[test]
fn a_factory_that_drops_the_worker_has_failed() {
    let forgetful = builder().thread_factory(|_worker| thread::Builder::new().spawn(|| ()));
    let pool = forgetful.build().unwrap();
    let rejected = pool
        .execute_task(Task::new(|| ()).with_name("mine"))
        .unwrap_err();
    assert_eq!(rejected.reason(), RejectReason::SpawnFailed);
    assert_eq!(rejected.into_task().name(), Some("mine"));
    finish(&pool);
}

#[test]
fn a_thread_that_dies_before_it_serves_leaves_no_handle_hanging() {
    let gate = Gate::new();
    let doomed = Mutex::new(Some(gate.task()));
    let pool = builder().threads(1).thread_factory(move |worker| {
        let Some(pass) = doomed.lock().unwrap().take() else {
            return start(worker);
        };
        thread::Builder::new().spawn(move || {
            let _unserved = worker;
            pass();
            panic!("could not set the affinity");
        })
    });
    let pool = pool.build().unwrap();
    let handles = [(); 2].map(|()| pool.submit(|| ()).unwrap());
    gate.open();
    for handle in handles {
        assert_eq!(handle.wait_timeout(PATIENCE), Ok(()));
    }
    quiesce(&pool);
    assert_eq!(value(pool.submit(|| 7).unwrap()), 7);
    finish(&pool);
}
