//! `fork_scope`.

use crate::{Bomb, builder, meet, panic_text, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{fork_scope, interrupt};
use executor_testkit::{Counter, Recorder, eventually};
use std::panic::panic_any;
use std::thread;

#[test]
fn any_number_of_forks_write_through_borrows() {
    for (parallelism, fifo) in [(1, false), (1, true), (4, false), (4, true)] {
        let pool = builder(parallelism).async_mode(fifo).queue_capacity(1);
        let mut squares = vec![0; 5000];
        let fill = || {
            fork_scope(|scope| {
                for (n, square) in squares.iter_mut().enumerate() {
                    scope.fork(move || *square = n * n);
                }
            });
        };
        pool.build().unwrap().invoke(fill).unwrap();
        assert!(squares.into_iter().eq((0..5000).map(|n| n * n)));
    }
}

#[test]
fn the_scope_waits_for_forks_of_forks_and_of_foreign_threads() {
    let pool = builder(1).max_spare_threads(0).build().unwrap();
    let runs = Counter::new();
    let scoped = || {
        fork_scope(|scope| {
            scope.fork(|| scope.fork(|| scope.fork(runs.task())));
            thread::scope(|threads| _ = threads.spawn(|| scope.fork(runs.task())));
        });
        runs.get()
    };
    assert_eq!(pool.invoke(scoped).unwrap(), 2);
}

#[test]
fn n_forks_run_at_once_on_n_workers() {
    let (pool, arrivals) = (pool(8), Counter::new());
    let scoped = || fork_scope(|scope| (0..8).for_each(|_| scope.fork(|| meet(&arrivals, 8))));
    pool.invoke(scoped).unwrap();
    assert_eq!(arrivals.get(), 8);
}

#[test]
fn the_scope_outlasts_a_slow_borrower_whatever_panics() {
    let hooks = Recorder::new();
    let pool = builder(4).hooks(hooks.clone()).build().unwrap();
    let (arrivals, mut written) = (Counter::new(), false);
    let scoped = || {
        fork_scope(|scope| {
            scope.fork(|| {
                meet(&arrivals, 4);
                panic!("fork");
            });
            scope.fork(|| {
                meet(&arrivals, 4);
                panic_any(Bomb);
            });
            scope.fork(|| {
                meet(&arrivals, 4);
                eventually("the others have panicked", || pool.running_count() == 1);
                written = true;
            });
            meet(&arrivals, 4);
            panic!("body");
        })
    };
    assert_eq!(
        (panic_text(|| pool.invoke(scoped)), written),
        ("body", true)
    );
    pool.close();
    let mut reported = hooks.panics();
    reported.sort();
    assert_eq!(reported, ["", "fork", "the payload's destructor"]);
}

#[test]
fn a_forks_panic_resumes_after_the_other_forks_have_run() {
    let (pool, runs) = (pool(1), Counter::new());
    let scoped = || {
        fork_scope(|scope| {
            scope.fork(runs.task());
            scope.fork(|| panic!("fork"));
            scope.fork(runs.task());
        });
    };
    assert_eq!(panic_text(|| pool.invoke(scoped)), "fork");
    assert_eq!(runs.get(), 2);
}

#[test]
fn shutdown_now_interrupts_a_scopes_forks_but_does_not_take_them() {
    let (pool, mut was_interrupted) = (pool(1), false);
    let scoped = || {
        fork_scope(|scope| {
            scope.fork(|| was_interrupted = interrupt::is_requested());
            pool.shutdown_now().len()
        })
    };
    assert_eq!((pool.invoke(scoped).unwrap(), was_interrupted), (0, true));
}
