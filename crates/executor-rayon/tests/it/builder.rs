//! Building and dropping a pool.

use crate::{join_with_thief, pool};
use executor_forkjoin::prelude::*;
use executor_testkit::{Counter, Gate, watchdog};
use rayon::ThreadPoolBuilder;
use std::sync::mpsc;
use std::thread;

#[test]
fn the_handlers_run_on_each_named_thread_with_its_index() {
    let (send, calls) = mpsc::channel();
    let handler = |when| {
        let send = send.clone();
        move |index| {
            assert_eq!(rayon::current_thread_index(), Some(index));
            let call = format!("{} {when} {index}", thread::current().name().unwrap());
            send.send(call).unwrap();
        }
    };
    let builder = (ThreadPoolBuilder::new().num_threads(2))
        .thread_name(|index| format!("t{index}"))
        .start_handler(handler("start"))
        .exit_handler(handler("exit"));
    drop((builder.build().unwrap(), send));
    let mut calls = Vec::from_iter(calls);
    calls.sort_by_key(|call| call[..2].to_owned());
    assert_eq!(
        calls,
        ["t0 start 0", "t0 exit 0", "t1 start 1", "t1 exit 1"]
    );
}

#[test]
fn a_drop_does_not_wait_and_the_tasks_can_still_spawn() {
    let (pool, gate, runs) = (pool(1), Gate::new(), Counter::new());
    let (handle, pass, run) = (pool.fork_join_handle().clone(), gate.task(), runs.task());
    pool.spawn(|| {
        pass();
        rayon::spawn(run);
    });
    drop(pool);
    gate.open();
    handle.close();
    assert_eq!(runs.get(), 1);
}

#[test]
fn scoped_threads_have_ended_when_the_build_returns() {
    let ends = Counter::new();
    let wrapper = |thread: rayon::ThreadBuilder| {
        thread.run();
        ends.increment();
    };
    let builder = ThreadPoolBuilder::new().num_threads(3);
    let answer = builder.build_scoped(wrapper, |pool| pool.install(|| 42));
    assert_eq!((answer.unwrap(), ends.get()), (42, 3));
}

#[test]
fn the_current_thread_can_be_thread_zero() {
    let build = || {
        let builder = ThreadPoolBuilder::new().num_threads(2);
        builder.use_current_thread().build()
    };
    let test = thread::spawn(move || {
        let pool = build().unwrap();
        let index = rayon::current_thread_index;
        assert_eq!(join_with_thief(index, index), (Some(0), Some(1)));
        assert_eq!(
            pool.broadcast(|_| thread::current().id())[0],
            thread::current().id()
        );
        assert!(build().is_err());
    });
    watchdog(|| test.join().unwrap());
}
