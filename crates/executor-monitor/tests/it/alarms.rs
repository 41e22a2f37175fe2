//! When alarms fire, fall silent and recover.

use crate::support::{Rig, SECOND, await_rest, hold, queue};
use executor_monitor::AlarmKind::{Activity, QueueFill, QueueWait, Rejections, RunTime, Stall};
use executor_monitor::{Monitor, Settings, Thresholds, prelude::*};
use executor_testkit::{Counter, Events, Gate};
use std::time::Duration;
use tracing::Level;

const FIRES: bool = true;
const RECOVERS: bool = false;

#[test]
fn activity_fires_at_its_threshold() {
    let rig = Rig::with(Thresholds::new().activity(0.5));
    let io = rig.pool("io", 4, 1);
    let first = hold(&io, "first");
    assert_eq!(rig.check_after(SECOND), []);
    let second = hold(&io, "second");
    assert_eq!(rig.check_after(SECOND), [(Activity, FIRES)]);
    drop((first, second));
    await_rest(&io);
    assert_eq!(rig.check_after(SECOND), [(Activity, RECOVERS)]);
}

#[test]
fn a_full_queue_and_rejections_fire_by_default_and_go_to_tracing() {
    let (rig, events) = (Rig::new(), Events::of_pool("overflowing"));
    let io = rig.pool("overflowing", 1, 10);
    let _held = hold(&io, "held");
    queue(&io, 7);
    assert_eq!(rig.check_after(SECOND), []);
    queue(&io, 1);
    assert_eq!(rig.check_after(SECOND), [(QueueFill, FIRES)]);
    assert_eq!((0..5).filter(|_| io.execute(|| ()).is_err()).count(), 3);
    assert_eq!(rig.check_after(SECOND), [(Rejections, FIRES)]);
    assert_eq!(rig.check_after(SECOND), [(Rejections, RECOVERS)]);
    let warnings = [
        "the queue is 80% full",
        "3 tasks rejected since the last check",
    ];
    assert_eq!(events.messages(Level::WARN), warnings);
    assert_eq!(events.messages(Level::INFO), ["recovered"]);
}

#[test]
fn a_long_wait_fires_and_does_not_recover_while_the_queue_stands_still() {
    let rig = Rig::with(Thresholds::new().queue_wait(2 * SECOND));
    let (io, gate) = (rig.pool("io", 1, 10), Gate::new());
    let held = hold(&io, "held");
    io.execute(gate.task()).unwrap();
    queue(&io, 1);
    assert_eq!(rig.check_after(2 * SECOND), []);
    drop(held);
    gate.await_arrivals(1);
    let notices = [0; 2].map(|_| rig.check_after(SECOND));
    gate.open();
    assert_eq!(notices, [vec![(QueueWait, FIRES)], vec![]]);
    await_rest(&io);
    assert_eq!(rig.check_after(SECOND), []);
    assert_eq!(rig.check_after(SECOND), [(QueueWait, RECOVERS)]);
}

#[test]
fn a_long_run_is_named_while_it_lasts_in_every_kind_of_pool() {
    let rig = Rig::with(Thresholds::new().run_time(5 * SECOND));
    for pool in rig.every_kind() {
        let held = hold(&pool, "backup");
        assert_eq!(rig.check_after(4 * SECOND), []);
        assert_eq!(rig.check_after(SECOND), [(RunTime, FIRES)]);
        let alarm = &pool.snapshot().alarms[0];
        assert_eq!(
            (&*alarm.pool, alarm.task.as_deref()),
            (pool.name(), Some("backup"))
        );
        assert_eq!(alarm.message, "task \"backup\" has run for 5.0s");
        drop(held);
        await_rest(&pool);
        assert_eq!(
            rig.check_after(SECOND),
            [],
            "it ran too long since the last check too"
        );
        assert_eq!(rig.check_after(SECOND), [(RunTime, RECOVERS)]);
    }
}

#[test]
fn a_long_run_between_two_checks_is_not_missed() {
    let rig = Rig::with(Thresholds::new().run_time(SECOND));
    let (named, unnamed) = (rig.pool("named", 1, 10), rig.pool("unnamed", 1, 10));
    let (held, clock) = (hold(&named, "brief"), rig.clock.clone());
    unnamed
        .submit(move || clock.advance(SECOND))
        .unwrap()
        .join()
        .unwrap();
    drop(held);
    for pool in [&named, &unnamed] {
        queue(pool, 1);
        await_rest(pool);
    }
    assert_eq!(rig.check_after(SECOND), [(RunTime, FIRES); 2]);
    let tasks = [named, unnamed].map(|pool| pool.snapshot().alarms[0].task.clone());
    assert_eq!(tasks, [Some("brief".to_owned()), None]);
}

#[test]
fn a_stall_counts_from_when_work_is_queued_and_ends_when_a_task_does() {
    let rig = Rig::with(Thresholds::new().stall(10 * SECOND));
    let (io, gate) = (rig.pool("io", 1, 10), Gate::new());
    let held = hold(&io, "held");
    assert_eq!(rig.check_after(100 * SECOND), []);
    io.execute(gate.task()).unwrap();
    queue(&io, 1);
    let notices = [100, 9, 1].map(|seconds| rig.check_after(seconds * SECOND));
    drop(held);
    gate.await_arrivals(1);
    let after = rig.check_after(SECOND);
    gate.open();
    assert_eq!(notices, [vec![], vec![], vec![(Stall, FIRES)]]);
    assert_eq!(after, [(Stall, RECOVERS)]);
}

#[test]
fn timers_that_are_not_due_are_no_stall() {
    let rig = Rig::new();
    let [_, pool, ..] = rig.every_kind();
    pool.as_scheduler()
        .unwrap()
        .schedule(9_999 * SECOND, || ())
        .unwrap();
    assert_eq!([0; 3].map(|_| rig.check_after(100 * SECOND)).concat(), []);
}

#[test]
fn an_alarm_is_silent_for_a_while_even_if_it_flaps_and_then_reminds() {
    let rig = Rig::with(Thresholds::new().activity(1.0).silence(60 * SECOND));
    let io = rig.pool("io", 1, 1);
    let spell = || {
        let held = hold(&io, "held");
        let mut notices = rig.check_after(SECOND);
        assert_eq!(io.snapshot().alarms.len(), 1);
        drop(held);
        await_rest(&io);
        notices.extend(rig.check_after(SECOND));
        notices
    };
    assert_eq!(spell(), [(Activity, FIRES), (Activity, RECOVERS)]);
    assert_eq!(spell(), []);
    let _held = hold(&io, "held");
    let notices = [56, 1, 59, 1].map(|seconds| rig.check_after(seconds * SECOND).len());
    assert_eq!(notices, [0, 1, 0, 1]);
}

#[test]
fn a_pool_can_have_its_own_thresholds() {
    let rig = Rig::with(Thresholds::new().activity(1.0));
    let (loud, quiet) = (rig.pool("loud", 1, 1), rig.pool("quiet", 1, 1));
    quiet
        .tune(Settings::new().alarms(Thresholds::new().off(Activity)))
        .unwrap();
    let _held = [hold(&loud, "held"), hold(&quiet, "held")];
    assert_eq!(rig.check_after(SECOND), [(Activity, FIRES)]);
    assert_eq!(rig.monitor.recent_alarms()[0].pool, "loud");
}

#[test]
fn a_pool_that_leaves_ends_its_alarms() {
    let rig = Rig::with(Thresholds::new().activity(1.0));
    let io = rig.pool("io", 1, 1);
    let held = hold(&io, "held");
    assert_eq!(rig.check_after(SECOND), [(Activity, FIRES)]);
    drop(held);
    io.close();
    assert_eq!(rig.check_after(SECOND), [(Activity, RECOVERS)]);
}

#[test]
fn a_callback_that_blocks_or_panics_holds_up_neither_pools_nor_checks() {
    let (gate, delivered, events) = (Gate::new(), Counter::new(), Events::of_pool("noisy"));
    let (slow, counter) = (gate.clone(), delivered.clone());
    let builder = Monitor::builder()
        .interval(Duration::MAX)
        .alarms(Thresholds::new().activity(0.5).silence(Duration::ZERO))
        .on_alarm(move |_| {
            slow.pass();
            assert!(slow.arrivals() > 1, "expected");
        })
        .on_alarm(move |_| counter.increment());
    let rig = Rig::from(builder);
    let io = rig.pool("noisy", 2, 10);
    let held = hold(&io, "held");
    rig.monitor.check();
    gate.await_arrivals(1);
    (0..1_024 + 3).for_each(|_| rig.monitor.check());
    assert_eq!(io.submit(|| 42).unwrap().join().unwrap(), 42);
    gate.open();
    drop((held, rig));
    assert_eq!(
        (delivered.get(), events.messages(Level::ERROR).len()),
        (1 + 1_024, 3)
    );
}
