//! Self-sizing on real pools. Hill climbing itself is tested on simulated ones, beside its code.

use crate::support::{Rig, await_rest, hold};
use executor_monitor::{MonitoredPool, SelfSizing, Settings, prelude::*};
use executor_testkit::{Gate, eventually};
use std::time::Duration;

#[track_caller]
fn let_time_pass_until(rig: &Rig, pool: &MonitoredPool, size: usize) {
    eventually("the pool has that size", || {
        rig.clock.advance(Duration::from_secs(1));
        let now = pool.settings().max_threads.unwrap();
        assert!((2..=4).contains(&now), "{now} threads");
        now == size
    });
}

#[test]
fn a_blocked_pool_grows_to_its_upper_bound_and_an_idle_one_shrinks_to_its_lower() {
    let rig = Rig::new();
    let [thread_pool, scheduler, fork_join, ..] = rig.every_kind();
    for pool in [thread_pool, scheduler, fork_join] {
        pool.tune(Settings::new().self_sizing(SelfSizing::between(2, 4)))
            .unwrap();
        let gate = Gate::new();
        (0..6).for_each(|_| pool.execute(gate.task()).unwrap());
        let_time_pass_until(&rig, &pool, 4);
        gate.await_arrivals(4);
        gate.open();
        await_rest(&pool);
        let_time_pass_until(&rig, &pool, 2);
    }
}

#[test]
fn sizes_are_the_users_again_once_it_is_off() {
    let rig = Rig::new();
    let (io, witness) = (rig.pool("io", 9, 10), rig.pool("witness", 4, 10));
    for pool in [&io, &witness] {
        pool.tune(Settings::new().self_sizing(SelfSizing::between(2, 4)))
            .unwrap();
    }
    assert_eq!(io.settings().max_threads, Some(4));
    assert!(io.tune(Settings::new().max_threads(30)).is_err());
    io.tune(Settings::new().self_sizing(SelfSizing::OFF).threads(4))
        .unwrap();
    let_time_pass_until(&rig, &witness, 2);
    assert_eq!(io.settings().max_threads, Some(4));
}

#[test]
fn activity_is_measured_against_the_upper_bound() {
    let rig = Rig::new();
    let io = rig.pool("io", 1, 10);
    io.tune(Settings::new().self_sizing(SelfSizing::between(1, 4)))
        .unwrap();
    let _held = hold(&io, "held");
    assert_eq!(io.snapshot().activity, Some(0.25));
}

#[test]
fn turning_it_off_brings_back_the_sizes_from_before() {
    let (rig, new) = (Rig::new(), Settings::new);
    let io = rig.pool("io", 4, 10);
    for (off, sizes) in [
        (new(), (4, 8)),
        (new().max_threads(30), (4, 30)),
        (new().max_threads(2), (2, 2)),
        (new().core_threads(9), (9, 9)),
    ] {
        io.tune(new().core_threads(4).max_threads(8)).unwrap();
        for most in [3, 2] {
            io.tune(new().self_sizing(SelfSizing::between(1, most)))
                .unwrap();
            assert_eq!(io.settings().max_threads, Some(most));
        }
        io.tune(off.self_sizing(SelfSizing::OFF)).unwrap();
        let now = io.settings();
        assert_eq!(now.core_threads.zip(now.max_threads), Some(sizes));
    }
}
