use grader::check::*;

use super::answer::Pool;

checks![
    one_worker_runs_tasks_in_order,
    two_workers_run_two_tasks_at_once,
    a_task_can_submit_another,
    no_task_is_missed_by_a_worker_that_is_falling_asleep,
    two_workers_race_for_the_tasks,
    a_spurious_wake_up_does_no_harm,
    a_panic_costs_no_worker,
];

fn execute(pool: &Pool, number: u32, task: fn(u32) -> Task) {
    call(&format!("execute(task {number})"), || {
        pool.execute(task(number))
    });
}

fn one_worker_runs_tasks_in_order() {
    let pool = Pool::new(1);
    (1..=3).for_each(|number| execute(&pool, number, task));
    rest();
    expect("the order of the tasks", started(), [1, 2, 3]);
    ensure(!ran_on_main(1), "the caller ran the task itself");
}

fn two_workers_run_two_tasks_at_once() {
    let pool = Pool::new(2);
    (1..=3).for_each(|number| execute(&pool, number, slow_task));
    rest();
    expect("the running tasks", sorted(started()), [1, 2]);
    (1..=3).for_each(release);
    rest();
    expect("the finished tasks", finished(), [1, 2, 3]);
}

fn a_task_can_submit_another() {
    let pool = Pool::new(1);
    let same = pool.clone();
    pool.execute(Box::new(move || execute(&same, 1, task)));
    rest();
    expect("the finished tasks", finished(), [1]);
}

fn no_task_is_missed_by_a_worker_that_is_falling_asleep() {
    race();
    let pool = Pool::new(1);
    (1..=2).for_each(|number| execute(&pool, number, task));
    rest();
    expect("the finished tasks", finished(), [1, 2]);
}

fn two_workers_race_for_the_tasks() {
    race();
    let pool = Pool::new(2);
    (1..=2).for_each(|number| execute(&pool, number, slow_task));
    rest();
    expect("the running tasks", sorted(started()), [1, 2]);
}

fn a_spurious_wake_up_does_no_harm() {
    let pool = Pool::new(1);
    wake_spuriously();
    execute(&pool, 1, task);
    rest();
    expect("the finished tasks", finished(), [1]);
}

fn a_panic_costs_no_worker() {
    let pool = Pool::new(1);
    pool.execute(Box::new(panic_in_task));
    execute(&pool, 1, task);
    rest();
    expect("the finished tasks", finished(), [1]);
}
