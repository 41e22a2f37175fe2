//! A free worker is room for a task that is due.

use crate::rig::*;

#[test]
fn a_burst_is_accepted_up_to_the_workers_and_the_bound() {
    let rig = Rig::new(single().threads(4).queue_capacity(1));
    rig.prestart_all_core_threads();
    for round in 0..50 {
        let gate = Gate::new();
        let accepted = (0..10).filter(|n| match (n + round) % 2 {
            0 => rig.execute(gate.task()).is_ok(),
            _ => rig.schedule(NOW, gate.task()).is_ok(),
        });
        assert_eq!(accepted.count(), 5);
        gate.open();
        rig.settle();
    }
}

#[test]
fn a_caller_with_no_more_handles_than_threads_is_never_refused() {
    let rig = Rig::new(single().threads(3).queue_capacity(1));
    let _distant = rig.schedule(HOUR, || ()).unwrap();
    for _ in 0..500 {
        let task = rig.submit(|| ()).unwrap();
        let timer = rig.schedule(NOW, || ()).unwrap();
        task.join().unwrap();
        timer.join().unwrap();
    }
    assert_eq!(
        refusal(rig.schedule(HOUR, || ())).reason(),
        RejectReason::Saturated
    );
}

#[test]
fn a_worker_whose_result_is_delivered_is_room() {
    struct Lingers(Gate);

    impl Hooks for Lingers {
        fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
            self.0.pass();
        }
    }

    let gate = Gate::new();
    let rig = Rig::new(
        single()
            .threads(2)
            .queue_capacity(1)
            .hooks(Lingers(gate.clone())),
    );
    outcome(rig.submit(|| ()).unwrap()).unwrap();
    outcome(rig.schedule(NOW, || ()).unwrap()).unwrap();
    gate.await_arrivals(2);
    assert_eq!((0..10).filter(|_| rig.submit(|| ()).is_ok()).count(), 3);
    gate.open();
}

#[test]
fn a_watcher_is_woken_by_a_cancel_and_by_a_worker_that_becomes_free() {
    for cancels in [true, false] {
        let rig = Rig::new(single().threads(2).queue_capacity(1));
        let (busy, distant) = (rig.occupy(), rig.schedule(HOUR, || ()).unwrap());
        eventually("the other worker sleeps", || rig.clock.sleepers() == 1);
        refusal(rig.execute(|| ()));
        let wakes = Counter::new();
        let waker = executor_core::runtime::waker_calling(wakes.task());
        let _watch = rig.watch_room(&waker).expect("a scheduler can tell");
        match cancels {
            true => assert!(distant.cancel()),
            false => busy.open(),
        }
        wakes.await_at_least(1);
        rig.execute(|| ()).unwrap();
        busy.open();
    }
}
