//! A full executor never holds up the timer's thread.

use super::{SECOND, Timers};
use executor_factories::{
    CompletableFuture, DelayedExecutor, Factory, RateLimit, RejectReason, Rejected,
    RejectionPolicy, RetryPolicy, StageError, Task, ThreadPoolExecutor, prelude::*,
};
use executor_testkit::{Counter, Gate, watchdog};
use std::sync::{Arc, mpsc};

type Shared = Arc<dyn Executor>;
type Stage = CompletableFuture<u32>;

fn pool(policy: RejectionPolicy) -> ThreadPoolExecutor {
    let builder = ThreadPoolExecutor::builder().threads(1).queue_capacity(1);
    builder.rejection_policy(policy).build().unwrap()
}

/// Holds the only worker at a gate, and fills the queue.
fn fill(executor: &impl Executor) -> Gate {
    let gate = Gate::new();
    executor.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    while executor.try_execute(|| ()).is_ok() {}
    gate
}

/// Each way in which a timer hands work on. The work is due after a second, and gives 7.
const HAND_OFFS: [fn(&Timers, &Shared) -> Stage; 4] = [
    |timers, to| {
        Stage::supply_async(
            &DelayedExecutor::new(&timers.handle, SECOND, to.clone()),
            || 7,
        )
    },
    |timers, to| {
        (Stage::any_of([]).complete_on_timeout(6, &timers.handle, SECOND))
            .then_apply_async(to, |n| n + 1)
    },
    |timers, to| {
        let (policy, mut results) = (
            RetryPolicy::new().backoff(SECOND, SECOND),
            vec![Ok(7), Err("no")],
        );
        let retry = policy.run(&timers.handle, to, move || results.pop().unwrap());
        executor_testkit::eventually("the first attempt has failed", || timers.pending() > 0);
        retry
    },
    |timers, to| {
        let limit = RateLimit::per_second(1).clock(timers.clock.clone());
        let limited = limit.build(timers.handle.clone(), to.clone()).unwrap();
        limited.submit(|| ()).unwrap().join().unwrap();
        Stage::supply_async(&limited, || 7)
    },
];

/// Makes each hand-off fall due while the executor is full, and passes on its stage and the gate.
fn when_full<E: ExecutorService + 'static>(make: fn() -> (E, Shared), check: fn(Stage, Gate, &E)) {
    for hand_off in HAND_OFFS {
        watchdog(move || {
            let (timers, (owner, executor)) = (Timers::new(), make());
            let stage = hand_off(&timers, &executor);
            let gate = fill(&executor);
            let unrelated = Stage::any_of([]).or_timeout(&timers.handle, 2 * SECOND);
            timers.advance(2 * SECOND);
            assert!(matches!(
                unrelated.result_now(),
                Some(Err(StageError::TimedOut))
            ));
            check(stage, gate, &owner);
        });
    }
}

/// A retry keeps the error of its first attempt, and any other stage has the refusal.
#[track_caller]
fn assert_refused(outcome: Result<u32, StageError>, expected: RejectReason) {
    match outcome.unwrap_err() {
        StageError::Rejected(reason) => assert_eq!(reason, expected),
        other => assert_eq!(other.to_string(), "a stage failed: no"),
    }
}

fn runs_once_there_is_room<E>(stage: Stage, gate: Gate, _: &E) {
    assert!(!stage.is_done());
    gate.open();
    assert_eq!(stage.join().unwrap(), 7);
}

macro_rules! with_handle {
    ($make:expr) => {
        || {
            let owner = $make;
            let handle: Shared = Arc::new(owner.handle());
            (owner, handle)
        }
    };
}

#[test]
fn work_waits_without_a_thread_for_an_executor_that_would_block() {
    fn factory() -> Factory {
        Factory::new().bound(1)
    }
    when_full(
        with_handle!(factory().fixed_thread_pool(1).unwrap()),
        runs_once_there_is_room,
    );
    when_full(
        with_handle!(factory().single_thread_executor().unwrap()),
        runs_once_there_is_room,
    );
    when_full(
        with_handle!(factory().work_stealing_pool_with(1).unwrap()),
        runs_once_there_is_room,
    );
    when_full(
        with_handle!(factory().thread_per_task_executor().unwrap()),
        runs_once_there_is_room,
    );
}

#[test]
fn caller_runs_does_not_run_it_on_the_timers_thread() {
    when_full(
        with_handle!(pool(RejectionPolicy::CallerRuns)),
        runs_once_there_is_room,
    );
}

#[test]
fn it_also_waits_for_a_wrapper_that_cannot_tell_of_room() {
    struct Wrapper(Shared);
    impl Executor for Wrapper {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.0.execute_task(task)
        }
        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.0.try_execute_task(task)
        }
    }
    let make = || {
        let (owner, handle) = with_handle!(pool(RejectionPolicy::Block))();
        (owner, Arc::new(Wrapper(handle)) as Shared)
    };
    when_full(make, runs_once_there_is_room);
}

#[test]
fn a_policy_that_refuses_still_does() {
    when_full(
        with_handle!(pool(RejectionPolicy::Abort)),
        |stage, gate, _| {
            let outcome = stage.result_now();
            gate.open();
            assert_refused(outcome.unwrap(), RejectReason::Saturated);
        },
    );
}

#[test]
fn a_shutdown_fails_the_work_that_waits_for_room() {
    when_full(
        with_handle!(pool(RejectionPolicy::Block)),
        |stage, gate, pool| {
            pool.shutdown();
            assert_refused(stage.join(), RejectReason::Shutdown);
            gate.open();
        },
    );
}

#[test]
fn delayed_tasks_that_wait_for_room_keep_their_order_and_are_bounded() {
    let (timers, pool, (log, order)) =
        (Timers::new(), pool(RejectionPolicy::Block), mpsc::channel());
    let (gate, later) = (
        fill(&pool),
        DelayedExecutor::new(&timers.handle, SECOND, pool.handle()),
    );
    for n in 0..1024 {
        let log = log.clone();
        later.execute(move || log.send(n).unwrap()).unwrap();
    }
    timers.advance(SECOND);
    let refusal = later.execute(|| ()).map_err(|refused| refused.reason());
    gate.open();
    drop(log);
    assert_eq!(refusal, Err(RejectReason::Saturated));
    assert!(watchdog(move || order.iter().eq(0..1024)));
}

#[test]
fn a_cancelled_delayed_task_leaves_the_scheduler() {
    let (timers, drops) = (Timers::new(), Counter::new());
    let later = DelayedExecutor::new(&timers.handle, SECOND, timers.handle.clone());
    assert!(
        later
            .submit(drops.drop_token().captured())
            .unwrap()
            .cancel()
    );
    assert_eq!((timers.pending(), drops.get()), (0, 1));
}

#[test]
fn tasks_that_are_cancelled_while_they_wait_for_room_give_back_their_places() {
    let (timers, pool) = (Timers::new(), pool(RejectionPolicy::Block));
    let (gate, target) = (fill(&pool), Arc::new(pool.handle()));
    let later = DelayedExecutor::new(&timers.handle, SECOND, Arc::clone(&target));
    let before = pool.stats().rejected;
    let tasks = Vec::from_iter((0..1024).map(|_| later.submit(|| ()).unwrap()));
    timers.advance(SECOND);
    let counted = pool.stats().rejected - before;
    let was_full = later.execute(|| ()).is_err();
    tasks[500].cancel();
    let has_room = later.submit(|| ()).is_ok_and(|task| task.cancel());
    tasks.iter().for_each(|task| _ = task.cancel());
    drop(later);
    let references = Arc::strong_count(&target);
    gate.open();
    assert_eq!(
        (was_full, has_room, references, counted),
        (true, true, 1, 1)
    );
}
