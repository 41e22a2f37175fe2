use grader::check::*;
use grader::sync::{Arc, Duration};

use super::answer::ThreadPool;

checks![
    workers_start_on_demand_up_to_the_core_size,
    an_idle_worker_retires_after_its_keep_alive,
    a_task_starts_the_keep_alive_anew,
    a_spurious_wake_up_neither_shortens_nor_lengthens_it,
    two_submitters_start_one_worker,
    the_last_worker_retires_as_a_task_is_queued,
    two_workers_retire_as_a_task_is_queued,
];

fn pool(core_size: u32) -> Arc<ThreadPool> {
    say(format!(
        "makes a pool: core size {core_size}, keep-alive 60s"
    ));
    ThreadPool::new(core_size, Duration::from_secs(60))
}

fn execute(pool: &Arc<ThreadPool>, number: u32, task: fn(u32) -> Task) {
    call(&format!("execute(task {number})"), || {
        pool.execute(task(number))
    });
}

fn expect_workers(pool: &ThreadPool, workers: u32) {
    rest();
    expect("the number of threads", live_workers(), workers as usize);
    expect("pool_size()", pool.pool_size(), workers);
}

fn workers_start_on_demand_up_to_the_core_size() {
    let pool = pool(2);
    expect_workers(&pool, 0);
    for (number, workers) in [(1, 1), (2, 2), (3, 2), (4, 2)] {
        execute(&pool, number, slow_task);
        expect_workers(&pool, workers);
    }
    release(1);
    rest();
    expect("the tasks that have begun", started(), [1, 2, 3]);
}

fn an_idle_worker_retires_after_its_keep_alive() {
    let pool = pool(2);
    execute(&pool, 1, task);
    execute(&pool, 2, slow_task);
    advance(59);
    expect_workers(&pool, 2);
    advance(1);
    expect_workers(&pool, 1);
    release(2);
    advance(60);
    expect_workers(&pool, 0);
    execute(&pool, 3, task);
    expect_workers(&pool, 1);
    expect("the finished tasks", finished(), [1, 2, 3]);
}

fn a_task_starts_the_keep_alive_anew() {
    let pool = pool(1);
    for number in 1..=2 {
        execute(&pool, number, task);
        advance(40);
        expect_workers(&pool, 1);
    }
    advance(20);
    expect_workers(&pool, 0);
}

fn a_spurious_wake_up_neither_shortens_nor_lengthens_it() {
    let pool = pool(1);
    execute(&pool, 1, task);
    advance(40);
    wake_spuriously();
    expect_workers(&pool, 1);
    advance(20);
    expect_workers(&pool, 0);
}

fn two_submitters_start_one_worker() {
    let pool = pool(1);
    let same = pool.clone();
    race();
    spawn("rival", move || execute(&same, 2, task));
    execute(&pool, 1, task);
    expect_workers(&pool, 1);
    expect("the finished tasks", finished(), [1, 2]);
}

fn the_last_worker_retires_as_a_task_is_queued() {
    retire_as_a_task_is_queued(1);
}

fn two_workers_retire_as_a_task_is_queued() {
    retire_as_a_task_is_queued(2);
}

fn retire_as_a_task_is_queued(workers: u32) {
    let pool = pool(workers);
    (1..=workers).for_each(|number| execute(&pool, number, task));
    advance(60);
    race();
    let last = workers + 1;
    execute(&pool, last, task);
    rest();
    let why = format!("task {last} is stranded in the queue: no worker will take it");
    ensure(finished().contains(&last), &why);
    ensure(
        live_workers() <= workers as usize,
        "there are more workers than the core size",
    );
    expect("pool_size()", pool.pool_size() as usize, live_workers());
}
