//! A worker that is idle, or has delivered its result, is room.

use crate::support::*;
use crate::wrappers::{Refusing, Wrapper};
use executor_pool::queue::{ArrayBlockingQueue, SynchronousQueue};
use executor_pool::{Builder, Growth, Hooks, ManualClock, RejectReason, RunOutcome, TaskInfo};
use executor_testkit::watchdog;
use std::collections::VecDeque;

const GROWTHS: [Growth; 2] = [Growth::QueueFirst, Growth::ThreadsFirst];

/// Runs `test` on each queue with room for one task at most, under each growth.
fn on_short_queues(test: fn(Builder)) {
    for growth in GROWTHS {
        let built_in = Kind::STORING.into_iter().chain([Kind::Synchronous]);
        let wrapped = [
            builder().queue(Wrapper(ArrayBlockingQueue::new(1))),
            builder().queue(Wrapper(SynchronousQueue::new())),
        ];
        for (number, builder) in built_in.map(|it| it.builder(1)).chain(wrapped).enumerate() {
            println!("on queue {number}, {growth:?}");
            watchdog(move || test(builder.growth(growth)));
        }
    }
}

/// Holds each worker after its result has been delivered.
struct AfterTask(Gate);

impl Hooks for AfterTask {
    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        self.0.task()();
    }
}

#[test]
fn a_burst_on_an_idle_pool_fills_exactly_the_threads_and_the_queue() {
    on_short_queues(|builder| {
        let pool = builder.core_threads(1).max_threads(8).build().unwrap();
        for _ in 0..20 {
            let gate = Gate::new();
            let accepted = (0..20).take_while(|_| pool.execute(gate.task()).is_ok());
            assert_eq!(accepted.count(), 8 + pool.queue_capacity());
            gate.await_arrivals(8);
            assert_eq!(pool.stats().queued, pool.queue_capacity());
            assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
            gate.open();
            quiesce(&pool);
        }
    });
}

#[test]
fn idle_workers_are_room_beside_a_long_queue_too() {
    on_storing_queues(|kind| {
        let clock = ManualClock::new();
        let builder = kind.builder(6).threads(4).clock(clock.clone());
        let pool = builder.build().unwrap();
        for _ in 0..20 {
            let gate = Gate::new();
            let accepted = (0..20).take_while(|_| pool.execute(gate.task()).is_ok());
            assert_eq!(accepted.count(), 10);
            gate.open();
            quiesce(&pool);
            idle_workers(&pool, &clock);
        }
    });
}

#[test]
fn a_caller_with_a_handle_for_each_thread_is_never_refused() {
    on_short_queues(|builder| {
        let pool = builder.core_threads(0).max_threads(1).build().unwrap();
        for threads in [1, 2, 5] {
            pool.set_max_threads(threads).unwrap();
            let mut handles = VecDeque::new();
            for n in 0..300 {
                if handles.len() == threads {
                    value(handles.pop_front().unwrap());
                }
                handles.push_back(pool.submit(move || n).unwrap());
            }
            handles.into_iter().for_each(|handle| _ = value(handle));
        }
    });
}

#[test]
fn nor_are_as_many_callers_with_one_handle_each() {
    on_short_queues(|builder| {
        let pool = builder.threads(4).build().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..200).for_each(|_| value(pool.submit(|| ()).unwrap())));
            }
        });
    });
}

#[test]
fn tasks_for_workers_that_have_delivered_are_queued_like_any_others() {
    on_short_queues(|builder| {
        let gate = Gate::new();
        let builder = builder.threads(3).hooks(AfterTask(gate.clone()));
        let pool = builder.build().unwrap();
        (0..3).for_each(|_| value(pool.submit(|| ()).unwrap()));
        gate.await_arrivals(3);

        let all = &["a", "b", "c", "d"][..3 + pool.queue_capacity()];
        let _handles: Vec<_> = all.iter().map(|name| submit_named(&pool, name)).collect();
        assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
        assert_eq!(pool.queued_tasks().len(), all.len());
        assert_eq!(pool.stats().queued, pool.queue_capacity());
        assert_eq!(names(&pool.remove_if(|it| it.name() == Some("b"))), ["b"]);
        let _again = submit_named(&pool, "e");
        let rest = all.iter().copied().filter(|&it| it != "b").chain(["e"]);
        assert_eq!(names(&pool.shutdown_now()), Vec::from_iter(rest));
        gate.open();
        finish(&pool);
        assert!(pool.is_quiescent());
    });
}

#[test]
fn a_callback_may_submit_to_its_free_worker_and_join() {
    let pool = Kind::Synchronous.builder(0).threads(1).build().unwrap();
    let (gate, handle, log) = (Gate::new(), pool.handle(), Log::new());
    let theirs = log.clone();
    let first = pool.submit(gate.task()).unwrap();
    first.on_complete(move |_| theirs.push(handle.submit(|| 7).unwrap().join().unwrap()));
    assert!(!pool.is_quiescent());
    gate.open();
    quiesce(&pool);
    assert_eq!(log.entries(), [7]);
}

#[test]
fn a_lone_worker_is_room_too_and_keeps_the_order() {
    on_storing_queues(|kind| {
        let (clock, log) = (ManualClock::new(), Log::new());
        let builder = kind.builder(2).threads(1).clock(clock.clone());
        let pool = builder.build().unwrap();
        for round in 0..50 {
            (0..3).for_each(|n| pool.execute(log.task(3 * round + n)).unwrap());
            quiesce(&pool);
            idle_workers(&pool, &clock);
        }
        assert!(log.entries().into_iter().eq(0..150));
    });
}

#[test]
fn a_queue_that_refuses_for_its_own_reasons_gets_one_more_task_for_each_free_worker() {
    let gate = Gate::new();
    let builder = builder().threads(2).hooks(AfterTask(gate.clone()));
    let queue = Refusing(ArrayBlockingQueue::new(1000));
    let pool = builder.queue(queue).build().unwrap();
    (0..2).for_each(|_| value(pool.submit(|| ()).unwrap()));
    let handles: Vec<_> = (0..10).map_while(|n| pool.submit(move || n).ok()).collect();
    gate.open();
    assert_eq!(Vec::from_iter(handles.into_iter().map(value)), [0, 1]);
}

#[test]
fn what_a_busy_worker_did_before_a_raise_of_the_maximum_is_not_held_against_a_caller() {
    let pool = builder().threads(1).queue_capacity(1).build().unwrap();
    // Each task is queued before the last one ends, so the worker is never idle.
    let mut running = Gate::new();
    pool.execute(running.task()).unwrap();
    running.await_arrivals(1);
    for _ in 0..5 {
        let next = Gate::new();
        pool.execute(next.task()).unwrap();
        running.open();
        next.await_arrivals(1);
        running = next;
    }
    pool.set_max_threads(2).unwrap();
    let second = Gate::new();
    let queued = pool.submit(running.task()).unwrap();
    let delivered = pool.submit(|| ()).unwrap();
    value(delivered);
    // Two workers and a queue of one are room for three tasks.
    pool.execute(second.task()).unwrap();
    assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
    assert_eq!(pool.stats().submitted, 9);
    running.open();
    second.open();
    value(queued);
}
