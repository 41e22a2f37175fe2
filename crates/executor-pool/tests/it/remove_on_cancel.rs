//! A cancelled task gives its place back at once, if the pool was built so.

use crate::support::*;
use executor_pool::{FutureTask, RejectReason, RejectionPolicy, Task};
use executor_testkit::block_on;

#[test]
fn a_queue_full_of_cancelled_tasks_refuses_live_ones_only_by_default() {
    on_storing_queues(|kind| {
        for removes in [false, true] {
            let (pool, gate) = busy(kind.builder(3).remove_on_cancel(removes));
            let handles = [
                pool.submit(|| ()).unwrap(),
                pool.try_submit(|| ()).unwrap(),
                block_on(pool.submit_async(|| ())).unwrap(),
            ];
            assert_eq!(reason(pool.submit(|| ())), RejectReason::Saturated);
            assert!(handles.iter().all(|handle| handle.cancel()));
            assert_eq!(pool.stats().queued, if removes { 0 } else { 3 });
            assert_eq!(pool.submit(|| ()).is_ok(), removes);
            gate.open();
            quiesce(&pool);
        }
    });
}

#[test]
fn the_other_tasks_keep_their_order() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(100).remove_on_cancel(true));
        let (send, order) = std::sync::mpsc::channel();
        let handles = Vec::from_iter((0..100).map(|number| {
            let send = send.clone();
            pool.submit(move || send.send(number).unwrap()).unwrap()
        }));
        for number in (0..100)
            .map(|step| (50 + 37 * step) % 100)
            .filter(|it| it % 3 != 0)
        {
            assert!(handles[number].cancel());
        }
        assert_eq!(pool.stats().queued, 34);
        gate.open();
        finish(&pool);
        assert!(order.try_iter().eq((0..100).step_by(3)));
    });
}

#[test]
fn a_task_that_was_cancelled_before_it_was_submitted_takes_no_place() {
    let (pool, gate) = busy(builder().remove_on_cancel(true));
    let (task, handle) = FutureTask::new(|| ()).split();
    handle.cancel();
    pool.execute_task(task.wrap(Task::run)).unwrap();
    assert_eq!(pool.stats().queued, 0);
    gate.open();
}

#[test]
fn a_cancel_lets_a_blocked_submitter_in() {
    let builder = builder().queue_capacity(1).remove_on_cancel(true);
    let (pool, gate) = busy(builder.rejection_policy(RejectionPolicy::Block));
    let (queued, handle) = (pool.submit(|| ()).unwrap(), pool.handle());
    let blocked = Background::blocked(move || handle.submit(|| ()).unwrap());
    drop(queued.cancel_on_drop());
    assert!(blocked.join().cancel());
    assert_eq!(pool.stats().queued, 0);
    gate.open();
    finish(&pool);
}
