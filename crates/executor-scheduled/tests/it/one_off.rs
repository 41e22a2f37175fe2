//! When tasks that run once do so, and in what order.

use crate::rig::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::time::Instant;

#[test]
fn a_task_runs_at_its_deadline_and_not_a_nanosecond_sooner() {
    let rig = Rig::new(single());
    let task = rig.schedule(HOUR, || 42).unwrap();
    rig.jump(HOUR - Duration::from_nanos(1));
    assert_eq!(task.state(), TaskState::Pending);
    rig.jump(Duration::from_nanos(1));
    assert!(task.is_done());
    assert_eq!(task.join().unwrap(), 42);
}

#[test]
fn on_the_system_clock_no_task_is_early() {
    let scheduler = single().threads(3).build().unwrap();
    let timers = [9, 1, 5, 0, 3, 7].map(|delay| {
        let earliest = Instant::now() + ms(delay);
        let after = scheduler.schedule(ms(delay), Instant::now).unwrap();
        let at = scheduler.schedule_at(earliest, Instant::now).unwrap();
        (earliest, after, at)
    });
    for (earliest, after, at) in timers {
        assert!(outcome(after).unwrap() >= earliest);
        assert!(outcome(at).unwrap() >= earliest);
    }
}

#[test]
fn an_instant_is_read_on_the_schedulers_clock_and_may_be_past() {
    let (rig, log) = (Rig::new(single()), Log::new());
    let start = rig.clock().now();
    rig.jump(HOUR);
    rig.schedule_at(start + 2 * HOUR, log.task("future"))
        .unwrap();
    rig.schedule_at(start, log.task("past")).unwrap();
    rig.jump(HOUR - ms(1));
    assert_eq!(log.entries(), ["past"]);
    rig.jump(ms(1));
    assert_eq!(log.entries(), ["past", "future"]);
}

#[test]
fn equal_deadlines_run_in_order_of_submission() {
    let (rig, log) = (Rig::new(single()), Log::new());
    for id in 0..200 {
        rig.schedule(ms(200 - id), log.task(id)).unwrap();
        rig.clock.advance(ms(1));
    }
    rig.settle();
    assert_eq!(log.entries(), Vec::from_iter(0..200));
}

#[test]
fn execute_and_submit_take_their_turn_as_a_delay_of_zero() {
    let (rig, log) = (Rig::new(single()), Log::new());
    let busy = rig.occupy();
    rig.schedule(ms(2), log.task(6)).unwrap();
    rig.schedule(ms(1), log.task(1)).unwrap();
    rig.clock.advance(ms(1));
    rig.execute(log.task(2)).unwrap();
    rig.schedule(NOW, log.task(3)).unwrap();
    rig.submit(log.task(4)).unwrap();
    rig.schedule(NOW, log.task(5)).unwrap();
    rig.clock.advance(ms(1));
    busy.open();
    rig.settle();
    assert_eq!(log.entries(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn an_earlier_timer_wakes_a_worker_that_sleeps_for_a_later_one() {
    let rig = Rig::new(single());
    let late = rig.schedule(HOUR, || ()).unwrap();
    eventually("the worker sleeps", || rig.clock.sleepers() == 1);
    let early = rig.schedule(ms(1), || ()).unwrap();
    rig.jump(ms(1));
    assert!(early.is_done() && !late.is_done());
}

#[test]
fn timers_that_are_due_together_get_a_worker_each() {
    let (rig, gate) = (Rig::new(single().threads(4)), Gate::new());
    for _ in 0..4 {
        rig.schedule(HOUR, gate.task()).unwrap();
    }
    eventually("all workers sleep", || rig.clock.sleepers() == 4);
    rig.clock.advance(HOUR);
    gate.await_arrivals(4);
    gate.open();
}

#[test]
fn quiescence_waits_for_what_is_running_and_for_what_that_makes_due() {
    let (rig, gate, runs) = (Rig::new(single()), Gate::new(), Counter::new());
    let (scheduler, pass, child) = (rig.handle(), gate.task(), runs.task());
    let parent = move || {
        pass();
        scheduler.schedule(NOW, child).unwrap();
    };
    rig.schedule(HOUR, parent).unwrap();
    rig.schedule(2 * HOUR, runs.task()).unwrap();
    rig.clock.advance(HOUR);
    assert_eq!(rig.await_quiescence(NOW), Err(WaitError::TimedOut));
    gate.await_arrivals(1);
    assert_eq!(rig.await_quiescence(NOW), Err(WaitError::TimedOut));
    gate.open();
    rig.settle();
    assert_eq!(runs.get(), 1);
}

#[test]
fn batches_run_on_a_scheduler_that_has_timers() {
    let rig = Rig::new(single().threads(2).queue_capacity(3));
    rig.schedule(HOUR, || ()).unwrap();
    let squares = rig.invoke_all((0..20).map(|n| move || n * n)).unwrap();
    let sum: i32 = squares.into_iter().map(Result::unwrap).sum();
    assert_eq!(sum, 2470);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// A change either cancels its timer or gives it a new delay, as if it were new.
    #[test]
    fn timers_run_in_sorted_order_after_any_cancels_and_reschedules(
        delays in prop::collection::vec(1..8_u64, 1..40),
        changes in prop::collection::vec((0..40_usize, prop::option::of(1..8_u64)), 0..40),
        removes: bool,
    ) {
        let (rig, log) = (Rig::new(single().remove_on_cancel(removes)), Log::new());
        let mut expected: Vec<_> = delays.into_iter().enumerate().collect();
        let schedule = |&(id, delay)| rig.schedule(ms(delay), log.task(id)).unwrap();
        let timers: Vec<_> = expected.iter().map(schedule).collect();
        for (id, delay) in changes {
            let id = id % timers.len();
            let was_pending = expected.iter().any(|timer| timer.0 == id);
            expected.retain(|timer| timer.0 != id);
            let worked = match delay {
                Some(delay) => timers[id].reschedule(ms(delay)),
                None => timers[id].cancel(),
            };
            prop_assert_eq!(worked, was_pending);
            expected.extend(delay.filter(|_| worked).map(|delay| (id, delay)));
        }
        rig.jump(HOUR);
        expected.sort_by_key(|&(_, delay)| delay);
        prop_assert_eq!(log.entries(), Vec::from_iter(expected.into_iter().map(|(id, _)| id)));
    }
}
