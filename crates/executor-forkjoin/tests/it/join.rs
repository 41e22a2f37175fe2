//! `join` and `invoke`.

use crate::{Bomb, Crowd, builder, fib, meet, occupy, panic_text, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{RejectReason, for_each, interrupt, join};
use executor_testkit::{Background, Counter, Gate, PATIENCE, Recorder, eventually, watchdog};
use std::panic::panic_any;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

#[test]
fn a_recursion_gives_the_same_result_on_any_number_of_workers() {
    for parallelism in [1, 2, 3, 16] {
        let pool = pool(parallelism);
        for _ in 0..20 {
            assert_eq!(pool.invoke(|| fib(20)).unwrap(), 6765);
        }
    }
}

#[test]
fn the_caller_of_invoke_computes_when_a_permit_is_free() {
    let pool = pool(1);
    let runner = pool.invoke(|| (fib(10), thread::current().id())).unwrap();
    assert_eq!(runner, (55, thread::current().id()));
    assert_eq!(pool.pool_size(), 0);
}

#[test]
fn invoke_on_a_busy_pool_waits_for_a_worker_even_if_the_queue_is_full() {
    let pool = builder(1).queue_capacity(1).build().unwrap();
    let (gate, handle) = (occupy(&pool), pool.handle());
    pool.execute(|| ()).unwrap();
    let caller = Background::start(move || {
        handle.invoke(|| thread::current().id()).unwrap() == thread::current().id()
    });
    eventually("it is queued", || pool.queued_submission_count() == 2);
    gate.open();
    assert!(!caller.join());
}

#[test]
fn no_more_than_parallelism_threads_compute_callers_included() {
    let (pool, crowd) = (pool(3), Crowd::default());
    thread::scope(|threads| {
        for _ in 0..6 {
            threads.spawn(|| {
                for _ in 0..20 {
                    (pool.invoke(|| for_each(0..20, |_| crowd.measure()))).unwrap();
                }
            });
        }
    });
    assert!(crowd.most() <= 3, "{} computed at once", crowd.most());
}

#[test]
fn invokes_may_nest_within_a_pool_and_across_pools() {
    let (first, second) = (pool(1), pool(1));
    let nested = watchdog(move || {
        let inner = || first.invoke(|| first.invoke(|| fib(10)).unwrap()).unwrap();
        first.invoke(|| second.invoke(inner).unwrap()).unwrap()
    });
    assert_eq!(nested, 55);
}

#[test]
fn many_tasks_join_inside_one_mutex() {
    let (pool, total) = (pool(4), Arc::new(Mutex::new(0)));
    let total = watchdog(move || {
        for _ in 0..100 {
            let total = Arc::clone(&total);
            pool.execute(move || *total.lock().unwrap() += 1).unwrap();
        }
        let add_under_lock = |_| {
            let mut total = total.lock().unwrap();
            *total += fib(15);
        };
        pool.invoke(|| for_each(0..500, add_under_lock)).unwrap();
        pool.close();
        *total.lock().unwrap()
    });
    assert_eq!(total, 100 + 500 * 610);
}

#[test]
fn a_waiting_joiner_leaves_submissions_and_unrelated_jobs_alone() {
    let pool = builder(3).max_spare_threads(0).build().unwrap();
    let strangers = Counter::new();
    let (stolen, neighbour) = (Gate::new(), Gate::new());
    let (a, b) = (stolen.clone(), stolen.task());
    let joiner = pool.submit(move || join(|| a.await_arrivals(1), b));
    stolen.await_arrivals(1);
    let (a, b) = (neighbour.task(), strangers.task());
    pool.execute(move || _ = join(a, b)).unwrap();
    neighbour.await_arrivals(1);
    pool.execute(strangers.task()).unwrap();

    eventually("the joiner waits", || pool.running_count() == 2);
    assert!(pool.await_quiescence(Duration::from_millis(20)).is_err());
    assert_eq!((strangers.get(), pool.active_count()), (0, 3));
    stolen.open();
    joiner.unwrap().join().unwrap();
    strangers.await_at_least(2);
    neighbour.open();
}

/// Joins `leaves` leaves, of which `on_left` says how many go to the first closure.
fn tree(leaves: usize, on_left: fn(usize) -> usize, leaf: &(impl Fn() + Sync)) {
    if leaves == 1 {
        return leaf();
    }
    let left = on_left(leaves);
    join(
        || tree(left, on_left, leaf),
        || tree(leaves - left, on_left, leaf),
    );
}

#[test]
fn n_long_leaves_run_at_once_on_n_workers_whatever_the_shape() {
    let shapes: [fn(usize) -> usize; 4] = [|n| n / 2, |n| n - 1, |_| 1, |n| n.div_ceil(5)];
    for workers in [2, 3, 4, 7, 16, 64] {
        let pool = pool(workers);
        for shape in shapes.repeat(3) {
            let arrivals = Counter::new();
            let leaf = || meet(&arrivals, workers);
            pool.invoke(|| tree(workers, shape, &leaf)).unwrap();
            assert_eq!(arrivals.get(), workers);
        }
    }
}

#[test]
fn sleeping_joiners_are_woken_to_help_their_thieves_thieves() {
    fn hand_on(times: usize, work: &(impl Fn() + Sync)) {
        if times == 0 {
            return work();
        }
        let stolen = Counter::new();
        let thief = || (stolen.increment(), hand_on(times - 1, work));
        join(|| stolen.await_at_least(1), thief);
    }
    let (pool, arrivals) = (pool(4), Counter::new());
    let work = || {
        eventually("three joiners wait", || pool.running_count() == 1);
        tree(4, |n| n - 1, &|| meet(&arrivals, 4));
    };
    pool.invoke(|| hand_on(3, &work)).unwrap();
    assert_eq!(pool.steal_count(), 6);
}

#[test]
fn a_panic_resumes_only_after_the_other_side_is_done_with_its_borrow() {
    let hooks = Recorder::new();
    let pool = builder(3).hooks(hooks.clone()).build().unwrap();
    let (arrivals, mut written) = (Counter::new(), false);
    let first = || -> u8 {
        meet(&arrivals, 3);
        panic!("first")
    };
    let bomb = || -> u8 {
        meet(&arrivals, 3);
        panic_any(Bomb)
    };
    let slow = || {
        meet(&arrivals, 3);
        eventually("the others have panicked", || pool.running_count() == 1);
        written = true;
    };
    let text = panic_text(|| pool.invoke(|| join(first, || join(bomb, slow))));
    assert_eq!((text, written), ("first", true));
    assert_eq!(hooks.panics(), ["", "the payload's destructor"]);
    assert_eq!(pool.invoke(|| fib(15)).unwrap(), 610);
}

#[test]
fn the_panic_of_a_stolen_closure_resumes_in_the_joiner() {
    let (pool, arrivals) = (pool(2), Counter::new());
    let stolen = || -> u8 {
        meet(&arrivals, 2);
        panic!("stolen")
    };
    let text = panic_text(|| pool.invoke(|| join(|| meet(&arrivals, 2), stolen)));
    assert_eq!((text, pool.stats().panicked), ("stolen", 1));
}

#[test]
fn a_closure_that_never_runs_is_dropped_once() {
    let (pool, drops) = (pool(1), Counter::new());
    let b = drops.drop_token().captured();
    panic_text(|| pool.invoke(|| join(|| -> u8 { panic!("a") }, b)));
    assert_eq!(drops.get(), 1);
}

#[test]
fn an_interrupt_reaches_a_stolen_closure_and_not_the_thiefs_next_task() {
    let (pool, arrivals, interrupts) = (pool(2), Counter::new(), Counter::new());
    let (arrived, interrupted) = (arrivals.clone(), interrupts.clone());
    let half = move || {
        arrived.increment();
        interrupt::sleep(Duration::MAX).unwrap_err();
        interrupted.increment();
    };
    let task = pool.submit(move || join(&half, &half)).unwrap();
    arrivals.await_at_least(2);
    task.cancel_and_interrupt();
    interrupts.await_at_least(2);
    pool.await_quiescence(PATIENCE).unwrap();
    let next = pool.submit(interrupt::is_requested).unwrap();
    assert!(!next.join().unwrap());
}

#[test]
fn invoke_after_a_shutdown_is_refused_with_an_empty_task() {
    let (pool, mut has_run) = (pool(1), false);
    pool.shutdown();
    let refused = pool.invoke(|| has_run = true).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Shutdown);
    refused.into_task().run();
    assert!(!has_run);
}

#[test]
fn shutdown_now_releases_a_queued_invoke() {
    let pool = pool(1);
    let (gate, handle) = (occupy(&pool), pool.handle());
    let caller = Background::start(move || handle.invoke(|| ()).unwrap_err().reason());
    eventually("it is queued", || pool.queued_submission_count() == 1);
    assert!(pool.shutdown_now().is_empty());
    assert_eq!(caller.join(), RejectReason::Shutdown);
    gate.open();
}

#[test]
fn the_pool_does_not_terminate_while_a_caller_computes() {
    let pool = pool(2);
    let inside = || {
        pool.shutdown();
        (fib(18), pool.is_terminated())
    };
    assert_eq!(pool.invoke(inside).unwrap(), (2584, false));
    pool.await_termination(PATIENCE).unwrap();
}
