//! What counts as room in the submission queue, and what a cancel gives back.

use crate::{builder, occupy, pool, waiting};
use executor_core::runtime::Moment;
use executor_forkjoin::prelude::*;
use executor_forkjoin::{RejectReason, Task, fork};
use executor_testkit::{Background, Counter, Gate, PATIENCE};

#[test]
fn each_idle_worker_is_room_for_one_task() {
    let (pool, gate) = (builder(8).queue_capacity(1).build().unwrap(), Gate::new());
    (0..9).for_each(|_| pool.execute(gate.task()).unwrap());
    gate.await_arrivals(8);
    let refused = pool.execute(|| ()).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Saturated);
    gate.open();
}

#[test]
fn a_caller_with_no_more_handles_than_workers_is_never_refused() {
    let pool = builder(4).queue_capacity(1).build().unwrap();
    for _ in 0..2000 {
        let handles = [(); 4].map(|()| pool.submit(|| ()).unwrap());
        handles.into_iter().for_each(|it| it.join().unwrap());
    }
}

#[test]
fn a_cancel_gives_its_room_to_a_blocked_submitter() {
    let pool = waiting(1).queue_capacity(3).build().unwrap();
    let (gate, handle) = (occupy(&pool), pool.handle());
    let [first, middle, last] = [1, 2, 3].map(|number| pool.submit(move || number).unwrap());
    let submitter = Background::blocked(move || handle.submit(|| 4).unwrap());
    middle.cancel();
    let late = submitter.join();
    assert_eq!(pool.queued_submission_count(), 3);
    gate.open();
    assert_eq!([first, last, late].map(|it| it.join().unwrap()), [1, 3, 4]);
    pool.await_quiescence(PATIENCE).unwrap();
}

#[test]
fn cancelled_forks_do_not_pile_up() {
    let pool = pool(1);
    let fork_and_cancel = || {
        (0..10_000).for_each(|_| assert!(fork(|| ()).cancel()));
        pool.queued_task_count()
    };
    assert!(pool.invoke(fork_and_cancel).unwrap() <= 64);
}

#[test]
fn the_capacity_changes_while_the_pool_runs() {
    let pool = waiting(1).queue_capacity(1).build().unwrap();
    let (gate, runs, handle) = (occupy(&pool), Counter::new(), pool.handle());
    pool.execute(runs.task()).unwrap();
    let task = runs.task();
    let submitter = Background::blocked(move || handle.execute(task));
    pool.set_queue_capacity(2).unwrap();
    submitter.join().unwrap();

    pool.set_queue_capacity(1).unwrap();
    assert!(pool.set_queue_capacity(0).is_err() && pool.try_execute(|| ()).is_err());
    assert_eq!((pool.queue_capacity(), pool.stats().queued), (1, 2));
    gate.open();
    runs.await_at_least(2);
}

#[test]
fn looking_at_the_oldest_submission_keeps_the_order() {
    let (pool, (log, order)) = (pool(1), std::sync::mpsc::channel());
    let gate = occupy(&pool);
    let oldest = || pool.handle().oldest_queued(Moment::ORIGIN);
    assert!(oldest().is_none());
    for (name, log) in [("first", log.clone()), ("second", log)] {
        let task = Task::new(move || log.send(name).unwrap());
        pool.execute_task(task.with_name(name)).unwrap();
        assert_eq!(oldest().unwrap().0.name(), Some("first"));
    }
    gate.open();
    assert_eq!(Vec::from_iter(order), ["first", "second"]);
}
