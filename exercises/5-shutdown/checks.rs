use grader::check::*;
use grader::sync::{Arc, Duration};

use super::answer::ThreadPool;
use crate::rejection::{Config, Policy};

checks![
    an_unused_pool_terminates_at_once,
    shutdown_lets_the_queued_tasks_run,
    shutdown_now_hands_the_queued_tasks_back,
    idle_workers_leave,
    no_policy_is_asked_after_a_shutdown,
    shutdown_turns_blocked_submitters_away,
    shutdown_now_turns_blocked_submitters_away,
    a_worker_that_retires_does_not_end_the_pool,
    a_new_worker_races_with_shutdown,
    a_queued_task_races_with_shutdown,
    a_queued_task_races_with_shutdown_now,
    a_task_is_queued_with_no_worker_as_the_pool_shuts_down,
    a_task_is_queued_as_two_threads_shut_down,
    the_last_worker_retires_as_the_pool_shuts_down,
    discard_oldest_races_with_shutdown_now,
];

type Pool = Arc<ThreadPool>;

fn pool(core_size: u32, capacity: usize, policy: Policy) -> Pool {
    say(format!(
        "makes a pool: core size {core_size}, capacity {capacity}, {policy:?}"
    ));
    ThreadPool::new(Config {
        core_size,
        max_size: core_size.max(1),
        keep_alive: Duration::from_secs(60),
        allow_core_thread_time_out: false,
        capacity,
        policy,
    })
}

/// A pool whose only worker is busy with task 1, and whose queue is full of the tasks from 2 on.
fn full(capacity: u32, policy: Policy) -> Pool {
    let pool = pool(1, capacity as usize, policy);
    execute(&pool, 1, slow_task);
    rest();
    for number in 2..2 + capacity {
        execute(&pool, number, task);
    }
    pool
}

/// Returns whether the task was accepted.
fn execute(pool: &Pool, number: u32, task: fn(u32) -> Task) -> bool {
    let execute = || pool.execute(task(number)).map_err(|_| "the task");
    call(&format!("execute(task {number})"), execute).is_ok()
}

fn shutdown(pool: &Pool) -> Vec<Task> {
    call("shutdown()", || pool.shutdown());
    Vec::new()
}

fn shutdown_now(pool: &Pool) -> Vec<Task> {
    say("calls shutdown_now()");
    let unrun = pool.shutdown_now();
    say(format!("is handed back {} of the tasks", unrun.len()));
    unrun
}

fn await_termination(pool: &Pool) {
    call("await_termination()", || pool.await_termination());
    say("hears that the pool has terminated");
}

fn expect_no_workers(pool: &Pool) {
    rest();
    expect("the number of threads", live_workers(), 0);
    expect("pool_size()", pool.pool_size(), 0);
}

fn an_unused_pool_terminates_at_once() {
    for stop in [shutdown, shutdown_now] {
        let pool = pool(1, 1, Policy::Abort);
        stop(&pool);
        ensure(pool.is_shutdown(), "is_shutdown() must be true");
        await_termination(&pool);
        ensure(!execute(&pool, 1, task), "the task must be handed back");
        stop(&pool);
        expect_no_workers(&pool);
    }
}

fn shutdown_lets_the_queued_tasks_run() {
    let pool = full(2, Policy::Abort);
    shutdown(&pool);
    let waiters = ["waiter 1", "waiter 2"].map(|name| {
        let pool = pool.clone();
        spawn(name, move || await_termination(&pool))
    });
    rest();
    ensure(!waiters[0].is_finished(), "it terminated while task 1 ran");
    release(1);
    waiters.into_iter().for_each(|it| it.join());
    expect("the finished tasks", finished(), [1, 2, 3]);
    expect_no_workers(&pool);
}

fn shutdown_now_hands_the_queued_tasks_back() {
    let pool = full(2, Policy::Abort);
    shutdown(&pool);
    let unrun = shutdown_now(&pool);
    let same = pool.clone();
    let waiter = spawn("waiter", move || await_termination(&same));
    rest();
    ensure(!waiter.is_finished(), "it terminated while task 1 ran");
    release(1);
    waiter.join();
    expect("the finished tasks", finished(), [1]);
    unrun.into_iter().for_each(|task| task());
    expect("the order of the tasks", started(), [1, 2, 3]);
}

fn idle_workers_leave() {
    for stop in [shutdown, shutdown_now] {
        let pool = pool(2, 1, Policy::Abort);
        execute(&pool, 1, task);
        execute(&pool, 2, task);
        rest();
        stop(&pool);
        await_termination(&pool);
        expect_no_workers(&pool);
    }
}

fn no_policy_is_asked_after_a_shutdown() {
    use Policy::*;
    for policy in [CallerRuns, Discard, DiscardOldest, Block] {
        let pool = full(1, policy);
        shutdown(&pool);
        ensure(!execute(&pool, 3, task), "the task must be handed back");
    }
}

fn shutdown_turns_blocked_submitters_away() {
    turn_blocked_submitters_away(shutdown);
}

fn shutdown_now_turns_blocked_submitters_away() {
    turn_blocked_submitters_away(shutdown_now);
}

fn turn_blocked_submitters_away(stop: fn(&Pool) -> Vec<Task>) {
    let pool = full(1, Policy::Block);
    let submitters = [("submitter", 3), ("rival", 4)].map(|(name, number)| {
        let pool = pool.clone();
        spawn(name, move || execute(&pool, number, task))
    });
    rest();
    stop(&pool);
    for submitter in submitters {
        ensure(!submitter.join(), "the task must be handed back");
    }
}

fn a_worker_that_retires_does_not_end_the_pool() {
    let pool = pool(0, 1, Policy::Abort);
    execute(&pool, 1, task);
    advance(60);
    expect_no_workers(&pool);
    ensure(execute(&pool, 2, task), "the pool is still running");
    rest();
    expect("the finished tasks", finished(), [1, 2]);
}

/// Submits task 9 while `stop` is called. If it is accepted, it must have run or been handed back by the end.
fn submit_during(pool: &Pool, stop: fn(&Pool) -> Vec<Task>) {
    let same = pool.clone();
    race();
    let submitter = spawn("submitter", move || execute(&same, 9, task));
    let unrun = stop(pool);
    await_termination(pool);
    let has_run = finished().contains(&9);
    let is_accepted = submitter.join();
    expect_no_workers(pool);
    ensure(
        has_run == started().contains(&9),
        "task 9 ran after the pool had terminated",
    );
    match is_accepted {
        true => ensure(
            has_run == unrun.is_empty(),
            "task 9 was accepted, and was neither run nor handed back",
        ),
        false => ensure(
            !has_run && unrun.is_empty(),
            "task 9 was refused, and also kept",
        ),
    }
}

fn with_an_idle_worker() -> Pool {
    let pool = pool(1, 1, Policy::Abort);
    execute(&pool, 1, task);
    rest();
    pool
}

fn a_new_worker_races_with_shutdown() {
    submit_during(&pool(1, 1, Policy::Abort), shutdown);
}

fn a_queued_task_races_with_shutdown() {
    submit_during(&with_an_idle_worker(), shutdown);
}

fn a_queued_task_races_with_shutdown_now() {
    submit_during(&pool(0, 1, Policy::Abort), shutdown_now);
}

fn a_task_is_queued_with_no_worker_as_the_pool_shuts_down() {
    submit_during(&pool(0, 1, Policy::Abort), shutdown);
}

fn a_task_is_queued_as_two_threads_shut_down() {
    submit_during(&pool(0, 1, Policy::Abort), |pool| {
        let same = pool.clone();
        spawn("rival", move || drop(shutdown(&same)));
        shutdown_now(pool)
    });
}

fn the_last_worker_retires_as_the_pool_shuts_down() {
    let pool = pool(0, 1, Policy::Abort);
    execute(&pool, 1, task);
    advance(60);
    submit_during(&pool, shutdown);
}

fn discard_oldest_races_with_shutdown_now() {
    let pool = full(1, Policy::DiscardOldest);
    let same = pool.clone();
    race();
    let submitter = spawn("submitter", move || execute(&same, 3, task));
    let unrun = shutdown_now(&pool);
    let is_accepted = submitter.join();
    release(1);
    await_termination(&pool);
    ensure(
        finished() == [1],
        "a task was left in the queue by shutdown_now, and ran",
    );
    unrun.into_iter().for_each(|task| task());
    ensure(
        finished().contains(&3) == is_accepted,
        "task 3 must be handed back, by exactly one of the two calls",
    );
}
