//! `spawn`.

use crate::{builder, fib, occupy, pool, waiting};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{
    ForkJoinPool, FutureTask, RejectReason, TaskError, TaskHandle, WaitError, fork, interrupt,
    yield_now,
};
use executor_testkit::{Counter, Gate, PATIENCE, Recorder, eventually, watchdog};
use std::future::{pending, poll_fn};
use std::sync::mpsc;
use std::task::Poll;
use std::time::Duration;

/// A virtual thread that is suspended for good, and counts its drop.
fn suspended(pool: &ForkJoinPool, drops: &Counter) -> TaskHandle<()> {
    let token = drops.drop_token();
    let handle = pool.spawn(async move {
        let (_held, mut waker) = (token, None);
        poll_fn(|context| (waker.replace(context.waker().clone()), Poll::Pending).1).await
    });
    pool.await_quiescence(PATIENCE).unwrap();
    handle.unwrap()
}

#[test]
fn very_many_wait_at_once_on_two_threads() {
    let pool = waiting(2).build().unwrap();
    let (releases, handles): (Vec<_>, Vec<_>) = (0..20_000_u64)
        .map(|number| {
            let (release, released) = FutureTask::new(move || number).split();
            (release, pool.spawn(released).unwrap())
        })
        .unzip();
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(pool.virtual_thread_count(), 20_000);
    releases.into_iter().for_each(|release| _ = release.run());
    let results = handles.into_iter().map(|it| it.join().unwrap().unwrap());
    assert!(results.eq(0..20_000));
    pool.await_quiescence(PATIENCE).unwrap();
    let stats = pool.stats();
    assert_eq!((stats.submitted, stats.completed), (20_000, 20_000));
    assert!(pool.virtual_thread_count() == 0 && stats.largest_pool_size <= 2);
}

#[test]
fn wakes_before_a_poll_are_one_and_a_wake_after_the_end_is_harmless() {
    let (pool, (send, wakers)) = (pool(1), mpsc::channel());
    let handle = pool.spawn(poll_fn(move |context| {
        send.send(context.waker().clone()).unwrap();
        Poll::<()>::Pending
    }));
    let (waker, gate) = (wakers.recv().unwrap(), occupy(&pool));
    (0..3).for_each(|_| waker.wake_by_ref());
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(wakers.try_iter().count(), 1);
    handle.unwrap().cancel();
    drop(pool);
    waker.wake();
    assert!(wakers.recv().is_err());
}

#[test]
fn one_that_keeps_waking_itself_starves_nobody() {
    for fifo in [false, true] {
        let (pool, done) = (builder(1).async_mode(fifo).build().unwrap(), Counter::new());
        let (seen, forked, spawned) = (done.clone(), done.task(), done.task());
        let restless = pool.spawn(async move {
            fork(forked);
            while seen.get() < 3 {
                yield_now().await;
            }
        });
        pool.execute(done.task()).unwrap();
        pool.spawn(async { spawned() }).unwrap();
        restless.unwrap().wait_timeout(PATIENCE).unwrap();
    }
}

#[test]
fn one_that_keeps_waking_itself_does_not_starve_a_blocked_workers_fork() {
    let (pool, done) = (pool(2), Counter::new());
    let seen = done.clone();
    let restless = pool.spawn(async move {
        while seen.get() == 0 {
            yield_now().await;
        }
    });
    let parent = pool.submit(move || (fork(done.task()), done.await_at_least(1)).1);
    parent.unwrap().join().unwrap();
    restless.unwrap().join().unwrap();
}

#[test]
fn yielding_takes_turns() {
    let (pool, (log, order)) = (pool(1), mpsc::channel());
    let gate = occupy(&pool);
    for (name, log) in [('a', log.clone()), ('b', log)] {
        let turns = async move {
            for _ in 0..3 {
                log.send(name).unwrap();
                yield_now().await;
            }
        };
        pool.spawn(turns).unwrap();
    }
    gate.open();
    assert_eq!(String::from_iter(order), "ababab");
}

#[test]
fn a_cancel_drops_a_suspended_future_at_once() {
    let (pool, drops) = (pool(1), Counter::new());
    let handle = suspended(&pool, &drops);
    assert!(handle.cancel());
    assert_eq!(drops.get(), 1);
    assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
    watchdog(|| drop(pool));
}

#[test]
fn a_cancel_during_a_poll_interrupts_it_and_drops_the_future_afterwards() {
    let (pool, gate, drops) = (pool(1), Gate::new(), Counter::new());
    let (wait, token) = (gate.task(), drops.drop_token());
    let (send, interrupted) = mpsc::channel();
    let handle = pool.spawn(async move {
        let _held = token;
        wait();
        send.send(interrupt::is_requested()).unwrap();
        yield_now().await;
        send.send(false).unwrap();
    });
    gate.await_arrivals(1);
    handle.unwrap().cancel_and_interrupt();
    assert_eq!(drops.get(), 0);
    gate.open();
    pool.close();
    assert_eq!((Vec::from_iter(interrupted), drops.get()), (vec![true], 1));
}

#[test]
fn a_panic_goes_to_the_handle_or_else_to_the_hooks() {
    let hooks = Recorder::new();
    let pool = builder(1).hooks(hooks.clone()).build().unwrap();
    let doomed = |text: &'static str| async move {
        yield_now().await;
        panic!("{text}")
    };
    let joined = pool.spawn(doomed("joined")).unwrap().join();
    assert!(matches!(joined, Err(TaskError::Panicked(it)) if it.message() == Some("joined")));
    drop(pool.spawn(doomed("detached")));
    pool.close();
    assert_eq!(hooks.panics(), ["detached"]);
}

#[test]
fn shutdown_waits_for_a_suspended_thread_and_refuses_new_ones() {
    let (pool, (release, released)) = (pool(1), FutureTask::new(|| 7).split());
    let handle = pool.spawn(released).unwrap();
    pool.await_quiescence(PATIENCE).unwrap();
    pool.shutdown();
    let refused = pool.spawn(async {}).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Shutdown);
    let early = pool.await_termination(Duration::from_millis(10));
    assert_eq!(early, Err(WaitError::TimedOut));
    release.run();
    pool.await_termination(PATIENCE).unwrap();
    assert_eq!(handle.join().unwrap().unwrap(), 7);
}

#[test]
fn shutdown_now_cancels_the_suspended_and_returns_the_unstarted() {
    let (pool, drops) = (pool(1), Counter::new());
    let begun = suspended(&pool, &drops);
    let gate = occupy(&pool);
    let (quick, slow) = (pool.spawn(async { 7 }), pool.spawn(yield_now()));
    let unstarted = pool.shutdown_now();
    assert!(begun.is_cancelled() && drops.get() == 1);
    gate.open();
    pool.await_termination(PATIENCE).unwrap();

    // Each gets one poll from the caller. There is no pool left for a second.
    unstarted.into_iter().for_each(|task| _ = task.run());
    assert_eq!(quick.unwrap().join().unwrap(), 7);
    assert!(slow.unwrap().is_cancelled());
}

#[test]
fn they_mix_with_joins_in_both_directions_on_one_worker() {
    let pool = pool(1);
    let inner = async {
        yield_now().await;
        fork(|| fib(10)).await.unwrap() + fib(10)
    };
    let joined = watchdog(move || pool.invoke(|| pool.spawn(inner).unwrap().join()));
    assert_eq!(joined.unwrap().unwrap(), 110);
}

#[test]
fn more_tasks_join_virtual_threads_than_spares_can_cover_for() {
    for (parallelism, spares) in [(1, 0), (2, 3)] {
        let pool = builder(parallelism).max_spare_threads(spares);
        let pool = pool.build().unwrap();
        let (releases, parents): (Vec<_>, Vec<_>) = (0..20)
            .map(|number| {
                let (release, released) = FutureTask::new(move || number).split();
                let child = async {
                    yield_now().await;
                    released.await.unwrap()
                };
                let handle = pool.handle();
                let parent = pool.submit(move || handle.spawn(child).unwrap().join().unwrap());
                (release, parent.unwrap())
            })
            .unzip();
        eventually("every thread waits", || {
            (pool.active_count(), pool.running_count()) == (parallelism + spares, 0)
        });
        releases.into_iter().for_each(|release| _ = release.run());
        for (number, parent) in parents.into_iter().enumerate() {
            parent.wait_timeout(PATIENCE).unwrap();
            assert_eq!(parent.join().unwrap(), number);
        }
    }
}

#[test]
fn one_that_nothing_can_wake_is_cancelled() {
    let (pool, (send, wakers)) = (pool(1), mpsc::channel());
    let never_had_a_waker = pool.spawn(pending::<()>()).unwrap();
    assert!(matches!(
        watchdog(|| never_had_a_waker.join()),
        Err(TaskError::Cancelled)
    ));

    let handle = pool.spawn(poll_fn(move |context| {
        send.send([(); 2].map(|()| context.waker().clone()))
            .unwrap();
        Poll::<()>::Pending
    }));
    let (handle, [first, last]) = (handle.unwrap(), wakers.recv().unwrap());
    drop(first);
    pool.await_quiescence(PATIENCE).unwrap();
    assert!(!handle.is_done());
    drop(last);
    watchdog(|| drop(pool));
    assert!(handle.is_cancelled());
}

#[test]
fn a_joiner_does_not_count_on_a_spare_that_could_not_start() {
    for refused in [1..2, 1..9, 1..usize::MAX] {
        let calls = Counter::new();
        let pool = builder(1).thread_factory(move |worker| {
            let is_refused = refused.contains(&calls.get());
            calls.increment();
            match is_refused {
                true => Err(std::io::Error::other("no more threads")),
                false => std::thread::Builder::new().spawn(|| worker.run()),
            }
        });
        let pool = pool.build().unwrap();
        let handle = pool.handle();
        let joiner = pool.submit(move || handle.spawn(yield_now()).unwrap().join().unwrap());
        watchdog(|| joiner.unwrap().join().unwrap());
    }
}
