use grader::check::*;
use grader::sync::Arc;
use grader::sync::thread::JoinHandle;

use super::answer::{Failure, FutureTask, Outcome, submit};
use crate::pool::Pool;

checks![
    get_returns_what_the_body_returned,
    a_cancelled_task_never_runs,
    a_cancel_does_not_wait_for_the_body,
    a_panic_is_an_outcome,
    get_outlasts_a_spurious_wake_up,
    every_waiter_is_woken,
    two_threads_run_it_at_once,
    a_cancel_races_with_the_run,
    only_one_of_two_cancels_wins,
];

type Future = Arc<FutureTask<u32>>;

fn future(task: Task) -> Future {
    FutureTask::new(|| {
        task();
        42
    })
}

fn runner(future: &Future) -> JoinHandle<()> {
    let future = future.clone();
    spawn("runner", move || call("run()", || future.run()))
}

fn waiter(name: &str, future: &Future) -> JoinHandle<Outcome<u32>> {
    let future = future.clone();
    spawn(name, move || get(&future))
}

fn get(future: &Future) -> Outcome<u32> {
    call("get()", || future.get())
}

fn cancel(future: &Future) -> bool {
    call("cancel()", || future.cancel())
}

fn get_returns_what_the_body_returned() {
    let future = submit(&Pool::new(1), || 42);
    expect("the outcome", get(&future), Ok(42));
    expect("the answer to a late cancel", cancel(&future), false);
    call("run()", || future.run());
    expect("the outcome, asked for again,", get(&future), Ok(42));
}

fn a_cancelled_task_never_runs() {
    let future = future(task(1));
    let waiter = waiter("waiter", &future);
    rest();
    expect("the answer to the cancel", cancel(&future), true);
    expect("the outcome", waiter.join(), Err(Failure::Cancelled));
    call("run()", || future.run());
    ensure(started().is_empty(), "the body ran after the cancel");
    expect("the outcome", get(&future), Err(Failure::Cancelled));
}

fn a_cancel_does_not_wait_for_the_body() {
    let future = future(slow_task(1));
    let runner = runner(&future);
    rest();
    expect("the answer to the cancel", cancel(&future), true);
    expect("the outcome", get(&future), Err(Failure::Cancelled));
    release(1);
    runner.join();
    expect("the outcome, still,", get(&future), Err(Failure::Cancelled));
}

fn a_panic_is_an_outcome() {
    let future = future(Box::new(panic_in_task));
    runner(&future).join();
    expect("the outcome", get(&future), Err(Failure::Panicked));
}

fn get_outlasts_a_spurious_wake_up() {
    let future = future(task(1));
    let waiter = waiter("waiter", &future);
    wake_spuriously();
    call("run()", || future.run());
    expect("the outcome", waiter.join(), Ok(42));
}

fn every_waiter_is_woken() {
    let future = future(task(1));
    race();
    let waiters = ["waiter 1", "waiter 2"].map(|name| waiter(name, &future));
    call("run()", || future.run());
    expect("the outcomes", waiters.map(|it| it.join()), [Ok(42); 2]);
}

fn two_threads_run_it_at_once() {
    let future = future(task(1));
    race();
    let runner = runner(&future);
    call("run()", || future.run());
    runner.join();
    expect("the outcome", get(&future), Ok(42));
}

fn a_cancel_races_with_the_run() {
    let future = future(task(1));
    race();
    let (runner, waiter) = (runner(&future), waiter("waiter", &future));
    let outcome = match cancel(&future) {
        true => Err(Failure::Cancelled),
        false => Ok(42),
    };
    runner.join();
    expect("the waiter's outcome", waiter.join(), outcome);
    expect("the final outcome", get(&future), outcome);
}

fn only_one_of_two_cancels_wins() {
    let future = future(task(1));
    let same = future.clone();
    race();
    let rival = spawn("rival", move || cancel(&same));
    ensure(
        cancel(&future) != rival.join(),
        "exactly one cancel must return true",
    );
}
