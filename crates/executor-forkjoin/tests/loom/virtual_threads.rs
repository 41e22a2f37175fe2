//! Waking and cancelling virtual threads.

use crate::{await_set, builder, pool};
use executor_core::runtime::Latch;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, ThreadBuilder, stop_exploring};
use executor_forkjoin::FutureTask;
use executor_forkjoin::prelude::*;
use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::task::Poll;
use std::time::Duration;

/// Is never woken, but keeps a waker.
async fn suspend_for_good() {
    let mut waker = None;
    poll_fn(|context| (waker.replace(context.waker().clone()), Poll::Pending).1).await
}

/// Caught: `VirtualThread::suspend` ignores a wake-up that came during the poll.
#[test]
fn a_wake_against_suspending() {
    Model::preemptions(1, 2).check(|| {
        let (pool, (send, wakers)) = (pool(1), mpsc::channel());
        let polled = Arc::new(Latch::new());
        let latch = Arc::clone(&polled);
        let thread = pool.spawn(poll_fn(move |context| {
            if latch.is_set() {
                return Poll::Ready(());
            }
            send.send(context.waker().clone()).unwrap();
            latch.set();
            Poll::Pending
        }));
        await_set(&polled);
        wakers.try_recv().unwrap().wake();
        thread.unwrap().join().unwrap();
    });
}

/// Whichever wins, the future is dropped and the pool terminates.
///
/// Caught: a cancel does not wake a suspended thread.
#[test]
fn a_wake_against_a_cancel() {
    Model::preemptions(1, 1).check(|| {
        let (pool, (release, released)) = (pool(1), FutureTask::new(|| ()).split());
        let captured = Arc::new(());
        let held = Arc::clone(&captured);
        let thread = pool.spawn(async move {
            let _held = (held, released.await);
            suspend_for_good().await;
        });
        pool.await_quiescence(Duration::MAX).unwrap();
        let canceller = spawn(|| thread.unwrap().cancel());
        release.run();
        pool.close();
        assert!(canceller.join().unwrap());
        assert_eq!(Arc::strong_count(&captured), 1);
        assert_eq!(pool.stats().queued, 0);
    });
}

/// Caught: a closed registry lets a thread enter.
#[test]
fn suspending_against_shutdown_now() {
    Model::preemptions(2, 2).check(|| {
        let pool = pool(1);
        let thread = pool.spawn(suspend_for_good()).unwrap();
        drop(pool.shutdown_now());
        pool.close();
        assert!(thread.is_cancelled());
    });
}

/// There is no spare, so the joiner must run the next poll itself.
///
/// Caught: `Pool::resume` does not wake the uncovered joiners.
#[test]
fn a_wake_against_the_only_worker_joining() {
    Model::preemptions(2, 3).check(|| {
        let (pool, released) = (pool(1), Arc::new(Latch::new()));
        let (handle, awaited) = (pool.handle(), Arc::clone(&released).wait_async());
        let joining = Arc::new(Latch::new());
        let report = Arc::clone(&joining);
        let joiner = pool.submit(move || {
            let thread = handle.spawn(async move {
                report.set();
                awaited.await;
                stop_exploring();
            });
            thread.unwrap().join().unwrap();
        });
        await_set(&joining);
        released.set();
        joiner.unwrap().join().unwrap();
    });
}

/// Caught: `VirtualThread::suspend` overlooks that no waker is left.
#[test]
fn the_last_wakers_drop_against_suspending() {
    Model::preemptions(1, 2).check(|| {
        let (pool, (send, wakers)) = (pool(1), mpsc::channel());
        let polled = Arc::new(Latch::new());
        let latch = Arc::clone(&polled);
        let thread = pool.spawn(poll_fn(move |context| {
            send.send(context.waker().clone()).unwrap();
            latch.set();
            Poll::<()>::Pending
        }));
        await_set(&polled);
        drop(wakers.try_recv().unwrap());
        assert!(thread.unwrap().join().is_err());
        stop_exploring();
    });
}

/// The joiner has counted on a spare by the time that the waker fails to start one.
///
/// Caught: a failed start does not wake the covered joiners.
#[test]
fn a_failing_spare_against_a_joiner_going_to_sleep() {
    Model::preemptions(2, 2).check(|| {
        let failing = builder(1).max_spare_threads(1);
        let is_first = std::sync::atomic::AtomicBool::new(true);
        let factory = move |worker: executor_forkjoin::WorkerThread| match is_first
            .swap(false, std::sync::atomic::Ordering::Relaxed)
        {
            true => ThreadBuilder::new().spawn(|| worker.run()),
            false => Err(std::io::Error::other("no more threads")),
        };
        let pool = failing.thread_factory(factory).build().unwrap();
        let (released, joining) = (Arc::new(Latch::new()), Arc::new(Latch::new()));
        let (handle, report) = (pool.handle(), Arc::clone(&joining));
        let awaited = Arc::clone(&released).wait_async();
        let joiner = pool.submit(move || {
            let thread = handle.spawn(async move {
                report.set();
                awaited.await;
                stop_exploring();
            });
            thread.unwrap().join().unwrap();
        });
        await_set(&joining);
        released.set();
        joiner.unwrap().join().unwrap();
    });
}
