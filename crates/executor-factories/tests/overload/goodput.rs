//! Replies in time under overload, in simulated time: tasks take 1 ms, and callers wait 50 ms.

use crate::rig::{Rig, ms};
use executor_factories::Shedding;
use executor_factories::prelude::*;
use executor_testkit::{Counter, PATIENCE};
use std::sync::mpsc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

const MILLISECONDS: usize = 800;

/// Offers `load` tasks in each millisecond, and returns the percentage of capacity that was in time.
fn percent_in_time(rig: Rig, load: usize) -> usize {
    let (started, starts) = mpsc::channel();
    let (finish, finishes) = mpsc::channel::<()>();
    let (finishes, in_time) = (Arc::new(Mutex::new(finishes)), Counter::new());
    let offer = || {
        for _ in 0..load {
            let (started, finishes) = (started.clone(), Arc::clone(&finishes));
            let (clock, arrival, in_time) = (rig.clock.clone(), rig.clock.now(), in_time.clone());
            _ = rig.executor.try_execute(move || {
                started.send(()).unwrap();
                let is_counted = finishes.lock().unwrap().recv().is_ok();
                if is_counted && clock.now() - arrival <= ms(50) {
                    in_time.increment();
                }
            });
        }
    };
    offer();
    starts.recv_timeout(PATIENCE).unwrap();
    for _ in 0..MILLISECONDS {
        rig.clock.advance(ms(1));
        offer();
        finish.send(()).unwrap();
        starts.recv_timeout(PATIENCE).unwrap();
    }
    drop(finish);
    rig.close();
    100 * in_time.get() / MILLISECONDS
}

#[test]
fn shedding_keeps_nine_tenths_of_the_capacity_at_twice_and_ten_times_the_load() {
    for (load, newest_first) in [(2, false), (2, true), (10, false), (10, true)] {
        for rig in Rig::each(1024) {
            let shedding = Shedding::default().newest_first(newest_first);
            rig.set_limits(Duration::MAX, Some(shedding));
            let percent = percent_in_time(rig, load);
            assert!(percent >= 90, "{percent}% at {load} times, {shedding:?}");
        }
    }
}

#[test]
fn a_bound_alone_is_in_time_only_until_the_queue_has_grown() {
    // Task `n` waits `n / 2` ms, so 99 are in time however long it goes on.
    assert_eq!(
        percent_in_time(Rig::each(1024).next().unwrap(), 2),
        100 * 99 / MILLISECONDS
    );
}
