//! Tasks that vanish, and handles that wait for them for ever.

use crate::support::*;
use executor_pool::{ManualClock, RejectReason, RejectionPolicy, Task, TaskError};
use executor_testkit::{Probe, eventually};
use std::sync::Barrier;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::Duration;
use std::{sync::Arc, thread};

#[test]
fn a_discarded_task_is_cancelled() {
    on_every_queue(|kind| {
        let (pool, gate) = saturated(kind.builder(1).rejection_policy(RejectionPolicy::Discard));
        assert_cancelled(pool.submit(|| ()).unwrap());
        gate.open();
    });
}

#[test]
fn every_kind_of_waiter_wakes_however_a_queued_task_is_dropped() {
    on_storing_queues(|kind| {
        let ways: [fn(&executor_pool::ThreadPoolExecutor); 3] = [
            |pool| (0..4).for_each(|_| pool.execute(|| ()).unwrap()),
            |pool| drop(pool.remove_if(|_| true)),
            |pool| drop(pool.shutdown_now()),
        ];
        for drop_the_queued in ways {
            let evicting = kind
                .builder(4)
                .rejection_policy(RejectionPolicy::DiscardOldest);
            let (pool, gate) = busy(evicting);
            let [joined, waited, mut awaited, called] =
                [(); 4].map(|()| pool.submit(|| ()).unwrap());
            let joiner = Background::blocked(|| joined.join());
            let waiter = Background::blocked(move || waited.wait().map(|()| waited));
            let probe = Probe::new();
            assert!(probe.poll(&mut awaited).is_pending());
            let callbacks = Log::new();
            let log = callbacks.clone();
            called.on_complete(move |result| log.push(matches!(result, Err(TaskError::Cancelled))));

            drop_the_queued(&pool);

            assert!(matches!(joiner.join(), Err(TaskError::Cancelled)));
            assert_cancelled(waiter.join().unwrap());
            assert_eq!(probe.wakes().get(), 1);
            assert_cancelled(awaited);
            assert_eq!(callbacks.entries(), [true]);
            gate.open();
        }
    });
}

#[test]
fn a_task_that_is_handed_back_can_still_complete_its_handle() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(2));
        let handles = [submit_named(&pool, "removed"), submit_named(&pool, "left")];
        let mut tasks = pool.remove_if(|task| task.name() == Some("removed"));
        tasks.extend(pool.shutdown_now());
        assert_eq!(names(&tasks), ["removed", "left"]);
        for (task, handle) in tasks.into_iter().zip(handles) {
            assert!(!handle.is_done());
            task.run();
            value(handle);
        }
        gate.open();
    });
}

const SUBMITTERS: usize = 8;
const TASKS_EACH: usize = 2;

/// Every task that comes back is run here, so each must have run exactly once in the end.
fn race_a_shutdown(kind: Kind, round: usize) {
    let blocking = kind.builder(2).rejection_policy(RejectionPolicy::Block);
    let pool = blocking
        .core_threads(round % 3)
        .max_threads(2)
        .build()
        .unwrap();
    let runs = Arc::new([const { AtomicU8::new(0) }; SUBMITTERS * TASKS_EACH]);
    let start = Barrier::new(SUBMITTERS + 1);
    let (answered, refused) = (Counter::new(), Counter::new());
    let submit = |index: usize| {
        let runs = Arc::clone(&runs);
        if let Err(rejected) = pool.execute(move || _ = runs[index].fetch_add(1, Relaxed)) {
            assert_eq!(rejected.reason(), RejectReason::Shutdown);
            refused.increment();
            rejected.into_task().run();
        }
        answered.increment();
    };
    let returned = thread::scope(|scope| {
        for submitter in 0..SUBMITTERS {
            let (start, submit) = (&start, &submit);
            scope.spawn(move || {
                start.wait();
                (0..TASKS_EACH).for_each(|n| submit(submitter * TASKS_EACH + n));
            });
        }
        start.wait();
        // The shutdown comes at a different depth in each round.
        answered.await_at_least(round % runs.len());
        let unstarted = (round % 5 == 0).then(|| pool.shutdown_now());
        pool.shutdown();
        unstarted.into_iter().flatten().map(Task::run).count()
    });
    finish(&pool);

    assert!(runs.iter().all(|runs| runs.load(Relaxed) == 1), "{runs:?}");
    let stats = pool.stats();
    assert_eq!(stats.rejected as usize, refused.get());
    assert_eq!(stats.submitted as usize, runs.len() - refused.get());
    assert_eq!(stats.completed, stats.submitted - returned as u64);
}

#[test]
fn each_task_ends_exactly_one_way_when_submitters_race_a_shutdown() {
    for kind in Kind::STORING.into_iter().chain([Kind::Synchronous]) {
        for round in 0..400 {
            executor_testkit::watchdog(move || race_a_shutdown(kind, round));
        }
    }
}

#[test]
fn blocked_submitters_wake_with_an_error_at_either_shutdown() {
    on_every_queue(|kind| {
        for policy in [
            RejectionPolicy::Block,
            RejectionPolicy::BlockFor(60 * MINUTE),
        ] {
            for is_abrupt in [false, true] {
                let (pool, gate) = saturated(kind.builder(1).rejection_policy(policy.clone()));
                let submitters = [(); SUBMITTERS].map(|()| {
                    let pool = pool.handle();
                    Background::blocked(move || pool.execute(|| ()))
                });
                match is_abrupt {
                    true => drop(pool.shutdown_now()),
                    false => pool.shutdown(),
                }
                for submitter in submitters {
                    assert_eq!(reason(submitter.join()), RejectReason::Shutdown);
                }
                gate.open();
            }
        }
    });
}

#[test]
fn a_task_submitted_as_the_last_worker_expires_runs() {
    on_every_queue(|kind| {
        let (clock, keep_alive) = (ManualClock::new(), Duration::from_millis(1));
        let pool = (kind.builder(1).core_threads(0).max_threads(1))
            .keep_alive(keep_alive)
            .rejection_policy(RejectionPolicy::Block)
            .clock(clock.clone())
            .build()
            .unwrap();
        for round in 0..200 {
            value(pool.submit(|| ()).unwrap());
            eventually("the task is counted", || {
                pool.completed_task_count() > round
            });
            clock.advance(keep_alive);
            (0..round * 20).for_each(|_| std::hint::spin_loop());
        }
    });
}

#[test]
fn no_task_is_stranded_by_workers_that_expire_at_once() {
    on_every_queue(|kind| {
        let pool = (kind.builder(1).core_threads(0).max_threads(1))
            .keep_alive(Duration::ZERO)
            .rejection_policy(RejectionPolicy::Block)
            .build()
            .unwrap();
        for round in 0..150 {
            assert_eq!(value(pool.submit(move || round).unwrap()), round);
        }
    });
}

#[test]
fn discard_oldest_refuses_when_nothing_can_be_evicted() {
    let evicting = (Kind::Synchronous.builder(0)).rejection_policy(RejectionPolicy::DiscardOldest);
    let (pool, gate) = busy(evicting);
    assert_eq!(reason(pool.submit(|| ())), RejectReason::Saturated);
    assert_eq!(pool.stats().rejected, 1);
    gate.open();
}
