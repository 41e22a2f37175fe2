//! A worker that joins a task of its own scheduler.

use crate::rig::*;

#[test]
fn every_worker_can_join_a_due_child() {
    let (rig, gate) = (Rig::new(single().threads(3)), Gate::new());
    let parents = [1, 2, 3].map(|n| {
        let (scheduler, pass) = (rig.handle(), gate.task());
        let parent = move || {
            pass();
            let timer = scheduler.schedule(NOW, move || n).unwrap();
            let task = scheduler.submit(move || 10 * n).unwrap();
            task.join().unwrap() + timer.join().unwrap()
        };
        rig.schedule(NOW, parent).unwrap()
    });
    gate.await_arrivals(3);
    gate.open();
    assert_eq!(parents.map(|parent| outcome(parent).unwrap()), [11, 22, 33]);
    rig.settle();
    assert_eq!(rig.stats().completed, 9);
}

#[test]
fn a_join_does_not_run_a_timer_early() {
    let rig = Rig::new(single().threads(2));
    let child = rig.schedule(HOUR, || ()).unwrap();
    let (canceller, joining) = (child.canceller(), Counter::new());
    let announce = joining.task();
    let parent = rig.submit(move || {
        announce();
        child.join()
    });
    let parent = parent.unwrap();
    joining.await_at_least(1);
    outcome(rig.schedule(NOW, || ()).unwrap()).unwrap();
    assert!(canceller.cancel());
    assert!(matches!(
        outcome(parent).unwrap(),
        Err(TaskError::Cancelled)
    ));
}

#[test]
fn with_strict_order_the_join_fails_and_the_timer_keeps_its_turn() {
    let (rig, runs) = (Rig::new(single().strict_order(true)), Counter::new());
    for delay in [NOW, HOUR] {
        let (scheduler, child) = (rig.handle(), runs.task());
        let parent = rig.submit(move || scheduler.schedule(delay, child).unwrap().join());
        let joined = outcome(parent.unwrap()).unwrap();
        assert!(matches!(joined, Err(TaskError::WouldDeadlock)));
    }
    rig.jump(HOUR);
    assert_eq!(runs.get(), 2);
}

#[test]
fn the_only_worker_runs_the_timer_that_it_joins_when_that_is_due() {
    let rig = Rig::new(single());
    let (starts, body) = rig.timed(|_| 0);
    let child = rig.schedule(ms(5), body).unwrap();
    let joining = Counter::new();
    let announce = joining.task();
    let parent = rig.submit(move || {
        announce();
        child.join()
    });
    joining.await_at_least(1);
    eventually("the joiner sleeps", || rig.clock.sleepers() == 1);
    rig.clock.advance(ms(5));
    outcome(parent.unwrap()).unwrap().unwrap();
    assert_eq!(starts.entries(), [5]);
}

#[test]
fn the_only_worker_can_join_a_task_that_needs_several_runs() {
    let scheduler = single().build().unwrap();
    let (own, mut attempts) = (scheduler.handle(), 0);
    let attempt = move || {
        attempts += 1;
        if attempts == 3 {
            Break(attempts)
        } else {
            Continue(())
        }
    };
    let retry = Periodic::fixed_delay(ms(1));
    let parent =
        scheduler.submit(move || own.schedule_periodic(NOW, retry, attempt).unwrap().join());
    assert_eq!(outcome(parent.unwrap()).unwrap().unwrap(), 3);
}
