//! So many starts a second.

use super::{SECOND, Timers};
use executor_core::kit::{RoomWatch, contract};
use executor_factories::{
    CompletableFuture, DirectExecutor, FutureTask, ManualExecutor, PoolHandle, RateLimit,
    RateLimitedExecutor, RejectReason, Rejected, RunState, StageError, Stats, Task, TaskError,
    Terminated, ThreadPoolExecutor, WaitError, prelude::*,
};
use executor_testkit::{Counter, PATIENCE, Probe, eventually};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

fn build(limit: RateLimit, timers: &Timers, on: impl Executor + 'static) -> RateLimitedExecutor {
    (limit
        .clock(timers.clock.clone())
        .build(timers.handle.clone(), on))
    .unwrap()
}

#[test]
fn a_burst_starts_at_once_and_the_rest_evenly_and_in_order() {
    let (timers, (log, starts)) = (Timers::new(), std::sync::mpsc::channel());
    let limited = build(RateLimit::per_second(4).burst(3), &timers, DirectExecutor);
    for _ in 0..2 {
        for n in 0..6 {
            let log = log.clone();
            limited.execute(move || log.send(n).unwrap()).unwrap();
        }
        assert!(starts.try_iter().eq(0..3));
        for n in 3..6 {
            timers.advance(SECOND / 4 - Duration::from_nanos(1));
            assert_eq!(starts.try_iter().count(), 0);
            timers.advance(Duration::from_nanos(1));
            assert!(starts.try_iter().eq([n]));
        }
        assert_eq!(timers.pending(), 0, "an idle limit has no timer");
        timers.advance(3600 * SECOND);
    }
}

#[test]
fn tasks_that_the_executor_holds_up_do_not_start_in_a_bunch() {
    let (timers, pool) = (Timers::new(), Arc::new(ManualExecutor::new()));
    let limited = build(RateLimit::per_second(1).burst(2), &timers, pool.clone());
    (0..10).for_each(|_| limited.execute(|| ()).unwrap());
    (0..10).for_each(|_| timers.advance(SECOND));
    assert_eq!(pool.run_until_idle(), 2);
    timers.advance(Duration::ZERO);
    assert_eq!(pool.run_until_idle(), 0);
    timers.advance(SECOND);
    assert_eq!(pool.run_until_idle(), 1);
}

#[test]
fn a_full_queue_refuses_and_a_cancel_gives_back_its_place_and_its_timer() {
    let (timers, runs) = (Timers::new(), Counter::new());
    let limited = build(
        RateLimit::per_second(1).queue_capacity(1),
        &timers,
        DirectExecutor,
    );
    let [_, queued] = [(); 2].map(|()| limited.submit(runs.task()).unwrap());
    assert_eq!(
        limited.execute(runs.task()).unwrap_err().reason(),
        RejectReason::Saturated
    );
    assert!(queued.cancel());
    assert_eq!((limited.queued(), timers.pending()), (0, 0));
    limited.execute(runs.task()).unwrap();
    drop(limited);
    timers.advance(SECOND);
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_task_that_the_executor_refuses_comes_back_and_costs_no_start() {
    let (timers, pool, runs) = (
        Timers::new(),
        Arc::new(ManualExecutor::bounded(1)),
        Counter::new(),
    );
    let limited = build(RateLimit::per_second(1), &timers, pool.clone());
    pool.execute(|| ()).unwrap();
    let task = limited.execute(runs.task()).unwrap_err().into_task();
    pool.run_until_idle();
    limited.execute_task(task).unwrap();
    assert_eq!((pool.run_until_idle(), runs.get()), (1, 1));
}

#[test]
fn without_its_timer_the_queue_is_dropped_and_later_tasks_are_refused() {
    let timers = Timers::new();
    let limited = build(RateLimit::per_second(1), &timers, DirectExecutor);
    let [first, queued] = [(); 2].map(|()| limited.submit(|| ()).unwrap());
    timers.owner.shutdown_now();
    assert!(first.join().is_ok() && queued.is_cancelled());
    let late = CompletableFuture::run_async(&limited, || ()).join();
    assert!(matches!(
        late,
        Err(StageError::Rejected(RejectReason::Shutdown))
    ));
}

#[test]
fn a_scope_fits_the_bound_of_the_queue() {
    let pool = ThreadPoolExecutor::builder().threads(2).build().unwrap();
    let timer = executor_factories::new_scheduled_thread_pool(1).unwrap();
    let limit = RateLimit::per_second(10_000).queue_capacity(2);
    let limited = limit.build(timer.handle(), pool.handle()).unwrap();
    let results = limited.invoke_all((0..50).map(|n| move || n)).unwrap();
    assert!(results.into_iter().map(Result::unwrap).eq(0..50));
}

#[test]
fn a_task_that_expires_while_it_waits_ends_then_and_gives_back_its_place() {
    let timers = Timers::new();
    let builder = ThreadPoolExecutor::builder().clock(timers.clock.clone());
    let pool = builder.build().unwrap();
    for executor in [
        Arc::new(pool.handle()) as Arc<dyn Executor>,
        Arc::new(DirectExecutor),
    ] {
        let limited = build(RateLimit::new(1, 60 * SECOND), &timers, executor);
        limited.submit(|| ()).unwrap().join().unwrap();
        let (task, handle) = FutureTask::new(|| ()).split();
        for task in [task, Task::new(|| ())] {
            limited
                .execute_task(task.with_deadline(timers.clock.now() + SECOND))
                .unwrap();
        }
        timers.advance(SECOND);
        handle.wait_timeout(PATIENCE).unwrap();
        assert!(matches!(handle.join(), Err(TaskError::Expired)));
        eventually("both have left", || {
            limited.queued() + timers.pending() == 0
        });
    }
    assert_eq!(pool.stats().expired, 2);
}

#[test]
fn with_a_full_queue_room_underneath_wakes_nobody() {
    let (timers, probe) = (Timers::new(), Probe::new());
    let pool = ThreadPoolExecutor::builder()
        .queue_capacity(1)
        .build()
        .unwrap();
    let limited = build(
        RateLimit::per_second(1).queue_capacity(1),
        &timers,
        pool.handle(),
    );
    limited.submit(|| ()).unwrap().join().unwrap();
    let queued = limited.submit(|| ()).unwrap();
    let mut waiting = limited.submit_when_ready(|| ());
    assert!(probe.poll(&mut waiting).is_pending());
    pool.set_queue_capacity(10).unwrap();
    assert_eq!(probe.wakes().get(), 0);
    queued.cancel();
    assert_eq!(probe.wakes().get(), 1);
}

#[test]
fn zeros_are_refused_with_the_values() {
    let timers = Timers::new();
    for limit in [
        RateLimit::per_second(0),
        RateLimit::new(1, Duration::ZERO),
        RateLimit::per_second(1).burst(0),
    ] {
        let error = limit
            .build(timers.handle.clone(), DirectExecutor)
            .unwrap_err();
        assert!(error.to_string().contains("a rate limit of"));
    }
}

/// A pool whose tasks come through a limit that is never reached. A view has no life of its own.
struct Viewed<P>(RateLimitedExecutor, P);

impl<P: Executor> Executor for Viewed<P> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute_task(task)
    }
    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_execute_task(task)
    }
    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        self.0.watch_room(waker)
    }
}

impl<P: ExecutorService> ExecutorService for Viewed<P> {
    fn shutdown(&self) {
        self.1.shutdown();
    }
    fn shutdown_now(&self) -> Vec<Task> {
        self.1.shutdown_now()
    }
    fn run_state(&self) -> RunState {
        self.1.run_state()
    }
    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        self.1.await_termination(timeout)
    }
    fn terminated(&self) -> Terminated {
        self.1.terminated()
    }
    fn stats(&self) -> Stats {
        self.1.stats()
    }
    fn close(&self) {
        self.1.close();
    }
}

#[test]
fn below_its_limit_the_view_keeps_the_contract() {
    let timers = Timers::new();
    contract::check(contract::Shape::with_queue(2), |hooks| {
        let builder = ThreadPoolExecutor::builder().threads(2).hooks(hooks);
        let pool = builder.queue_capacity(contract::BOUND).build().unwrap();
        let handle: PoolHandle = pool.handle();
        let limited = build(
            RateLimit::per_second(1).burst(u32::MAX),
            &timers,
            handle.clone(),
        );
        (Viewed(limited.clone(), pool), Viewed(limited, handle))
    });
}
