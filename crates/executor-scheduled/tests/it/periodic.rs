//! When periodic tasks run, and how they end.

use crate::rig::*;

/// When the runs start, up to `until`, of a task that is first due at 10.
fn starts(periodic: Periodic, cost: fn(usize) -> u64, until: u64) -> Vec<u128> {
    let rig = Rig::new(single().threads(2));
    let (starts, mut body) = rig.timed(cost);
    let run = move || {
        body();
        Continue::<(), ()>(())
    };
    rig.schedule_periodic(ms(10), periodic, run).unwrap();
    rig.run_until(until);
    starts.entries()
}

fn every_ten(missed_ticks: MissedTicks) -> Periodic {
    Periodic::fixed_rate(ms(10)).with_missed_ticks(missed_ticks)
}

/// The second run, which starts at 20, takes just over a second.
fn one_stall(run: usize) -> u64 {
    if run == 2 { 1005 } else { 0 }
}

#[test]
fn a_fixed_rate_does_not_drift_by_the_time_that_runs_take() {
    let rig = Rig::new(single());
    let (starts, body) = rig.timed(|run| run as u64 % 9);
    rig.schedule_at_fixed_rate(ms(5), ms(10), body).unwrap();
    rig.run_until(1000);
    assert_eq!(starts.entries(), Vec::from_iter((5..1000).step_by(10)));
}

#[test]
fn a_fixed_rate_does_not_drift_by_late_starts() {
    for policy in [MissedTicks::Burst, MissedTicks::Skip, MissedTicks::Delay] {
        let rig = Rig::new(single());
        let task = rig.schedule_periodic(ms(10), every_ten(policy), || Continue::<(), ()>(()));
        rig.jump(ms(17));
        assert_eq!(task.unwrap().delay(), ms(3), "{policy:?}");
    }
}

#[test]
fn a_fixed_delay_counts_from_the_end_of_each_run() {
    let rig = Rig::new(single());
    let (starts, body) = rig.timed(|run| if run == 2 { 25 } else { 3 });
    rig.schedule_with_fixed_delay(ms(5), ms(10), body).unwrap();
    rig.run_until(70);
    assert_eq!(starts.entries(), [5, 18, 53, 66]);
}

#[test]
fn missed_ticks_are_all_made_up_by_default() {
    let expected = [&[10, 20][..], &[1025; 100], &[1030, 1040]].concat();
    assert_eq!(
        starts(Periodic::fixed_rate(ms(10)), one_stall, 1045),
        expected
    );
}

#[test]
fn skipping_missed_ticks_keeps_to_the_original_times() {
    let starts = starts(every_ten(MissedTicks::Skip), one_stall, 1045);
    assert_eq!(starts, [10, 20, 1030, 1040]);
}

#[test]
fn delaying_after_missed_ticks_counts_afresh() {
    let starts = starts(every_ten(MissedTicks::Delay), one_stall, 1045);
    assert_eq!(starts, [10, 20, 1035, 1045]);
}

#[test]
fn runs_do_not_overlap_although_workers_are_idle() {
    let (rig, gate) = (Rig::new(single().threads(3)), Gate::new());
    rig.prestart_all_core_threads();
    rig.schedule_at_fixed_rate(NOW, ms(10), passing(&gate))
        .unwrap();
    gate.await_arrivals(1);
    rig.clock.advance(ms(1000));
    // Every missed tick would come before this.
    outcome(rig.schedule(NOW, || ()).unwrap()).unwrap();
    eventually("the others sleep", || rig.clock.sleepers() == 2);
    assert_eq!((gate.arrivals(), rig.stats().active), (1, 1));
    gate.open();
    rig.settle();
    assert_eq!(gate.arrivals(), 101);
}

#[test]
fn a_repeat_keeps_its_seniority_in_a_tie() {
    let (rig, log) = (Rig::new(single()), Log::new());
    rig.schedule(ms(2), log.task("older")).unwrap();
    rig.schedule_at_fixed_rate(ms(1), ms(1), log.task("tick"))
        .unwrap();
    rig.schedule(ms(2), log.task("younger")).unwrap();
    rig.run_until(2);
    assert_eq!(log.entries(), ["tick", "older", "tick", "younger"]);
}

#[test]
fn a_task_stops_itself_with_a_value() {
    let (rig, mut runs) = (Rig::new(single()), 0);
    let count_to_three = move || {
        runs += 1;
        if runs == 3 { Break(runs) } else { Continue(()) }
    };
    let task = rig.schedule_periodic(NOW, Periodic::fixed_delay(ms(1)), count_to_three);
    rig.run_until(10);
    assert_eq!(outcome(task.unwrap()).unwrap(), 3);
    assert_eq!((rig.stats().queued, rig.stats().completed), (0, 3));
}

#[test]
fn no_run_follows_a_cancel_between_runs() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let task = rig
        .schedule_at_fixed_rate(NOW, ms(1), counting(&runs))
        .unwrap();
    rig.run_until(2);
    assert_eq!(task.state(), TaskState::Pending);
    assert!(task.cancel());
    rig.run_until(10);
    assert_eq!((runs.get(), rig.stats().queued), (3, 0));
}

#[test]
fn a_cancel_during_a_run_makes_it_the_last() {
    let (rig, gate) = (Rig::new(single().remove_on_cancel(false)), Gate::new());
    let task = rig
        .schedule_at_fixed_rate(NOW, ms(1), passing(&gate))
        .unwrap();
    gate.await_arrivals(1);
    assert!(task.cancel());
    gate.open();
    rig.settle();
    assert_eq!(rig.stats().queued, 0);
    rig.run_until(10);
    assert_eq!(gate.arrivals(), 1);
}

#[test]
fn a_days_schedule_runs_on_a_manual_clock() {
    let rig = Rig::new(single().threads(2));
    let (polls, backups, reports) = (Counter::new(), Counter::new(), Counter::new());
    let minute = HOUR / 60;
    rig.schedule_at_fixed_rate(minute, minute, counting(&polls))
        .unwrap();
    rig.schedule_with_fixed_delay(HOUR, 6 * HOUR, counting(&backups))
        .unwrap();
    rig.schedule(24 * HOUR, reports.task()).unwrap();
    for minutes in 1..=24 * 60 {
        rig.jump(minute);
        assert_eq!(polls.get(), minutes);
    }
    assert_eq!((backups.get(), reports.get()), (4, 1));
}
