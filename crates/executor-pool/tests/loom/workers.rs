//! Workers that sleep, expire or cannot be started. A stranded task shows as a deadlock.

use crate::{SECOND, pool_of, spawn_with, waiter_and_opener};
use executor_core::runtime::{Latch, Wait};
use executor_core::sync::{Model, stop_exploring, unexplored, yield_now};
use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue, SynchronousQueue};
use executor_pool::{Growth, Hooks, RejectionPolicy, Task, ThreadPoolExecutor, prelude::*};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Two tasks, of which the first blocks until the second has run, and a wait for both.
///
/// A model waits before it drops the pool, whose shutdown would wake every worker.
fn dependent_pair() -> (impl FnOnce() + Send, impl FnOnce() + Send, impl FnOnce()) {
    let (await_second, second) = waiter_and_opener();
    let (await_both, report) = waiter_and_opener();
    let first = || {
        await_second();
        report();
    };
    (first, second, await_both)
}

/// Catches: `recheck_after_queueing` not looking for a worker; `retire_if` not looking at the queue.
#[test]
fn execute_against_the_last_workers_expiry() {
    Model::preemptions(2, 2).timed_waits(1).check(|| {
        let builder = pool_of(1).core_threads(0).keep_alive(SECOND);
        let pool = builder.build().unwrap();
        let (waiter, opener) = waiter_and_opener();
        pool.execute(|| ()).unwrap();
        pool.execute(opener).unwrap();
        waiter();
        stop_exploring();
    });
}

/// Catches: `Ring::offer` not notifying; `Waiters::rest` without its last look.
#[test]
fn execute_against_a_worker_going_to_sleep() {
    Model::preemptions(2, 2).check(|| {
        let pool = pool_of(1).build().unwrap();
        let (waiter, opener) = waiter_and_opener();
        pool.prestart_core_thread();
        pool.execute(opener).unwrap();
        waiter();
        stop_exploring();
    });
}

/// Catches: `Search::drop` not waking the next sleeper.
#[test]
fn a_task_is_not_stuck_behind_a_blocked_one_while_a_worker_is_idle() {
    Model::preemptions(1, 1).check(|| {
        let pool = pool_of(2).build().unwrap();
        // One worker is asleep, and the other is on its way there.
        unexplored(|| {
            pool.prestart_core_thread();
            yield_now();
            pool.prestart_core_thread();
        });
        let (first, second, await_both) = dependent_pair();
        pool.execute(first).unwrap();
        pool.execute(second).unwrap();
        await_both();
        stop_exploring();
    });
}

/// Catches: `Worker::expire`, or `recheck_after_queueing`, being content with one worker;
/// `await_task` not polling once more after its timeout.
#[test]
fn a_task_is_not_stuck_behind_a_blocked_one_when_a_core_worker_expires() {
    Model::preemptions(2, 2).timed_waits(1).check(|| {
        let builder = pool_of(2).allow_core_timeout(true).keep_alive(SECOND);
        let pool = builder.build().unwrap();
        let (first, second, await_both) = dependent_pair();
        unexplored(|| {
            pool.execute(first).unwrap();
            yield_now();
            pool.prestart_core_thread();
        });
        pool.execute(|| {
            stop_exploring();
            second();
        })
        .unwrap();
        await_both();
    });
}

/// Catches: `offer_to_new_worker` waiting for a worker that nobody is starting.
#[test]
fn strict_order_serves_a_queue_that_came_full_before_a_new_task() {
    Model::preemptions(1, 1).check(|| {
        let (await_older, older) = waiter_and_opener();
        let queue = ArrayBlockingQueue::new(1);
        queue.offer(Task::new(older)).unwrap();
        let builder = pool_of(1).queue(queue).strict_order(true);
        let pool = builder
            .rejection_policy(RejectionPolicy::Block)
            .build()
            .unwrap();
        // With one worker, this ends only if it comes second.
        pool.submit(await_older).unwrap().join().unwrap();
        stop_exploring();
    });
}

/// Catches: `recheck_after_queueing` not adding the worker that `ThreadsFirst` needs.
#[test]
fn threads_first_grows_for_a_task_that_races_another() {
    Model::preemptions(1, 1).check(|| {
        let builder = pool_of(2).core_threads(1).growth(Growth::ThreadsFirst);
        let pool = Arc::new(builder.build().unwrap());
        unexplored(|| {
            pool.prestart_core_thread();
            yield_now();
        });
        let (first, second, await_both) = dependent_pair();
        let other = spawn_with(&pool, |pool| pool.execute(second).unwrap());
        pool.execute(first).unwrap();
        other.join().unwrap();
        await_both();
        stop_exploring();
    });
}

/// Catches: `add_worker_for` not looking again once it has counted its task.
#[test]
fn threads_first_does_not_take_a_new_worker_for_an_idle_one() {
    Model::preemptions(1, 1).check(|| {
        let builder = pool_of(3).core_threads(2).growth(Growth::ThreadsFirst);
        let pool = Arc::new(builder.build().unwrap());
        unexplored(|| {
            pool.prestart_core_thread();
            yield_now();
        });
        let end = Arc::new(Latch::new());
        let block = |pool: &ThreadPoolExecutor, end: &Arc<Latch>| {
            let end = Arc::clone(end);
            pool.execute(move || end.wait(&mut Wait::uninterruptible()).unwrap())
                .unwrap();
        };
        let twin = Arc::clone(&end);
        let other = spawn_with(&pool, move |pool| (0..2).for_each(|_| block(pool, &twin)));
        block(&pool, &end);
        other.join().unwrap();
        stop_exploring();
        let workers = pool.pool_size();
        end.set();
        assert_eq!(workers, 3);
    });
}

/// A thread that stands in for a worker finds that its task has been removed, just as another
/// task is queued in the belief that the stand-in will serve it.
///
/// Catches: `ensure_backlog_is_served` leaving after an empty poll without a second look.
#[test]
fn execute_against_a_stand_in_that_finds_nothing() {
    Model::preemptions(2, 2).check(|| {
        let queue = ArrayBlockingQueue::new(2);
        queue.offer(Task::new(|| ())).unwrap();
        let builder = pool_of(1).queue(queue);
        let failing = builder.thread_factory(|_| Err(io::Error::other("no more threads")));
        let pool = Arc::new(failing.build().unwrap());

        let has_run = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_run);
        let submitter = spawn_with(&pool, |pool| {
            drop(pool.remove_if(|_| true));
            pool.execute(move || flag.store(true, Relaxed)).is_ok()
        });
        pool.prestart_core_thread();
        assert_eq!(submitter.join().unwrap(), has_run.load(Relaxed));
        stop_exploring();
    });
}

/// In either order the task gets a worker of its own, so it must when the two overlap.
///
/// Catches: `recheck_after_queueing` overlooking that the core has grown.
#[test]
fn execute_against_a_raise_of_the_core() {
    Model::preemptions(1, 2).check(|| {
        let pool = Arc::new(pool_of(2).core_threads(1).build().unwrap());
        let (first, second, await_both) = dependent_pair();
        unexplored(|| {
            pool.execute(first).unwrap();
            yield_now();
        });
        let tuner = spawn_with(&pool, |pool| pool.set_core_threads(2).unwrap());
        pool.execute(|| {
            stop_exploring();
            second();
        })
        .unwrap();
        await_both();
        tuner.join().unwrap();
    });
}

/// Catches: `tune` waking the workers before it counts the change.
#[test]
fn a_worker_going_to_sleep_learns_that_it_may_expire() {
    struct OnStop<F>(Mutex<Option<F>>);

    impl<F: FnOnce() + Send + 'static> Hooks for OnStop<F> {
        fn on_thread_stop(&self) {
            let report = self.0.lock().unwrap().take();
            report.unwrap()();
        }
    }

    Model::preemptions(2, 3).check(|| {
        let (await_stop, report) = waiter_and_opener();
        let builder = pool_of(1).keep_alive(Duration::ZERO);
        let pool = builder.hooks(OnStop(Some(report).into())).build().unwrap();
        pool.prestart_core_thread();
        pool.set_core_threads(0).unwrap();
        await_stop();
        stop_exploring();
    });
}

/// Catches: `await_task` not waking the watchers; `is_quiescent` reading the ins before the outs.
#[test]
fn quiescence_covers_a_task_and_its_child() {
    Model::preemptions(2, 2).check(|| {
        let pool = pool_of(1).build().unwrap();
        let (handle, runs) = (pool.handle(), Arc::new(AtomicUsize::new(0)));
        let count = Arc::clone(&runs);
        let child = move || _ = count.fetch_add(1, Relaxed);
        (pool.execute(move || handle.execute(child).unwrap())).unwrap();
        pool.await_quiescence(Duration::MAX).unwrap();
        assert_eq!(runs.load(Relaxed), 1);
        stop_exploring();
    });
}

/// Catches: `offer_to_extra_worker` counting the workers before the swap that adds one; a new worker
/// that is counted before its task, and so passes for a free one.
#[test]
fn two_submitters_against_each_other_for_the_last_extra_worker() {
    Model::preemptions(1, 2).check(|| {
        let builder = pool_of(1).max_threads(2).queue(SynchronousQueue::new());
        let (pool, gate) = (Arc::new(builder.build().unwrap()), Arc::new(Latch::new()));
        let blocked = || {
            let gate = Arc::clone(&gate);
            move || gate.wait(&mut Wait::uninterruptible()).unwrap()
        };
        unexplored(|| {
            pool.execute(blocked()).unwrap();
            yield_now();
        });
        let task = blocked();
        let rival = spawn_with(&pool, |pool| pool.execute(task).is_ok());
        let accepted = [pool.execute(blocked()).is_ok(), rival.join().unwrap()];
        stop_exploring();
        gate.set();
        assert_eq!(pool.largest_pool_size(), 2);
        assert_ne!(accepted[0], accepted[1], "there is room for one task");
    });
}
