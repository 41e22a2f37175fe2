//! The bound on pending tasks.

use crate::rig::*;

#[test]
fn the_default_bound_is_generous_and_finite() {
    let capacity = single().build().unwrap().queue_capacity();
    assert!((1_000_000..usize::MAX).contains(&capacity));
}

#[test]
fn past_the_bound_a_task_is_handed_back_whole() {
    let (rig, runs) = (
        Rig::new(single().name("full").queue_capacity(2)),
        Counter::new(),
    );
    let first = rig.schedule(HOUR, || ()).unwrap();
    rig.schedule(HOUR, || ()).unwrap();
    let refusals = [
        refusal(rig.schedule(HOUR, runs.task())),
        refusal(rig.schedule_at_fixed_rate(HOUR, HOUR, counting(&runs))),
        refusal(rig.execute(runs.task())),
    ];
    for refused in refusals {
        assert_eq!(refused.reason(), RejectReason::Saturated);
        assert!(refused.to_string().contains("full ["), "{refused}");
        assert_eq!(refused.into_task().run(), RunOutcome::Completed);
    }
    assert_eq!(
        (runs.get(), rig.stats().rejected, rig.stats().queued),
        (3, 3, 2)
    );
    first.cancel();
    rig.schedule(HOUR, || ()).unwrap();
}

#[test]
fn a_periodic_task_gets_its_next_run_although_its_place_was_taken() {
    let (rig, gate) = (Rig::new(single().queue_capacity(1)), Gate::new());
    rig.schedule_at_fixed_rate(NOW, ms(1), passing(&gate))
        .unwrap();
    gate.await_arrivals(1);
    rig.schedule(HOUR, || ()).unwrap();
    gate.open();
    rig.run_until(5);
    assert_eq!((gate.arrivals(), rig.stats().rejected), (6, 0));
    assert_eq!(
        refusal(rig.schedule(HOUR, || ())).reason(),
        RejectReason::Saturated
    );
}

#[test]
fn the_bound_can_be_raised_and_lowered_without_losing_a_timer() {
    let (rig, runs) = (Rig::new(single().queue_capacity(1)), Counter::new());
    let schedule = || rig.schedule(HOUR, runs.task());
    rig.set_queue_capacity(3).unwrap();
    assert_eq!((0..5).filter(|_| schedule().is_ok()).count(), 3);
    rig.set_queue_capacity(1).unwrap();
    rig.jump(HOUR);
    assert_eq!(runs.get(), 3);
    assert_eq!((0..5).filter(|_| schedule().is_ok()).count(), 1);
}
