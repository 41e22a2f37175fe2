//! Shutting down.

use crate::{fib, occupy, panic_text, pool, waiting};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{
    RejectReason, RunState, TaskError, WaitError, common_pool, fork, interrupt,
};
use executor_testkit::{Background, Counter, Gate, OnDrop, PATIENCE, block_on, watchdog};
use std::pin::pin;
use std::sync::{Barrier, mpsc};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

#[test]
fn shutdown_refuses_new_tasks_and_runs_the_accepted_with_their_forks() {
    let (pool, runs) = (pool(1), Counter::new());
    let (gate, run) = (occupy(&pool), runs.task());
    pool.execute(|| _ = fork(|| _ = fork(run))).unwrap();
    pool.shutdown();
    let refused = pool.execute(runs.task()).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Shutdown);
    assert_eq!(pool.run_state(), RunState::Shutdown);
    gate.open();
    block_on(pool.terminated());
    assert_eq!((runs.get(), pool.pool_size()), (1, 0));
}

#[test]
fn shutdown_now_returns_inside_and_outside_submissions_and_interrupts() {
    let (pool, started) = (pool(1), Counter::new());
    let (handle, start) = (pool.handle(), started.task());
    let running = pool.submit(move || {
        let inside = handle.submit(|| 1).unwrap();
        start();
        (interrupt::sleep(Duration::MAX).is_err(), inside)
    });
    started.await_at_least(1);
    let outside = pool.submit(|| 2).unwrap();
    let mut unstarted = pool.shutdown_now();
    pool.await_termination(PATIENCE).unwrap();
    let (was_interrupted, inside) = running.unwrap().join().unwrap();
    assert!(was_interrupted && unstarted.len() == 2);
    unstarted.pop().unwrap().run();
    drop(unstarted);
    assert_eq!(inside.join().unwrap(), 1);
    assert!(matches!(outside.join(), Err(TaskError::Cancelled)));
}

#[test]
fn each_task_that_races_a_shutdown_ends_exactly_one_way() {
    for round in 0..1000 {
        let pool = waiting(2).queue_capacity(2).build().unwrap();
        let (runs, refusals, start) = (Counter::new(), Counter::new(), Barrier::new(9));
        let submitter = || {
            start.wait();
            let refused = (0..4).filter(|_| pool.execute(runs.task()).is_err());
            refused.for_each(|_| refusals.increment());
        };
        let returned = thread::scope(|threads| {
            (0..8).for_each(|_| _ = threads.spawn(submitter));
            start.wait();
            runs.await_at_least(round % 5);
            pool.shutdown();
            (round % 2 == 0).then(|| pool.shutdown_now().len())
        });
        pool.await_termination(PATIENCE).unwrap();
        assert_eq!(runs.get() + refusals.get() + returned.unwrap_or(0), 32);
    }
}

#[test]
fn a_task_may_close_await_and_drop_its_own_pool() {
    let (pool, (send, receive)) = (pool(2), mpsc::channel());
    let (handle, inner) = (pool.handle(), pool.handle());
    let task = pool.submit(move || {
        let owner = receive.recv().unwrap();
        inner.close();
        let waits = [
            inner.await_termination(Duration::MAX),
            inner.await_quiescence(Duration::MAX),
        ];
        drop(owner);
        waits
    });
    send.send(pool).unwrap();
    handle.await_termination(PATIENCE).unwrap();
    assert_eq!(task.unwrap().join().unwrap(), [Err(WaitError::TimedOut); 2]);
}

#[test]
fn a_caller_of_invoke_may_close_the_pool() {
    let pool = pool(2);
    assert!(watchdog(move || {
        pool.invoke(|| pool.close()).unwrap();
        pool.is_terminated()
    }));
}

#[test]
fn a_destructor_may_submit_to_the_pool_that_drops_it() {
    let (pool, answers) = (pool(1), Counter::new());
    let submitter = || {
        let (handle, answer) = (pool.handle(), answers.task());
        OnDrop::new(move || (_ = handle.execute(|| ()), answer()).1).captured()
    };
    let (gate, forked) = (Gate::new(), submitter());
    let wait = gate.task();
    pool.execute(|| (fork(forked), wait()).1).unwrap();
    gate.await_arrivals(1);
    pool.submit(submitter()).unwrap().cancel();
    pool.execute(submitter()).unwrap();
    let handle = pool.handle();
    watchdog(move || drop(handle.shutdown_now()));
    assert_eq!(answers.get(), 3);
    gate.open();
}

#[test]
fn a_pool_that_is_dropped_in_a_panic_cancels_and_does_not_wait() {
    let pool = pool(1);
    let (gate, handle) = (occupy(&pool), pool.handle());
    let queued = pool.submit(|| ()).unwrap();
    panic_text(move || {
        let _owner = pool;
        panic!("unwinding")
    });
    assert!(queued.is_cancelled());
    gate.open();
    handle.await_termination(PATIENCE).unwrap();
}

#[test]
fn shutdown_background_returns_while_a_task_runs() {
    let pool = pool(1);
    let (gate, handle) = (occupy(&pool), pool.handle());
    pool.shutdown_background();
    assert_eq!(handle.run_state(), RunState::Shutdown);
    gate.open();
    handle.await_termination(PATIENCE).unwrap();
}

#[test]
fn generic_code_cannot_close_the_common_pool() {
    fn close(executor: &dyn ExecutorService) {
        executor.shutdown();
        assert!(executor.shutdown_now().is_empty());
        executor.close();
    }
    let gate = Gate::new();
    let running = common_pool().submit(gate.task()).unwrap();
    watchdog(|| close(common_pool()));
    let mut context = Context::from_waker(Waker::noop());
    assert!(
        pin!(common_pool().terminated())
            .poll(&mut context)
            .is_pending()
    );

    let waiter = Background::blocked(|| common_pool().await_termination(Duration::MAX));
    gate.open();
    assert_eq!(
        (waiter.join(), running.is_done()),
        (Err(WaitError::TimedOut), true)
    );
    assert_eq!(common_pool().run_state(), RunState::Running);
    assert_eq!(fork(|| fib(15)).join().unwrap(), 610);
}
