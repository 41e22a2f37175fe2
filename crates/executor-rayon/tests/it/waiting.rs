//! What a waiting thread runs, and what it leaves.

use crate::{join_with_thief, meet, pool};
use executor_testkit::{Counter, eventually, watchdog};
use rayon::Yield;
use rayon::prelude::*;
use std::sync::{Mutex, mpsc};
use std::thread;

#[test]
fn a_mutex_can_be_held_across_a_nested_par_iter() {
    let total = watchdog(|| {
        let total = Mutex::new(0);
        let add = |_| {
            let mut total = total.lock().unwrap();
            let items = (0..64).into_par_iter().with_max_len(1);
            *total += items.inspect(|_| thread::yield_now()).count();
        };
        pool(4).install(|| (0..200).into_par_iter().with_max_len(1).for_each(add));
        total.into_inner().unwrap()
    });
    assert_eq!(total, 200 * 64);
}

/// The thief goes on only when the joiner has had its chance to take each kind of unrelated work.
#[test]
fn a_joiner_leaves_unrelated_tasks_alone() {
    let (pool, runs) = (pool(2), Counter::new());
    pool.scope(|outer| {
        let queue_unrelated = || {
            outer.spawn(|_| runs.increment());
            rayon::spawn(runs.task());
        };
        let thief = || {
            queue_unrelated();
            let handle = pool.fork_join_handle();
            eventually("the joiner waits", || handle.running_count() == 1);
            assert_eq!(runs.get(), 0);
        };
        join_with_thief(queue_unrelated, thief);
    });
    runs.await_at_least(4);
}

#[test]
fn the_end_of_a_scope_runs_its_own_tasks_only_and_in_its_order() {
    let order = Mutex::new(Vec::new());
    let note = |name| order.lock().unwrap().push(name);
    pool(1).scope(|outer| {
        outer.spawn(|_| note("outer 1"));
        rayon::scope_fifo(|inner| {
            inner.spawn_fifo(|_| note("inner 1"));
            outer.spawn(|_| note("outer 2"));
            inner.spawn_fifo(|_| note("inner 2"));
        });
    });
    let expected = ["inner 1", "inner 2", "outer 2", "outer 1"];
    assert_eq!(order.into_inner().unwrap(), expected);
}

#[test]
fn a_joiner_helps_with_its_thiefs_scope() {
    let arrivals = Counter::new();
    let thief = || rayon::scope(|it| (0..2).for_each(|_| it.spawn(|_| meet(&arrivals, 2))));
    pool(2).install(|| join_with_thief(|| (), thief));
}

#[test]
fn a_scopes_owner_helps_with_the_joins_of_its_tasks() {
    let arrivals = Counter::new();
    pool(2).scope(|scope| {
        scope.spawn(|_| {
            meet(&arrivals, 2);
            join_with_thief(|| (), || ());
        });
        meet(&arrivals, 2);
    });
}

#[test]
fn calls_can_go_back_and_forth_between_pools() {
    let sum = watchdog(|| {
        let (one, other) = (pool(1), pool(1));
        let bounce = |n: u32| other.install(|| one.install(|| other.install(|| n)));
        one.install(|| (1..=100).into_par_iter().map(bounce).sum::<u32>())
    });
    assert_eq!(sum, 5050);
}

#[test]
fn two_busy_pools_can_call_each_other() {
    watchdog(|| {
        let (pools, arrivals) = ([pool(1), pool(1)], Counter::new());
        let call = |from: usize| {
            meet(&arrivals, 2);
            pools[1 - from].install(|| ());
        };
        pools[0].in_place_scope(|scope| {
            scope.spawn(|_| call(0));
            pools[1].install(|| call(1));
        });
    });
}

#[test]
fn all_threads_can_broadcast_at_once() {
    let counts = watchdog(|| pool(3).broadcast(|_| rayon::broadcast(|it| it.index())));
    assert_eq!(counts, [[0, 1, 2]; 3]);
}

#[test]
fn a_yield_runs_the_threads_own_tasks_and_jobs() {
    assert_eq!(rayon::yield_now(), None);
    pool(1).install(|| {
        let runs = Counter::new();
        rayon::spawn(runs.task());
        assert_eq!(rayon_core::current_thread_has_pending_tasks(), Some(true));
        assert_eq!(
            (rayon::yield_local(), runs.get()),
            (Some(Yield::Executed), 1)
        );
        assert_eq!(rayon::yield_now(), Some(Yield::Idle));
        let outcome = rayon::join_context(|_| rayon::yield_local(), |it| it.migrated());
        assert_eq!(outcome, (Some(Yield::Executed), false));
    });
}

#[test]
fn only_yield_now_takes_work_from_outside() {
    let (pool, runs) = (pool(1), Counter::new());
    pool.install(|| {
        thread::scope(|threads| _ = threads.spawn(|| pool.spawn(runs.task())));
        assert_eq!(pool.yield_local(), Some(Yield::Idle));
        assert_eq!((pool.yield_now(), runs.get()), (Some(Yield::Executed), 1));
    });
}

#[test]
fn spawned_tasks_start_newest_first_or_in_order() {
    let (pool, (send, order)) = (pool(1), mpsc::channel());
    pool.install(move || {
        for number in 0..6 {
            let send = send.clone();
            match number {
                0..3 => rayon::spawn(move || send.send(number).unwrap()),
                _ => rayon::spawn_fifo(move || send.send(number).unwrap()),
            }
        }
    });
    assert_eq!(Vec::from_iter(order), [3, 4, 5, 2, 1, 0]);
}
