//! Tasks and destructors that call their own pool, and threads that outlive it.

use crate::support::*;
use executor_pool::{ManualClock, RejectionPolicy, RunState, ThreadPoolExecutor, WaitError};
use executor_testkit::{block_on, eventually};
use std::cell::RefCell;
use std::sync::{Arc, mpsc};
use std::time::Duration;

#[test]
fn workers_that_all_join_a_child_all_finish() {
    on_every_queue(|kind| {
        for workers in [1, 4] {
            let blocking = kind.builder(2).rejection_policy(RejectionPolicy::Block);
            let (pool, gate) = (blocking.threads(workers).build().unwrap(), Gate::new());
            let submit_parent = |n: usize| {
                let (handle, pass) = (pool.handle(), gate.task());
                let parent = move || {
                    pass();
                    handle.submit(move || n).unwrap().join().unwrap()
                };
                pool.submit(parent).unwrap()
            };
            let parents: Vec<_> = (0..workers).map(submit_parent).collect();
            gate.await_arrivals(workers);
            gate.open();
            assert!(parents.into_iter().map(value).eq(0..workers));
        }
    });
}

#[test]
fn a_task_may_drop_its_own_pool() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(2));
        let (handle, (send, receive)) = (pool.handle(), mpsc::channel());
        let dropper = pool.submit(move || drop(receive.recv())).unwrap();
        let behind = pool.submit(|| 7).unwrap();
        send.send(pool).unwrap();
        gate.open();
        assert_eq!((value(dropper), value(behind)), ((), 7));
        assert_eq!(handle.await_termination(PATIENCE), Ok(()));
    });
}

#[test]
fn an_unclaimed_result_may_be_the_last_owner_of_the_pool() {
    let (pool, gate) = busy(builder());
    let (handle, pool) = (pool.handle(), Arc::new(pool));
    drop(handle.submit(move || pool).unwrap());
    gate.open();
    assert_eq!(handle.await_termination(PATIENCE), Ok(()));
    assert_eq!(handle.stats().panicked, 0);
}

#[test]
fn a_task_may_close_or_await_its_own_pool() {
    on_every_queue(|kind| {
        let pool = kind.builder(1).threads(2).build().unwrap();
        let answers = on_worker(&pool, |pool| {
            let quiescence = pool.await_quiescence(Duration::MAX);
            pool.close();
            (
                quiescence,
                pool.await_termination(Duration::MAX),
                pool.run_state(),
            )
        });
        let timed_out = Err(WaitError::TimedOut);
        assert_eq!(answers, (timed_out, timed_out, RunState::Shutdown));
        assert_eq!(pool.await_termination(PATIENCE), Ok(()));
    });
}

thread_local! {
    static FAREWELL: RefCell<Option<OnDrop>> = const { RefCell::new(None) };
}

/// Gives each of `workers` workers a thread-local whose destructor waits at the returned gate.
fn plant_slow_destructors(pool: &ThreadPoolExecutor, workers: usize, done: &Counter) -> Gate {
    let (planted, slow) = (Gate::new(), Gate::new());
    for _ in 0..workers {
        let (planted, slow, done) = (planted.task(), slow.task(), done.task());
        let farewell = OnDrop::new(|| {
            slow();
            done();
        });
        let plant = || {
            FAREWELL.set(Some(farewell));
            planted();
        };
        pool.execute(plant).unwrap();
    }
    planted.await_arrivals(workers);
    planted.open();
    slow
}

const ENDINGS: [fn(ThreadPoolExecutor); 4] = [
    drop,
    |pool| {
        pool.close();
        pool.shutdown_background();
    },
    |pool| {
        finish(&pool);
        pool.shutdown_background();
    },
    |pool| {
        pool.shutdown();
        block_on(pool.terminated());
    },
];

/// Calls `end`, which must block. Its result is how many destructors had run when it returned.
fn start_closing(
    end: impl FnOnce() + Send + 'static,
    slow: &Gate,
    done: &Counter,
) -> Background<usize> {
    let done = done.clone();
    let closer = Background::blocked(move || {
        end();
        done.get()
    });
    slow.await_arrivals(1);
    closer
}

#[test]
fn thread_local_destructors_have_run_when_the_pool_is_closed() {
    for end in ENDINGS {
        let (pool, done) = (fixed(3), Counter::new());
        let slow = plant_slow_destructors(&pool, 3, &done);
        let closer = start_closing(move || end(pool), &slow, &done);
        slow.await_arrivals(3);
        slow.open();
        assert_eq!(closer.join(), 3);
    }
}

#[test]
fn thread_local_destructors_of_retired_workers_have_run_too() {
    for end in ENDINGS {
        let (clock, done) = (ManualClock::new(), Counter::new());
        let pool = builder().threads(40).allow_core_timeout(true);
        let pool = pool.clock(clock.clone()).build().unwrap();
        let slow = plant_slow_destructors(&pool, 40, &done);
        idle_workers(&pool, &clock);
        clock.advance(MINUTE);
        eventually("all have retired", || pool.pool_size() == 0);
        let closer = start_closing(move || end(pool), &slow, &done);
        slow.open();
        assert_eq!(closer.join(), 40);
    }
}

#[test]
fn a_second_closer_waits_as_long_as_the_first() {
    let (pool, done) = (fixed(2), Counter::new());
    let slow = plant_slow_destructors(&pool, 2, &done);
    let closers = [pool.handle(), pool.handle()]
        .map(|pool| start_closing(move || pool.close(), &slow, &done));
    slow.open();
    assert_eq!(closers.map(Background::join), [2, 2]);
}

#[test]
fn a_thread_local_destructor_may_close_the_pool() {
    let (pool, closed) = (fixed(1), Counter::new());
    let count = closed.task();
    on_worker(&pool, |pool| {
        let pool = pool.clone();
        FAREWELL.set(Some(OnDrop::new(move || {
            pool.close();
            count();
        })));
    });
    finish(&pool);
    assert_eq!(closed.get(), 1);
}

/// A closure whose destructor takes every lock of the pool, submits to it, and counts itself.
fn reentrant(pool: &ThreadPoolExecutor, drops: &Counter) -> impl FnOnce() + Send + use<> {
    let (pool, count) = (pool.handle(), drops.task());
    let reenter = move || {
        drop(pool.execute(|| ()));
        drop((pool.stats(), pool.queued_tasks(), pool.rejection_policy()));
        count();
    };
    OnDrop::new(reenter).captured()
}

#[test]
fn a_destructor_may_submit_when_its_task_is_cancelled() {
    on_storing_queues(|kind| {
        let ((pool, gate), drops) = (busy(kind.builder(4)), Counter::new());
        assert!(pool.submit(reentrant(&pool, &drops)).unwrap().cancel());
        assert_eq!((drops.get(), pool.stats().queued), (1, 2));
        gate.open();
    });
}

#[test]
fn a_destructor_may_submit_when_its_task_is_purged() {
    on_storing_queues(|kind| {
        let ((pool, gate), drops) = (busy(kind.builder(4)), Counter::new());
        // A cancel frees the task's own captures, but a wrapper's live until the purge.
        let (task, handle) = executor_pool::FutureTask::new(|| ()).split();
        let captures = reentrant(&pool, &drops);
        let wrapped = task.wrap(|task| {
            captures();
            task.run()
        });
        pool.execute_task(wrapped).unwrap();
        handle.cancel();
        assert_eq!((pool.purge(), drops.get()), (1, 1));
        gate.open();
    });
}

#[test]
fn a_destructor_may_submit_when_its_task_is_evicted_or_discarded() {
    on_storing_queues(|kind| {
        for policy in [RejectionPolicy::DiscardOldest, RejectionPolicy::Discard] {
            let (pool, gate) = busy(kind.builder(1).rejection_policy(policy));
            let drops = Counter::new();
            pool.execute(reentrant(&pool, &drops)).unwrap();
            pool.execute(reentrant(&pool, &drops)).unwrap();
            assert!(drops.get() >= 1);
            gate.open();
            finish(&pool);
            assert_eq!(drops.get(), 2);
        }
    });
}

#[test]
fn a_destructor_may_submit_when_its_task_is_removed_or_drained() {
    on_storing_queues(|kind| {
        let ((pool, gate), drops) = (busy(kind.builder(4)), Counter::new());
        pool.execute(reentrant(&pool, &drops)).unwrap();
        drop(pool.remove_if(|_| true));
        pool.execute(reentrant(&pool, &drops)).unwrap();
        drop(pool.shutdown_now());
        drop(pool.execute(reentrant(&pool, &drops)));
        assert_eq!(drops.get(), 3);
        gate.open();
    });
}
