//! Stages on the real executors. `executor-completable` can test itself only on stand-ins.

use executor_factories::{
    CompletableFuture, Factory, ManualClock, ManualExecutor, StageError, interrupt,
    new_fixed_thread_pool, new_scheduled_thread_pool, new_work_stealing_pool_with, prelude::*,
    yield_now,
};
use executor_testkit::{Background, Counter, Gate, PATIENCE, watchdog};
use std::sync::Arc;
use std::time::Duration;

const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn the_only_worker_of_a_fork_join_pool_can_join_a_stage_that_needs_a_virtual_thread() {
    watchdog(|| {
        let pool = new_work_stealing_pool_with(1).unwrap();
        let handle = pool.handle();
        let parent = pool.submit(move || {
            let child = handle.spawn(async { (yield_now().await, 7).1 }).unwrap();
            CompletableFuture::from(child).join().unwrap()
        });
        assert_eq!(parent.unwrap().join().unwrap(), 7);
    });
}

#[test]
fn a_timeout_interrupts_the_work_and_spares_an_input_that_others_need() {
    let (pool, clock, started) = (
        new_fixed_thread_pool(2).unwrap(),
        ManualClock::new(),
        Counter::new(),
    );
    let timer = Factory::new()
        .clock(clock.clone())
        .scheduled_thread_pool(1)
        .unwrap();
    let (start, (give, given)) = (started.task(), std::sync::mpsc::channel());
    let endless =
        CompletableFuture::supply_async(&pool, || (start(), interrupt::sleep(Duration::MAX)));
    let shared = CompletableFuture::supply_async(&pool, move || {
        (given.recv().unwrap(), interrupt::is_requested())
    });
    let limited = endless
        .both(shared.clone())
        .or_timeout_and_interrupt(&timer, HOUR);
    started.await_at_least(1);

    clock.advance(HOUR);
    timer.await_quiescence(PATIENCE).unwrap();
    assert!(matches!(limited.join(), Err(StageError::TimedOut)));
    give.send(7).unwrap();
    assert_eq!(shared.join().unwrap(), (7, false));
    pool.await_quiescence(PATIENCE).unwrap();
}

#[test]
fn stages_that_end_in_time_leave_no_timer_in_the_scheduler() {
    let timer = Factory::new().bound(1).scheduled_thread_pool(1).unwrap();
    for n in 0..1000 {
        let (completer, stage) = CompletableFuture::pending();
        let limited = stage.or_timeout(&timer, HOUR);
        let succeeds = n % 2 == 0;
        succeeds.then(|| completer.complete(n));
        assert_eq!(
            (limited.join().is_ok(), timer.stats().queued),
            (succeeds, 0)
        );
    }
    assert_eq!(timer.stats().rejected, 0);
}

/// The worker sleeps in its join before the stage's task is queued, by each route.
#[test]
fn the_only_worker_is_woken_to_run_a_stage_that_is_queued_late() {
    let pool = new_fixed_thread_pool(1).unwrap();
    let fork_join = new_work_stealing_pool_with(1).unwrap();
    let scheduler = new_scheduled_thread_pool(1).unwrap();
    let executors: [Arc<dyn Executor>; 3] = [
        Arc::new(pool.handle()),
        Arc::new(fork_join.handle()),
        Arc::new(scheduler.handle()),
    ];
    for executor in executors {
        for (is_passed_on, is_race) in [(false, false), (true, false), (false, true), (true, true)]
        {
            let (held, (completer, source)) = (
                Arc::new(ManualExecutor::new()),
                CompletableFuture::pending(),
            );
            let first_stop: Arc<dyn Executor> = if is_passed_on {
                held.clone()
            } else {
                executor.clone()
            };
            let mut stage = source.then_apply_async(&first_stop, |n: u32| n + 1);
            if is_race {
                stage = stage.either(CompletableFuture::any_of([]));
            }
            let (send, joining) = std::sync::mpsc::channel();
            let joiner = executor
                .submit(move || (send.send(()), stage.join()).1)
                .unwrap();
            joining.recv().unwrap();
            let joiner = Background::blocked(|| joiner.join());
            completer.complete(6);
            (held.drain().into_iter()).for_each(|task| executor.execute_task(task).unwrap());
            assert_eq!(joiner.join().unwrap().unwrap(), 7);
        }
    }
}

#[test]
fn a_worker_that_joins_a_race_leaves_the_slow_racer_to_a_free_worker() {
    let pool = new_fixed_thread_pool(3).unwrap();
    pool.prestart_all_core_threads();
    let (handle, gate) = (pool.handle(), Gate::new());
    let pass = gate.task();
    let parent = pool.submit(move || {
        let slow = CompletableFuture::supply_async(&handle, || (pass(), "slow").1);
        slow.either(CompletableFuture::supply_async(&handle, || "quick"))
            .join()
    });
    let first = watchdog(|| parent.unwrap().join());
    gate.open();
    assert_eq!(first.unwrap().unwrap(), "quick");
}
