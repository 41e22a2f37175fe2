//! Cancels that free a place, waiting for room or for time without a thread, and the adapters.

use crate::{SECOND, pool_of, waiter_and_opener};
use executor_core::runtime::Delay;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, block_on, stop_exploring, unexplored};
use executor_core::{BlockingLayer, DirectExecutor, FutureSpawner};
use executor_pool::{Builder, FutureTask, ThreadPoolExecutor, prelude::*};
use futures_task::Spawn;
use std::convert::Infallible;
use std::future::{Ready, poll_fn, ready};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use tower_layer::Layer;
use tower_service::Service;

/// A pool whose one worker is held until the closure is called.
fn busy(builder: Builder) -> (ThreadPoolExecutor, impl FnOnce()) {
    unexplored(|| {
        let (pool, (hold, release)) = (builder.build().unwrap(), waiter_and_opener());
        let (await_start, start) = waiter_and_opener();
        let task = move || {
            start();
            hold();
        };
        pool.execute(task).unwrap();
        await_start();
        (pool, release)
    })
}

/// Catches: `CancelCheck` not looking for a cancel once the task is queued.
#[test]
fn a_cancel_against_the_submit_of_its_task() {
    Model::preemptions(1, 2).check(|| {
        let (pool, release) = busy(pool_of(1).remove_on_cancel(true));
        let (task, handle) = FutureTask::new(|| ()).split();
        let canceller = spawn(move || handle.cancel());
        pool.execute_task(task).unwrap();
        assert!(canceller.join().unwrap());
        stop_exploring();
        assert_eq!(pool.stats().queued, 0);
        release();
    });
}

/// Catches: `WhenReady` not trying again after it has begun to watch.
#[test]
fn a_wait_for_room_against_a_removal() {
    Model::preemptions(1, 1).check(|| {
        let (pool, release) = busy(pool_of(1).queue_capacity(1));
        pool.execute_task(executor_pool::Task::new(|| ()).with_name("old"))
            .unwrap();
        let handle = pool.handle();
        let remover = spawn(move || handle.remove_if(|task| task.name().is_some()).len());
        block_on(pool.submit_when_ready(|| ())).unwrap();
        stop_exploring();
        assert_eq!(remover.join().unwrap(), 1);
        release();
    });
}

/// The first delay may be the last that the thread has, and the second arrives as it ends.
///
/// Catches: the thread not saying that it has ended.
#[test]
fn a_new_delay_against_its_thread_ending() {
    Model::preemptions(2, 4)
        .every_timed_wait_runs_out()
        .check(|| {
            let mut first = Delay::new(SECOND);
            block_on(&mut first);
            block_on(first.beside(SECOND));
        });
}

/// No wait runs out here, so the thread ends only if the drop wakes it.
///
/// Catches: the drop of the last delay not waking the thread.
#[test]
fn the_drop_of_a_delay_against_its_thread_going_to_sleep() {
    Model::preemptions(2, 4).check(|| {
        let mut context = Context::from_waker(Waker::noop());
        let mut delay = Delay::new(SECOND);
        assert!(Pin::new(&mut delay).poll(&mut context).is_pending());
        executor_core::sync::yield_now();
    });
}

/// Catches: a wake-up that finds nothing parked leaving no mark.
#[test]
fn a_wake_up_against_a_spawned_future_being_parked() {
    Model::preemptions(2, 4).check(|| {
        let (waker_thread, (await_end, end)) = (Arc::new(Mutex::new(None)), waiter_and_opener());
        let (started, mut end, mut is_first) = (Arc::clone(&waker_thread), Some(end), true);
        let future = poll_fn(move |context| {
            if std::mem::take(&mut is_first) {
                let waker = context.waker().clone();
                let thread = spawn(|| waker.wake());
                *started.lock().unwrap() = Some(thread);
                return Poll::Pending;
            }
            end.take().expect("it is not polled after its end")();
            Poll::Ready(())
        });
        let spawner = FutureSpawner::new(DirectExecutor);
        spawner.spawn_obj(Box::new(future).into()).unwrap();
        await_end();
        let thread = waker_thread.lock().unwrap().take();
        thread.unwrap().join().unwrap();
    });
}

#[derive(Clone)]
struct Echo;

impl Service<()> for Echo {
    type Response = ();
    type Error = Infallible;
    type Future = Ready<Result<(), Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, (): ()) -> Self::Future {
        ready(Ok(()))
    }
}

/// Catches: `poll_ready` not trying again after it has begun to watch.
#[test]
fn a_service_becoming_ready_against_the_end_of_a_call() {
    Model::preemptions(2, 4).check(|| {
        let layer = BlockingLayer::new(DirectExecutor, 1).unwrap();
        let (mut first, mut second) = (layer.layer(Echo), layer.layer(Echo));
        block_on(poll_fn(|context| first.poll_ready(context))).unwrap();
        let caller = spawn(move || block_on(first.call(())).unwrap());
        block_on(poll_fn(|context| second.poll_ready(context))).unwrap();
        caller.join().unwrap();
    });
}
