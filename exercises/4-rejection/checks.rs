use grader::check::*;
use grader::sync::{Arc, Duration};

use super::answer::{Config, Policy, ThreadPool};

checks![
    core_then_queue_then_max_then_abort,
    caller_runs,
    discard,
    discard_oldest,
    a_discarded_task_is_dropped_outside_the_lock,
    block_waits_for_room,
    two_submitters_go_for_the_last_place,
    two_submitters_go_for_the_last_worker,
    two_submitters_discard_the_oldest,
    the_queue_empties_as_the_oldest_is_discarded,
    two_blocked_submitters_both_get_in,
    a_blocked_submitter_outlasts_the_last_worker,
    the_last_worker_retires_as_the_oldest_is_discarded,
];

fn config(policy: Policy) -> Config {
    Config {
        core_size: 1,
        max_size: 1,
        keep_alive: Duration::from_secs(60),
        allow_core_thread_time_out: false,
        capacity: 1,
        policy,
    }
}

/// A pool whose only worker is busy with task 1, and whose queue holds the tasks from 2 to `last`.
fn busy(config: Config, last: u32) -> Arc<ThreadPool> {
    say(format!(
        "makes a pool: capacity {}, {:?}",
        config.capacity, config.policy
    ));
    let pool = ThreadPool::new(config);
    execute(&pool, 1, slow_task);
    rest();
    for number in 2..=last {
        execute(&pool, number, task);
    }
    pool
}

/// Returns whether the task was accepted.
fn execute(pool: &Arc<ThreadPool>, number: u32, task: fn(u32) -> Task) -> bool {
    let execute = || pool.execute(task(number)).map_err(|_| "the task");
    call(&format!("execute(task {number})"), execute).is_ok()
}

fn finish() -> Vec<u32> {
    release(1);
    rest();
    finished()
}

fn core_then_queue_then_max_then_abort() {
    say("makes a pool: core size 1, capacity 2, maximum 2, Abort");
    let pool = ThreadPool::new(Config {
        max_size: 2,
        capacity: 2,
        ..config(Policy::Abort)
    });
    for (number, workers) in [(1, 1), (2, 1), (3, 1), (4, 2)] {
        ensure(execute(&pool, number, slow_task), "there was room for it");
        rest();
        expect("the number of workers", live_workers(), workers);
    }
    expect("the running tasks", started(), [1, 4]);
    say("calls execute(task 5)");
    let refused = pool.execute(task(5)).err();
    ensure(refused.is_some(), "task 5 must be refused");
    refused.into_iter().for_each(|task| task());
    (1..=4).for_each(release);
    advance(60);
    rest();
    expect("the finished tasks", finished(), [1, 2, 3, 4, 5]);
    expect("the number of workers", live_workers(), 1);
}

fn caller_runs() {
    let pool = busy(config(Policy::CallerRuns), 2);
    ensure(execute(&pool, 3, task), "only Abort hands a task back");
    ensure(ran_on_main(3), "the caller must run task 3");
    // With a lock held, this would never return.
    let same = pool.clone();
    let _ = pool.execute(Box::new(move || _ = execute(&same, 4, task)));
    expect("the finished tasks", finish(), [1, 2, 3, 4]);
}

fn discard() {
    let pool = busy(config(Policy::Discard), 2);
    ensure(execute(&pool, 3, task), "only Abort hands a task back");
    expect("the dropped tasks", dropped(), [3]);
    expect("the finished tasks", finish(), [1, 2]);
}

fn discard_oldest() {
    let pool = busy(
        Config {
            capacity: 2,
            ..config(Policy::DiscardOldest)
        },
        3,
    );
    ensure(execute(&pool, 4, task), "only Abort hands a task back");
    expect("the dropped tasks", dropped(), [2]);
    finish();
    expect("the order of the tasks", started(), [1, 3, 4]);
}

fn a_discarded_task_is_dropped_outside_the_lock() {
    struct SubmitsWhenDropped(Arc<ThreadPool>);
    impl Drop for SubmitsWhenDropped {
        fn drop(&mut self) {
            say("drops the oldest task, whose destructor calls the pool");
            execute(&self.0, 3, task);
        }
    }
    let pool = busy(config(Policy::DiscardOldest), 1);
    let captured = SubmitsWhenDropped(pool.clone());
    let _ = pool.execute(Box::new(move || drop(captured)));
    execute(&pool, 2, task);
    expect("the number of finished tasks", finish().len(), 2);
}

fn block_waits_for_room() {
    let pool = busy(config(Policy::Block), 2);
    let submitter = spawn("submitter", move || execute(&pool, 3, task));
    wake_spuriously();
    ensure(
        !submitter.is_finished(),
        "the queue is full, so it must wait",
    );
    release(1);
    ensure(submitter.join(), "only Abort hands a task back");
    rest();
    expect("the order of the tasks", started(), [1, 2, 3]);
}

fn two_submitters_go_for_the_last_place() {
    let pool = busy(config(Policy::Abort), 1);
    let same = pool.clone();
    race();
    let rival = spawn("rival", move || execute(&same, 3, task));
    ensure(
        execute(&pool, 2, task) != rival.join(),
        "there is one place, so exactly one task must be accepted",
    );
}

fn two_submitters_go_for_the_last_worker() {
    say("chooses a maximum of 2");
    let pool = busy(
        Config {
            max_size: 2,
            ..config(Policy::Abort)
        },
        2,
    );
    let same = pool.clone();
    race();
    let rival = spawn("rival", move || execute(&same, 4, slow_task));
    ensure(
        execute(&pool, 3, slow_task) != rival.join(),
        "one more worker may start, so exactly one task must be accepted",
    );
}

fn two_submitters_discard_the_oldest() {
    let pool = busy(config(Policy::DiscardOldest), 2);
    let same = pool.clone();
    race();
    let rival = spawn("rival", move || execute(&same, 4, task));
    ensure(
        execute(&pool, 3, task) & rival.join(),
        "only Abort hands a task back",
    );
    expect("the number of dropped tasks", dropped().len(), 2);
    expect("the number of finished tasks", finish().len(), 2);
}

fn the_queue_empties_as_the_oldest_is_discarded() {
    queue_as_the_worker_catches_up(config(Policy::DiscardOldest));
}

fn two_blocked_submitters_both_get_in() {
    let pool = busy(config(Policy::Block), 2);
    let same = pool.clone();
    spawn("rival", move || execute(&same, 4, task));
    race();
    release(1);
    execute(&pool, 3, task);
    rest();
    expect("the finished tasks", finished(), [1, 2, 3, 4]);
}

fn a_blocked_submitter_outlasts_the_last_worker() {
    queue_as_the_last_worker_retires(Policy::Block);
}

fn the_last_worker_retires_as_the_oldest_is_discarded() {
    queue_as_the_last_worker_retires(Policy::DiscardOldest);
}

fn queue_as_the_last_worker_retires(policy: Policy) {
    say("chooses a core size of 0 and no keep-alive");
    queue_as_the_worker_catches_up(Config {
        core_size: 0,
        keep_alive: Duration::ZERO,
        ..config(policy)
    });
}

fn queue_as_the_worker_catches_up(config: Config) {
    let pool = busy(config, 2);
    race();
    release(1);
    execute(&pool, 3, task);
    rest();
    ensure(!dropped().contains(&3), "task 3 is not the one to drop");
    ensure(finished().contains(&3), "task 3 is stranded in the queue");
}
