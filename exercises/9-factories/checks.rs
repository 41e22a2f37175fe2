use grader::check::*;
use grader::sync::{Arc, Duration};

use super::answer::*;
use crate::future::Failure::{Cancelled, Panicked};
use crate::future::FutureTask;
use crate::rejection::{Config, Policy};

checks![
    futures_and_stages_get_their_outcomes,
    close_waits_and_then_tasks_are_rejected,
    a_discarded_task_cancels_its_future,
    a_task_that_is_handed_back_can_be_run_or_dropped,
    no_future_hangs_when_a_submit_races_with_shutdown_now,
    a_fixed_pool_is_bounded,
    a_single_thread_executor_is_bounded,
    a_cached_pool_is_bounded_and_shrinks,
];

fn executor(capacity: usize, policy: Policy) -> ThreadPoolExecutor {
    say(format!(
        "makes a pool of one worker: capacity {capacity}, {policy:?}"
    ));
    ThreadPoolExecutor::new(Config {
        core_size: 1,
        max_size: 1,
        keep_alive: Duration::ZERO,
        allow_core_thread_time_out: false,
        capacity,
        policy,
    })
}

fn accepted<T>(answer: Result<T, Rejected>) -> T {
    ensure(answer.is_ok(), "the task must not be rejected");
    answer.unwrap()
}

fn submit(
    executor: &ThreadPoolExecutor,
    number: u32,
    task: fn(u32) -> Task,
) -> Arc<FutureTask<()>> {
    say(format!("calls submit(task {number})"));
    accepted(executor.submit(task(number)))
}

fn futures_and_stages_get_their_outcomes() {
    let executor = executor(4, Policy::Abort);
    let value = accepted(executor.submit(|| 42));
    let panic = accepted(executor.submit(panic_in_task::<u32>));
    let stage = accepted(executor.supply_async(|| 10)).then_apply(|it| it + 1);
    let failed = accepted(executor.supply_async(panic_in_task::<u32>));
    let cancelled = submit(&executor, 1, task);
    call("cancel()", || cancelled.cancel());
    rest();
    expect(
        "the futures' outcomes",
        [value.get(), panic.get()],
        [Ok(42), Err(Panicked)],
    );
    expect(
        "the stages' outcomes",
        [stage.get_now(), failed.get_now()],
        [Ok(11), Err(Panicked)].map(Some),
    );
    ensure(started().is_empty(), "a cancelled task ran");
}

fn close_waits_and_then_tasks_are_rejected() {
    let executor = executor(1, Policy::Abort);
    submit(&executor, 1, task);
    submit(&executor, 2, task);
    call("close()", || executor.close());
    expect("the finished tasks", finished(), [1, 2]);
    let errors = (
        executor.submit(task(3)).err(),
        executor.supply_async(task(4)).err(),
    );
    expect("the errors", errors, (Some(Rejected), Some(Rejected)));
}

fn a_discarded_task_cancels_its_future() {
    let executor = executor(1, Policy::DiscardOldest);
    submit(&executor, 1, slow_task);
    say("calls supply_async(task 2)");
    let stage = accepted(executor.supply_async(task(2)));
    let future = submit(&executor, 3, task);
    submit(&executor, 4, task);
    expect("task 2's outcome", stage.get_now(), Some(Err(Cancelled)));
    expect(
        "task 3's outcome",
        call("get()", || future.get()),
        Err(Cancelled),
    );
}

fn a_task_that_is_handed_back_can_be_run_or_dropped() {
    let executor = executor(2, Policy::Abort);
    submit(&executor, 1, slow_task);
    let futures = [2, 3].map(|number| submit(&executor, number, task));
    say("calls shutdown_now(), runs the first task and drops the second");
    executor
        .shutdown_now()
        .into_iter()
        .take(1)
        .for_each(|task| task());
    expect(
        "the outcomes",
        futures.map(|it| call("get()", || it.get())),
        [Ok(()), Err(Cancelled)],
    );
}

fn no_future_hangs_when_a_submit_races_with_shutdown_now() {
    let executor = executor(1, Policy::Abort);
    submit(&executor, 1, task);
    rest();
    let same = executor.clone();
    race();
    spawn("stopper", move || {
        call("shutdown_now(), and drops the tasks", || {
            drop(same.shutdown_now())
        })
    });
    say("calls submit(task 2)");
    if let Ok(future) = executor.submit(task(2)) {
        let has_value = call("get()", || future.get()).is_ok();
        ensure(
            has_value == finished().contains(&2),
            "the future must have a value if and only if task 2 ran",
        );
    }
}

/// Floods an executor whose bound is 2, and then lets it finish.
fn expect_bounded(executor: ThreadPoolExecutor, threads: u32) {
    for number in 1..=threads + 2 {
        submit(&executor, number, slow_task);
        rest();
        expect(
            "the running tasks",
            started(),
            Vec::from_iter(1..=number.min(threads)),
        );
    }
    let last = threads + 3;
    let submitter = spawn("submitter", move || drop(submit(&executor, last, task)));
    rest();
    ensure(
        !submitter.is_finished(),
        "the bound is 2, so the submitter must wait for room",
    );
    (1..last).for_each(release);
    rest();
    expect("the finished tasks", finished(), Vec::from_iter(1..=last));
}

fn expect_workers_after(seconds: u64, workers: usize) {
    advance(seconds);
    rest();
    expect("the number of workers", live_workers(), workers);
}

fn a_fixed_pool_is_bounded() {
    say("calls new_fixed_thread_pool(2, 2)");
    expect_bounded(new_fixed_thread_pool(2, 2), 2);
    expect_workers_after(3_600, 2);
}

fn a_single_thread_executor_is_bounded() {
    say("calls new_single_thread_executor(2)");
    expect_bounded(new_single_thread_executor(2), 1);
    expect("the order of the tasks", started(), [1, 2, 3, 4]);
}

fn a_cached_pool_is_bounded_and_shrinks() {
    say("calls new_cached_thread_pool(2, 2)");
    expect_bounded(new_cached_thread_pool(2, 2), 2);
    expect_workers_after(59, 2);
    expect_workers_after(1, 0);
}
