//! Zero and the maximum, as each size and duration.

use crate::rig::*;

const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

#[test]
fn a_zero_period_is_an_error_that_says_so() {
    let rig = Rig::new(single());
    for refused in [
        refusal(rig.schedule_at_fixed_rate(HOUR, NOW, || ())),
        refusal(rig.schedule_with_fixed_delay(HOUR, NOW, || ())),
    ] {
        assert_eq!(refused.reason(), RejectReason::ZeroPeriod);
        assert!(refused.to_string().contains("period is zero"), "{refused}");
    }
    assert_eq!(rig.stats().queued, 0);
}

#[test]
fn zero_threads_or_room_is_an_error_that_says_so_and_changes_nothing() {
    let scheduler = single().queue_capacity(7).build().unwrap();
    for (error, complaint) in [
        (single().threads(0).build().unwrap_err(), "threads is 0"),
        (scheduler.set_threads(0).unwrap_err(), "threads is 0"),
        (
            single().queue_capacity(0).build().unwrap_err(),
            "capacity is 0",
        ),
        (
            scheduler.set_queue_capacity(0).unwrap_err(),
            "capacity is 0",
        ),
    ] {
        assert!(error.to_string().contains(complaint), "{error}");
    }
    assert_eq!((scheduler.threads(), scheduler.queue_capacity()), (1, 7));
}

#[test]
fn the_largest_sizes_work_or_are_refused() {
    let rig = Rig::new(single().queue_capacity(usize::MAX));
    outcome(rig.schedule(NOW, || ()).unwrap()).unwrap();
    if let Ok(scheduler) = single().threads(usize::MAX).build() {
        outcome(scheduler.schedule(NOW, || ()).unwrap()).unwrap();
        assert_eq!(scheduler.stats().pool_size, 1);
    }
}

#[test]
fn the_longest_delay_never_ends() {
    let rig = Rig::new(single());
    let timers = [
        rig.schedule(Duration::MAX, || ()).unwrap(),
        rig.schedule_at_fixed_rate(Duration::MAX, Duration::MAX, || ())
            .unwrap(),
        rig.schedule(HOUR, || ()).unwrap(),
    ];
    assert!(timers[2].reschedule(Duration::MAX));
    rig.jump(Duration::MAX);
    for timer in timers {
        assert_eq!(
            (timer.state(), timer.delay()),
            (TaskState::Pending, Duration::MAX)
        );
    }
}

#[test]
fn the_longest_period_gives_one_run() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let rate = |policy| Periodic::fixed_rate(Duration::MAX).with_missed_ticks(policy);
    let rates = [MissedTicks::Burst, MissedTicks::Skip, MissedTicks::Delay].map(rate);
    for periodic in rates
        .into_iter()
        .chain([Periodic::fixed_delay(Duration::MAX)])
    {
        let mut count = counting(&runs);
        let run = move || {
            count();
            Continue::<(), ()>(())
        };
        rig.schedule_periodic(HOUR, periodic, run).unwrap();
    }
    rig.jump(2 * HOUR);
    rig.jump(Duration::MAX);
    assert_eq!((runs.get(), rig.stats().queued), (4, 4));
}

#[test]
fn the_shortest_period_can_skip_a_century() {
    let rig = Rig::new(single());
    let periodic =
        Periodic::fixed_rate(Duration::from_nanos(1)).with_missed_ticks(MissedTicks::Skip);
    let task = rig.schedule_periodic(HOUR, periodic, || Continue::<(), ()>(()));
    rig.jump(100 * YEAR);
    assert_eq!(
        (rig.stats().completed, task.unwrap().delay().as_nanos()),
        (1, 1)
    );
}

#[test]
fn distant_timers_on_the_system_clock_do_not_hold_up_a_near_one() {
    let scheduler = single().build().unwrap();
    for delay in [Duration::MAX, Duration::MAX / 2, 500 * YEAR] {
        let distant = scheduler.schedule(delay, || ()).unwrap();
        outcome(scheduler.schedule(ms(1), || ()).unwrap()).unwrap();
        assert!(distant.delay() > 499 * YEAR);
    }
}
