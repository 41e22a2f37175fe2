use super::{BRIEFLY, occupy, on_every_kind, on_tokio, pool};
use executor_factories::scheduled::trigger::Series;
use executor_factories::{
    CancelOnDrop, CompletableFuture, Exited, Periodic, TaskHandle, WaitError, interrupt,
    new_scheduled_thread_pool, new_virtual_thread_per_task_executor, prelude::*,
};
use executor_testkit::{Counter, Gate, PATIENCE, Probe, block_on};
use std::time::Duration;
use tokio::time::timeout;

static_assertions::assert_impl_all!(CancelOnDrop<TaskHandle<u8>>: Send, Sync, Unpin);
static_assertions::assert_impl_all!(Exited: Send, Sync, Unpin, Clone);

/// Counts once as it starts, and once more when it is interrupted.
fn sleeper(steps: &Counter) -> impl FnMut() + Send + use<> {
    let steps = steps.clone();
    move || {
        steps.increment();
        if interrupt::sleep(2 * PATIENCE).is_err() {
            steps.increment();
        }
    }
}

/// Lets a `timeout` drop the handle of a [`sleeper`].
#[track_caller]
fn assert_timeout_interrupts(handle: impl Future, steps: &Counter) {
    steps.await_at_least(1);
    assert!(on_tokio(async { timeout(BRIEFLY, handle).await.is_err() }));
    steps.await_at_least(2);
}

#[test]
fn a_timeout_stops_a_running_task() {
    on_every_kind(|owner, _| {
        let steps = Counter::new();
        let handle = owner.submit(sleeper(&steps)).unwrap();
        assert_timeout_interrupts(handle.cancel_on_drop(), &steps);
    });
}

#[test]
fn a_timeout_stops_timers_series_and_stages() {
    let (scheduler, hour) = (
        new_scheduled_thread_pool(1).unwrap(),
        Duration::from_secs(3600),
    );
    let steps = Counter::new();
    let timer = scheduler.schedule_at_fixed_rate(Duration::ZERO, hour, sleeper(&steps));
    let timer = timer.unwrap().cancel_on_drop();
    let exited = timer.exited();
    assert_timeout_interrupts(timer, &steps);
    block_on(exited);

    let steps = Counter::new();
    let series = Series::new(Periodic::fixed_rate(hour));
    let series = scheduler.schedule_series(series, sleeper(&steps));
    let series = series.unwrap().cancel_on_drop();
    assert!(series.run_now());
    let exited = series.exited();
    assert_timeout_interrupts(series, &steps);
    block_on(exited);

    let steps = Counter::new();
    let stage = CompletableFuture::run_async(&scheduler, sleeper(&steps)).then_apply(|()| 1);
    assert_timeout_interrupts(stage.cancel_on_drop(), &steps);
}

#[test]
fn a_drop_stops_a_virtual_thread_a_scoped_task_and_a_cancellers_task() {
    let (executor, drops) = (new_virtual_thread_per_task_executor(), Counter::new());
    let (token, nap) = (drops.drop_token(), executor.sleep(2 * PATIENCE));
    let thread = executor.spawn(async move { (nap.await, token) }).unwrap();
    let exited = thread.exited();
    drop(thread.cancel_on_drop());
    assert_eq!((exited.wait_timeout(PATIENCE), drops.get()), (Ok(()), 1));

    let (pool, steps) = (pool(1, 8), Counter::new());
    pool.scope(|scope| {
        let _task = scope.submit(sleeper(&steps)).unwrap().cancel_on_drop();
        steps.await_at_least(1);
    });
    assert_eq!(steps.get(), 2);

    let steps = Counter::new();
    let handle = pool.submit(sleeper(&steps)).unwrap();
    steps.await_at_least(1);
    drop(handle.canceller().cancel_on_drop());
    steps.await_at_least(2);
}

#[test]
fn the_loser_of_a_select_never_starts() {
    let (slow, quick, runs) = (pool(1, 8), pool(1, 8), Counter::new());
    let gate = occupy(&slow);
    let winner = on_tokio(async {
        tokio::select! {
            _ = slow.submit(runs.task()).unwrap().cancel_on_drop() => "slow",
            name = quick.submit(|| "quick").unwrap().cancel_on_drop() => name.unwrap(),
        }
    });
    gate.open();
    slow.close();
    assert_eq!((winner, runs.get()), ("quick", 0));
}

#[test]
fn the_plain_handle_can_be_had_back() {
    let pool = pool(1, 8);
    let gate = occupy(&pool);
    let handle = pool.submit(|| 42).unwrap().cancel_on_drop().into_inner();
    gate.open();
    assert_eq!(handle.join().unwrap(), 42);
}

#[test]
fn a_cancelled_task_has_exited_only_when_its_captures_and_result_are_gone() {
    on_every_kind(|owner, _| {
        let (gate, drops) = (Gate::new(), Counter::new());
        let (pass, capture, result) = (gate.task(), drops.drop_token(), drops.drop_token());
        let handle = owner.submit(move || {
            let _held = capture;
            pass();
            result
        });
        let handle = handle.unwrap();
        gate.await_arrivals(1);
        assert!(handle.cancel_and_interrupt() && handle.is_done());

        let (mut exited, first, last) = (handle.exited(), Probe::new(), Probe::new());
        drop(handle);
        assert_eq!(exited.wait_timeout(BRIEFLY), Err(WaitError::TimedOut));
        assert!(first.poll(&mut exited).is_pending() && last.poll(&mut exited).is_pending());
        assert!(last.poll(&mut exited.clone()).is_pending() && !exited.is_done());

        gate.open();
        last.wakes().await_at_least(1);
        assert_eq!((drops.get(), first.wakes().get()), (2, 0));
        assert!(last.poll(&mut exited).is_ready() && exited.wait().is_ok());
    });
}
