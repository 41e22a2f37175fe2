//! A worker that would wait for its own pool runs the task itself, unless the order is strict.

use crate::support::*;
use executor_pool::{
    FutureTask, PoolHandle, RejectReason, RejectionPolicy, RunOutcome, TaskError, WaitError,
    interrupt,
};
use executor_testkit::{Call, Recorder};
use std::thread;

fn fibonacci(pool: &PoolHandle, n: u32) -> u32 {
    if n < 2 {
        return n;
    }
    let children = [1, 2].map(|less| {
        let theirs = pool.clone();
        pool.submit(move || fibonacci(&theirs, n - less)).unwrap()
    });
    children
        .into_iter()
        .map(|child| child.join().unwrap())
        .sum()
}

#[test]
fn a_tree_of_joins_finishes_on_any_number_of_workers() {
    on_every_queue(|kind| {
        for (threads, capacity) in [(1, 1), (1, 1000), (3, 2), (3, 1000)] {
            let pool = kind
                .builder(capacity)
                .rejection_policy(RejectionPolicy::Block);
            let pool = pool.threads(threads).build().unwrap();
            assert_eq!(on_worker(&pool, |pool| fibonacci(pool, 12)), 144);
            quiesce(&pool);
            let stats = pool.stats();
            assert_eq!(
                (stats.submitted, stats.completed, stats.active),
                (465, 465, 0)
            );
        }
    });
}

#[test]
fn a_joiner_runs_the_joined_task_and_no_other() {
    on_storing_queues(|kind| {
        let (pool, log) = (kind.builder(8).threads(1).build().unwrap(), Log::new());
        let theirs = log.clone();
        on_worker(&pool, move |pool| {
            let [_, joined, _] = [1, 2, 3].map(|n| pool.submit(theirs.task(n)).unwrap());
            joined.join().unwrap();
            theirs.push(0);
        });
        finish(&pool);
        assert_eq!(log.entries(), [2, 0, 1, 3]);
    });
}

#[test]
fn a_helped_task_has_its_hooks_its_wrapper_and_its_own_panic() {
    let (recorder, wraps) = (Recorder::new(), Counter::new());
    let pool = builder()
        .threads(1)
        .hooks(recorder.clone())
        .build()
        .unwrap();
    let count = wraps.task();
    let result = on_worker(&pool, |pool| {
        let (task, child) = FutureTask::new(|| panic!()).split();
        let task = task.with_name("child").wrap(|task| {
            count();
            task.run()
        });
        pool.execute_task(task).unwrap();
        child.join()
    });
    assert!(matches!(result, Err(TaskError::Panicked(_))));
    quiesce(&pool);
    let expected = [
        Call::ThreadStart,
        Call::Before("".into()),
        Call::Before("child".into()),
        Call::After("child".into(), RunOutcome::Panicked),
        Call::After("".into(), RunOutcome::Completed),
    ];
    assert_eq!((recorder.calls(), wraps.get()), (expected.to_vec(), 1));
}

#[test]
fn a_helped_task_and_its_joiner_have_separate_interrupts() {
    let (pool, gate, log) = (fixed(1), Gate::new(), Log::new());
    let (handle, pass, theirs) = (pool.handle(), gate.task(), log.clone());
    let parent = pool.submit(move || {
        let (child, cancellers) = std::sync::mpsc::channel::<executor_pool::Canceller>();
        let suicidal = handle.submit(move || cancellers.recv().unwrap().cancel_and_interrupt());
        let suicidal = suicidal.unwrap();
        child.send(suicidal.canceller()).unwrap();
        theirs.push(("child cancelled", suicidal.join().is_err()));
        theirs.push(("parent", interrupt::is_requested()));
        pass();
        let innocent = handle.submit(interrupt::is_requested).unwrap();
        theirs.push(("child", innocent.join().unwrap()));
        theirs.push(("parent", interrupt::is_requested()));
    });
    gate.await_arrivals(1);
    parent.unwrap().cancel_and_interrupt();
    gate.open();
    quiesce(&pool);
    let expected = [
        ("child cancelled", true),
        ("parent", false),
        ("child", false),
        ("parent", true),
    ];
    assert_eq!(log.entries(), expected);
}

#[test]
fn a_worker_helps_with_the_backlog_after_a_shutdown() {
    let answer = on_worker(&fixed(1), |pool| {
        let child = pool.submit(|| 7).unwrap();
        pool.shutdown();
        child.join().unwrap()
    });
    assert_eq!(answer, 7);
}

#[test]
fn a_timed_wait_does_not_help() {
    let waited = on_worker(&fixed(1), |pool| {
        pool.submit(|| ()).unwrap().wait_timeout(BRIEFLY)
    });
    assert_eq!(waited, Err(WaitError::TimedOut));
}

#[test]
fn nobody_but_the_pools_own_workers_helps() {
    let ((pool, gate), other) = (busy(builder().name("home")), fixed(1));
    let at_home = || thread::current().name() == Some("home-1");
    let [for_worker, for_thread] = [at_home; 2].map(|it| pool.submit(it).unwrap());
    let arrived = Counter::new();
    let arrive = arrived.task();
    let worker = other.submit(|| {
        arrive();
        for_worker.join()
    });
    arrived.await_at_least(1);
    let thread = Background::blocked(|| for_thread.join());
    gate.open();
    assert!(value(worker.unwrap()).unwrap() && thread.join().unwrap());
}

#[test]
fn a_worker_that_would_block_for_room_runs_the_task_itself() {
    on_every_queue(|kind| {
        for policy in [
            RejectionPolicy::Block,
            RejectionPolicy::BlockFor(60 * MINUTE),
        ] {
            let pool = kind
                .builder(1)
                .threads(1)
                .rejection_policy(policy)
                .build()
                .unwrap();
            assert!(on_worker(&pool, |pool| {
                (0..pool.queue_capacity()).for_each(|_| pool.execute(|| ()).unwrap());
                pool.submit(|| ()).unwrap().is_done()
            }));
            quiesce(&pool);
            assert_eq!(
                pool.completed_task_count(),
                2 + pool.queue_capacity() as u64
            );
        }
    });
}

#[test]
fn in_strict_order_a_worker_gets_an_error_and_the_queue_keeps_its_turn() {
    on_storing_queues(|kind| {
        let pool = kind
            .builder(2)
            .threads(1)
            .rejection_policy(RejectionPolicy::Block);
        let (pool, log) = (pool.strict_order(true).build().unwrap(), Log::new());
        let theirs = log.clone();
        on_worker(&pool, move |pool| {
            let [_, second] = [1, 2].map(|n| pool.submit(theirs.task(n)).unwrap());
            assert!(matches!(second.join(), Err(TaskError::WouldDeadlock)));
            assert_eq!(
                reason(pool.execute(theirs.task(3))),
                RejectReason::WouldDeadlock
            );
            theirs.push(0);
        });
        finish(&pool);
        assert_eq!(log.entries(), [0, 1, 2]);
    });
}

#[test]
fn in_strict_order_a_worker_may_join_what_is_done_or_elsewhere() {
    let (pool, other) = (
        builder().threads(1).strict_order(true).build().unwrap(),
        fixed(1),
    );
    let (earlier, other) = (pool.submit(|| 1).unwrap(), other.handle());
    let sum = on_worker(&pool, move |_| {
        earlier.join().unwrap() + other.submit(|| 2).unwrap().join().unwrap()
    });
    assert_eq!(sum, 3);
}

#[test]
fn strict_order_holds_while_the_only_worker_comes_and_goes() {
    on_every_queue(|kind| {
        let pool = kind
            .builder(2)
            .core_threads(0)
            .max_threads(1)
            .strict_order(true);
        let pool = pool
            .keep_alive(std::time::Duration::ZERO)
            .rejection_policy(RejectionPolicy::Block);
        let (pool, log) = (pool.build().unwrap(), Log::new());
        (0..200).for_each(|n| pool.execute(log.task(n)).unwrap());
        finish(&pool);
        assert_eq!(log.entries(), Vec::from_iter(0..200));
    });
}
