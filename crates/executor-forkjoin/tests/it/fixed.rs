//! Fixed threads, and broadcasts.

use crate::{builder, fib, panic_text, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{ForkJoinPool, RejectReason, fork, join, managed_block, worker_index};
use executor_testkit::Counter;
use std::collections::HashSet;
use std::{io, thread};

fn fixed(threads: usize) -> ForkJoinPool {
    builder(threads).fixed_threads(true).build().unwrap()
}

#[test]
fn a_broadcast_reaches_each_thread_under_the_same_index_every_time() {
    let pool = fixed(3);
    let identify = |index| (index, worker_index(), thread::current().id());
    let first = pool.broadcast(identify).unwrap();
    assert_eq!(
        HashSet::<_>::from_iter(first.iter().map(|it| it.2)).len(),
        3
    );
    assert!((0..3).all(|index| (first[index].0, first[index].1) == (index, Some(index))));
    assert_eq!(pool.invoke(|| fib(18)).unwrap(), 2584);
    let from_inside = pool.invoke(|| join(|| (), || pool.broadcast(identify).unwrap()).1);
    assert_eq!(from_inside.unwrap(), first);
}

#[test]
fn neither_a_caller_nor_a_spare_computes() {
    let pool = fixed(1);
    let own = pool.broadcast(|_| thread::current().id()).unwrap()[0];
    let forked = pool.invoke(|| {
        let forked = fork(|| thread::current().id());
        assert_eq!(managed_block(worker_index), Some(0));
        (thread::current().id(), forked)
    });
    let (invoked, forked) = forked.unwrap();
    assert_eq!((invoked, forked.join().unwrap()), (own, own));
    assert_eq!(pool.pool_size(), 1);
}

#[test]
fn a_broadcasts_calls_are_counted_and_refused_like_tasks() {
    let pool = fixed(2);
    pool.broadcast(|_| ()).unwrap();
    pool.close();
    assert_eq!((pool.stats().submitted, pool.stats().completed), (2, 2));
    let refusal = pool.broadcast(|_| ()).unwrap_err();
    assert_eq!(refusal.reason(), RejectReason::Shutdown);
}

#[test]
fn a_broadcasts_panic_resumes_after_every_call() {
    let (pool, calls) = (fixed(3), Counter::new());
    let call = |index| match index {
        0 => panic!("the first"),
        _ => calls.increment(),
    };
    assert_eq!(panic_text(|| pool.broadcast(call)), "the first");
    assert_eq!(calls.get(), 2);
}

#[test]
#[should_panic(expected = "fixed_threads")]
fn a_broadcast_needs_fixed_threads() {
    _ = pool(1).broadcast(|_| ());
}

#[test]
fn the_parallelism_cannot_change() {
    let error = fixed(2).set_parallelism(3).unwrap_err();
    assert!(error.to_string().contains("fixed at 2"), "{error}");
}

#[test]
fn a_failed_start_fails_the_build_and_ends_the_other_threads() {
    let (starts, ends) = (Counter::new(), Counter::new());
    let ended = ends.clone();
    let builder = builder(3)
        .fixed_threads(true)
        .thread_factory(move |worker| {
            starts.increment();
            let token = (starts.get() < 3).then(|| ends.drop_token());
            let token = token.ok_or_else(|| io::Error::other("no third"))?;
            Ok(thread::spawn(|| {
                worker.run();
                drop(token);
            }))
        });
    let error = builder.build().unwrap_err();
    assert!(error.to_string().contains("no third"), "{error}");
    assert_eq!(ended.get(), 2);
}
