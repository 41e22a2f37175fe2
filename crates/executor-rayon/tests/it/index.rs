//! The thread index, and `migrated`.

use crate::{build_global, join_with_thief, meet, pool};
use executor_testkit::{Counter, in_own_process};
use rayon::prelude::*;
use std::sync::Mutex;
use std::thread;

/// Each outer item keeps the lock of its index across an inner loop.
fn use_state_by_index(states: &[Mutex<()>]) {
    (0..200).into_par_iter().with_max_len(1).for_each(|_| {
        let index = rayon::current_thread_index().unwrap();
        assert_eq!(rayon::current_num_threads(), states.len());
        let _state = states[index].try_lock().expect("nobody else has the index");
        (0..8).into_par_iter().for_each(|_| thread::yield_now());
        assert_eq!(rayon::current_thread_index(), Some(index));
    });
}

#[test]
fn it_is_unique_and_stable_in_a_pool() {
    let (pool, states) = (pool(3), <[Mutex<()>; 3]>::default());
    pool.install(|| use_state_by_index(&states));
    assert_eq!(pool.current_thread_index(), None);
}

#[test]
fn it_is_unique_and_stable_among_more_callers_than_threads() {
    in_own_process(|| {
        build_global(3);
        let states = <[Mutex<()>; 3]>::default();
        let call = || (0..3).for_each(|_| use_state_by_index(&states));
        thread::scope(|threads| (0..6).for_each(|_| _ = threads.spawn(call)));
        assert_eq!(rayon::current_thread_index(), None);
    });
}

#[test]
fn a_thread_keeps_its_index() {
    let pool = pool(2);
    let threads = pool.broadcast(|_| thread::current().id());
    let check = || {
        assert_eq!(
            threads[pool.current_thread_index().unwrap()],
            thread::current().id()
        )
    };
    (0..20).for_each(|_| _ = pool.install(|| join_with_thief(check, check)));
}

#[test]
fn a_pool_knows_only_its_own_threads() {
    let (one, other) = (pool(1), pool(1));
    let indices = one.install(|| (one.current_thread_index(), other.current_thread_index()));
    assert_eq!(indices, (Some(0), None));
}

#[test]
fn only_a_stolen_closure_has_migrated() {
    let migrated = |threads| {
        let arrivals = Counter::new();
        let ask = |it: rayon::FnContext| (meet(&arrivals, threads), it.migrated()).1;
        pool(threads).install(|| rayon::join_context(ask, ask))
    };
    assert_eq!([migrated(1), migrated(2)], [(false, false), (false, true)]);
}
