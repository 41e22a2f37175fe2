//! Shedding by delay. Each task moves the manual clock on by its length.

use crate::rig::{Kind, Rig, ms, result};
use executor_factories::prelude::*;
use executor_factories::{
    ManualClock, ManualExecutor, SharesBuilder, Shedding, TaskError, TaskHandle,
};
use executor_testkit::Log;
use std::time::Duration;

/// Submits `count` tasks of 1 ms at one moment, and returns how many ran. The rest must be shed.
fn burst(rig: &Rig, count: usize) -> usize {
    let gate = rig.block();
    let handles: Vec<_> = (0..count)
        .map(|_| one_ms(&*rig.executor, &rig.clock))
        .collect();
    gate.open();
    let errors: Vec<_> = handles
        .into_iter()
        .filter_map(|it| result(it).err())
        .collect();
    assert!(errors.iter().all(|it| matches!(it, TaskError::Shed)));
    count - errors.len()
}

fn one_ms(executor: &dyn Executor, clock: &ManualClock) -> TaskHandle<()> {
    let clock = clock.clone();
    executor.submit(move || clock.advance(ms(1))).unwrap()
}

#[test]
fn a_burst_that_drains_in_time_loses_nothing_and_a_longer_one_is_cut() {
    for rig in Rig::each(1024) {
        rig.set_limits(Duration::MAX, Some(Shedding::default()));
        // The wait is above the target from 6 ms on, so the interval ends at 106 ms.
        assert_eq!([burst(&rig, 106), burst(&rig, 106)], [106, 106]);
        assert_eq!(burst(&rig, 200), 106);
        // It is still overloaded, and keeps only what waits twice the target at most.
        assert_eq!(burst(&rig, 50), 11);
        rig.clock.advance(ms(101));
        assert_eq!(burst(&rig, 106), 106);
        let stats = rig.close();
        assert_eq!((stats.shed, stats.expired), (94 + 39, 0));
    }
}

#[test]
fn it_is_off_by_default_and_can_be_changed_live() {
    for rig in Rig::each(1024) {
        assert_eq!(burst(&rig, 200), 200);
        rig.set_limits(Duration::MAX, Some(Shedding::new(ms(2), ms(20))));
        assert_eq!(burst(&rig, 200), 23);
        rig.set_limits(Duration::MAX, None);
        assert_eq!(burst(&rig, 200), 200);
        rig.set_limits(
            Duration::MAX,
            Some(Shedding::new(Duration::MAX, Duration::MAX)),
        );
        assert_eq!(burst(&rig, 200), 200);
    }
}

#[test]
fn one_stall_sheds_nothing() {
    for rig in Rig::each(8) {
        rig.set_limits(Duration::MAX, Some(Shedding::default()));
        let gate = rig.block();
        let handles = [(); 8].map(|()| one_ms(&*rig.executor, &rig.clock));
        rig.clock.advance(ms(5000));
        gate.open();
        assert!(handles.into_iter().all(|handle| result(handle).is_ok()));
    }
}

#[test]
fn the_newest_goes_first_only_under_overload_and_never_where_order_is_promised() {
    for rig in Rig::each(1024) {
        rig.set_limits(Duration::MAX, Some(Shedding::default().newest_first(true)));
        let order = || {
            let (gate, log) = (rig.block(), Log::new());
            let handles = [1, 2, 3].map(|n| rig.executor.submit(log.task(n)).unwrap());
            gate.open();
            handles.into_iter().for_each(|it| result(it).unwrap());
            log.entries()
        };
        assert_eq!(order(), [1, 2, 3]);
        burst(&rig, 200);
        match rig.kind {
            Kind::Serial | Kind::Scheduler => assert_eq!(order(), [1, 2, 3]),
            _ => assert_eq!(order(), [3, 2, 1]),
        }
        rig.clock.advance(ms(101));
        assert_eq!(order(), [1, 2, 3]);
    }
}

#[test]
fn stale_tasks_give_their_places_to_a_new_one() {
    for rig in Rig::each(4) {
        rig.set_limits(Duration::MAX, Some(Shedding::new(ms(1), ms(10))));
        let gate = rig.block();
        let slow = [(); 4].map(|()| {
            let clock = rig.clock.clone();
            rig.executor.submit(move || clock.advance(ms(10))).unwrap()
        });
        gate.open();
        assert_eq!(
            slow.map(|it| result(it).is_ok()),
            [true, true, false, false]
        );
        let gate = rig.block();
        let stale = [(); 4].map(|()| rig.executor.submit(|| ()).unwrap());
        rig.clock.advance(ms(3));
        let live = rig.executor.try_submit(|| ()).unwrap();
        assert!(
            stale
                .into_iter()
                .all(|it| matches!(result(it), Err(TaskError::Shed)))
        );
        gate.open();
        result(live).unwrap();
    }
}

#[test]
fn a_flood_in_one_share_sheds_nothing_in_another() {
    let (clock, threads) = (ManualClock::new(), ManualExecutor::new());
    let builder = SharesBuilder::new()
        .clock(clock.clone())
        .shedding(Shedding::default());
    let shares = builder.build(threads.clone()).unwrap();
    let (flooded, quiet) = (shares.share("flooded"), shares.share("quiet"));
    for _ in 0..300 {
        (0..2).for_each(|_| drop(one_ms(&flooded, &clock)));
        threads.run_next();
    }
    assert!(flooded.stats().shed > 0);
    let burst: Vec<_> = (0..40).map(|_| one_ms(&quiet, &clock)).collect();
    threads.run_until_idle();
    assert!(burst.into_iter().all(|it| it.join().is_ok()));
    assert_eq!(quiet.stats().shed, 0);
}
