//! Virtual threads: their bound, their sleeps and their end.

use executor_factories::{
    CompletableFuture, Factory, ManualClock, RejectReason, TaskError, VirtualThreadExecutor,
    cpu_bound, prelude::*,
};
use executor_testkit::{Background, Counter, PATIENCE, block_on, eventually, watchdog};
use std::future::poll_fn;
use std::task::Poll;
use std::thread;
use std::time::Duration;

const HOUR: Duration = Duration::from_secs(3600);

/// A future that never ends. It keeps its waker, or its thread would be cancelled.
pub(crate) fn suspended() -> impl Future<Output = ()> + Send {
    let mut kept = None;
    poll_fn(move |context| {
        kept.replace(context.waker().clone());
        Poll::Pending
    })
}

fn at_most(bound: usize) -> VirtualThreadExecutor {
    Factory::new()
        .bound(bound)
        .virtual_thread_per_task_executor()
        .unwrap()
}

#[test]
fn many_sleep_at_once_on_few_threads_which_all_end_with_the_executor() {
    let (clock, started, ended) = (ManualClock::new(), Counter::new(), Counter::new());
    let (starts, ends) = (started.clone(), ended.clone());
    let factory = Factory::new()
        .clock(clock.clone())
        .thread_factory(move |worker| {
            starts.increment();
            let end = ends.task();
            thread::Builder::new().spawn(|| (worker.run(), end()).1)
        });
    let executor = factory.virtual_thread_per_task_executor().unwrap();
    let sleepers: Vec<_> = (0..5000)
        .map(|_| executor.spawn(executor.sleep(HOUR)).unwrap())
        .collect();
    assert_eq!(executor.thread_count(), 5000);

    clock.advance(HOUR);
    assert!(sleepers.into_iter().all(|it| it.join().unwrap().is_ok()));
    assert_eq!(executor.thread_count(), 0);
    executor.close();
    assert!(
        started.get() <= cpu_bound(),
        "the carriers and a timer, not {started:?}"
    );
    assert_eq!(ended.get(), started.get());
}

#[test]
fn a_thread_can_still_sleep_after_a_shutdown() {
    let (executor, (completer, go)) = (at_most(1), CompletableFuture::pending());
    let handle = executor.handle();
    let late = executor
        .spawn(async move { handle.sleep(go.await.unwrap()).await })
        .unwrap();
    let handle = executor.handle();
    executor.shutdown_background();
    completer.complete(Duration::from_millis(1));
    late.join().unwrap().unwrap();
    handle.await_termination(PATIENCE).unwrap();
    assert_eq!(
        block_on(handle.sleep(HOUR)).unwrap_err().reason(),
        RejectReason::Shutdown
    );
}

#[test]
fn shutdown_now_cancels_the_sleepers_and_ends_other_sleeps() {
    watchdog(|| {
        let executor = at_most(1);
        let outside = executor.sleep(HOUR);
        let sleeper = executor.spawn(executor.sleep(Duration::MAX)).unwrap();
        drop(executor.shutdown_now());
        executor.close();
        assert!(matches!(sleeper.join(), Err(TaskError::Cancelled)));
        assert!(block_on(outside).is_err());
        assert_eq!(executor.thread_count(), 0);
    });
}

#[test]
fn at_the_bound_the_caller_waits_until_a_thread_ends_or_is_cancelled() {
    let (executor, (completer, go)) = (at_most(2), CompletableFuture::pending());
    let spawn_another = || {
        let handle = executor.handle();
        Background::blocked(move || handle.spawn(suspended()).unwrap())
    };
    executor.spawn(go).unwrap();
    let endless = executor.spawn(suspended()).unwrap();
    assert_eq!(
        executor.try_spawn(async {}).unwrap_err().reason(),
        RejectReason::Saturated
    );
    assert_eq!(executor.stats().rejected, 1);

    let third = spawn_another();
    completer.complete(());
    let third = third.join();
    let fourth = spawn_another();
    endless.cancel();
    assert!(third.cancel() && fourth.join().cancel());
    assert_eq!(executor.thread_count(), 0);
}

#[test]
fn a_waiting_caller_wakes_at_an_interrupt_or_a_shutdown() {
    let executor = at_most(1);
    let endless = executor.spawn(suspended()).unwrap();
    let [first, second] = [executor.handle(), executor.handle()]
        .map(|handle| Background::blocked(move || handle.spawn(async {}).unwrap_err().reason()));
    first.interrupt();
    assert_eq!(first.join(), RejectReason::Interrupted);
    executor.shutdown();
    assert_eq!(second.join(), RejectReason::Shutdown);
    assert_eq!(
        executor.try_spawn(async {}).unwrap_err().reason(),
        RejectReason::Shutdown
    );
    endless.cancel();
}

#[test]
fn at_the_bound_a_virtual_thread_is_refused_rather_than_holding_its_carrier() {
    let executor = at_most(1);
    let handle = executor.handle();
    let parent = executor.spawn(async move { handle.spawn(async {}).unwrap_err().reason() });
    assert_eq!(
        watchdog(|| parent.unwrap().join().unwrap()),
        RejectReason::Saturated
    );
}

#[test]
fn a_thread_that_has_been_joined_has_left_its_place_even_if_it_panicked() {
    let executor = at_most(1);
    for fails in [false, true, false] {
        let thread = executor.try_spawn(async move { assert!(!fails) }).unwrap();
        assert_eq!(thread.join().is_err(), fails);
    }
}

#[test]
fn callers_that_compete_for_few_places_all_get_one() {
    let (executor, runs) = (at_most(2), Counter::new());
    let callers = [(); 4].map(|()| {
        let (handle, runs) = (executor.handle(), runs.clone());
        Background::start(move || {
            for run in (0..50).map(|_| runs.task()) {
                handle.spawn(async { run() }).unwrap();
                assert!(handle.thread_count() <= 2);
            }
        })
    });
    callers.into_iter().for_each(Background::join);
    eventually("all have run", || runs.get() == 200);
}

#[test]
fn try_spawn_does_not_wait_for_room_in_the_carriers_queue() {
    let (executor, gate) = (at_most(2000), executor_testkit::Gate::new());
    let carriers = cpu_bound() - 1;
    (0..carriers).for_each(|_| executor.execute(gate.task()).unwrap());
    gate.await_arrivals(carriers);
    let accepted = (0..)
        .take_while(|_| executor.try_spawn(async {}).is_ok())
        .count();
    assert_eq!((accepted, executor.thread_count()), (1024, 1024));
    gate.open();
}
