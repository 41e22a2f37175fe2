//! The guarantees that rayon's unsafe code rests on.

use crate::{join_with_thief, panic_text, pool};
use executor_testkit::{Counter, OnDrop, eventually, this_program};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;

/// Panics without the cost of a message.
fn fail(text: &'static str) {
    resume_unwind(Box::new(text))
}

/// The deep joins are plain calls, and the shallow ones are offered to thieves.
#[test]
fn the_second_closure_runs_after_a_panic_at_every_depth() {
    fn descend(depth: usize, runs: &Counter) {
        let deeper = || match depth {
            0 => fail("the deepest"),
            _ => descend(depth - 1, runs),
        };
        rayon::join(deeper, || runs.increment());
    }
    for threads in [1, 3] {
        let runs = Counter::new();
        let text = panic_text(|| pool(threads).install(|| descend(99, &runs)));
        assert_eq!((text, runs.get()), ("the deepest", 100));
    }
}

#[test]
fn the_first_closures_panic_wins_and_waits_for_the_thief() {
    let (pool, ends) = (pool(2), Counter::new());
    let thief = || {
        let _end = ends.drop_token();
        eventually("the owner waits", || {
            pool.fork_join_handle().running_count() == 1
        });
        fail("second");
    };
    pool.install(|| {
        let text = panic_text(|| join_with_thief(|| fail("first"), thief));
        assert_eq!((text, ends.get()), ("first", 1));
    });
}

#[test]
fn a_scope_runs_and_drops_every_task_whatever_panics() {
    let (pool, runs, drops) = (pool(3), Counter::new(), Counter::new());
    let text = panic_text(|| {
        pool.in_place_scope(|scope| {
            for _ in 0..50 {
                let (runs, token) = (&runs, drops.drop_token());
                scope.spawn(move |scope| {
                    let _token = token;
                    scope.spawn(|_| runs.increment());
                    fail("in the scope");
                });
            }
            scope.spawn_broadcast(|_, _| runs.increment());
            fail("in the scope");
        });
    });
    assert_eq!((text, runs.get(), drops.get()), ("in the scope", 53, 50));
}

#[test]
fn a_panic_in_the_drop_of_a_broadcasts_captures_reaches_the_scope() {
    let bomb = OnDrop::new(|| fail("the capture"));
    let bomb = std::sync::Mutex::new(bomb);
    let body = move |_: &rayon::Scope<'_>, _: rayon::BroadcastContext<'_>| drop(bomb.lock());
    let text = panic_text(|| pool(2).scope(|scope| scope.spawn_broadcast(body)));
    assert_eq!(text, "the capture");
}

#[test]
fn a_sort_that_panics_drops_each_element_once() {
    struct Element<'a>(usize, &'a AtomicUsize);

    impl Drop for Element<'_> {
        fn drop(&mut self) {
            self.1.fetch_add(1, SeqCst);
        }
    }

    const LENGTH: usize = 20_000;
    for (threads, budget) in [(1, 100), (1, 230_000), (1, 260_000), (3, 250_000)] {
        let drops = Vec::from_iter((0..LENGTH).map(|_| AtomicUsize::new(0)));
        let scrambled = |(index, drops)| Element(index * 7919 % LENGTH, drops);
        let mut elements = Vec::from_iter(drops.iter().enumerate().map(scrambled));
        let comparisons = AtomicUsize::new(0);
        let compare = |a: &Element<'_>, b: &Element<'_>| {
            if comparisons.fetch_add(1, SeqCst) == budget {
                fail("enough");
            }
            a.0.cmp(&b.0)
        };
        panic_text(|| pool(threads).install(|| elements.par_sort_by(compare)));
        drop(elements);
        assert!(drops.iter().all(|count| count.load(SeqCst) == 1));
    }
}

/// `panic_fuse` stops when it is dropped on a thread that is panicking.
#[test]
fn a_callers_unwinding_does_not_cut_a_loop_short() {
    let (send, count) = mpsc::channel();
    let items = (0..1000).into_par_iter().with_max_len(1).panic_fuse();
    let guard = OnDrop::new(move || send.send(items.count()).unwrap());
    panic_text(move || {
        let _guard = guard;
        fail("unrelated");
    });
    assert_eq!(count.recv(), Ok(1000));
}

#[test]
fn a_detached_panic_goes_to_the_handler_and_is_counted() {
    use executor_forkjoin::ExecutorService;
    let (send, texts) = mpsc::channel();
    let handler = move |it: Box<dyn std::any::Any + Send>| _ = send.send(it.downcast::<&str>());
    let builder = ThreadPoolBuilder::new().num_threads(1);
    let pool = builder.panic_handler(handler).build().unwrap();
    pool.spawn(|| fail("detached"));
    assert_eq!(*texts.recv().unwrap().unwrap(), "detached");
    assert_eq!(pool.fork_join_handle().stats().panicked, 1);
}

#[test]
fn a_detached_panic_without_a_handler_aborts() {
    const IS_CHILD: &str = "EXECUTOR_TEST_ABORTS";
    if std::env::var_os(IS_CHILD).is_some() {
        let pool = pool(1);
        pool.install(|| rayon::spawn(|| fail("detached")));
        pool.broadcast(|_| ());
        return;
    }
    let mut child = this_program();
    child.args(["--exact", std::thread::current().name().unwrap()]);
    let output = child.env(IS_CHILD, "1").output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("no panic handler; aborting"));
}
