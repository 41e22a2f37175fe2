//! What timers cost. The allocator counts only the calling thread, which makes and frees them all.

use crate::rig::*;
use allocation_counter::measure;
use executor_testkit::{MILLION, RECYCLED_BLOCKS};

/// Its worker has started and sleeps, so that neither is counted.
fn warm_rig() -> Rig {
    let rig = Rig::new(single());
    rig.schedule(HOUR, || ()).unwrap();
    eventually("the worker sleeps", || rig.clock.sleepers() == 1);
    rig
}

#[test]
fn a_pending_timer_takes_at_most_128_bytes_at_any_size_of_the_queue() {
    let (rig, mut bytes) = (warm_rig(), 0);
    for hundreds in 1..=500 {
        let batch = measure(|| {
            for word in 0..100_usize {
                rig.schedule(2 * HOUR, move || word).unwrap();
            }
        });
        bytes += batch.bytes_current;
        let each = bytes / (100 * hundreds);
        assert!((16..=128).contains(&each), "{each} bytes at {hundreds}00");
    }
}

#[test]
fn a_million_timers_that_are_cancelled_at_once_take_no_room() {
    let rig = warm_rig();
    let used = measure(|| {
        for _ in 0..MILLION {
            assert!(rig.schedule(12 * HOUR, || ()).unwrap().cancel());
        }
    });
    assert!(used.bytes_max < 4096, "{used:?}");
}

#[test]
fn the_room_of_a_burst_is_given_back() {
    in_own_process(|| {
        let rig = warm_rig();
        let used = measure(|| {
            let schedule = |_| rig.schedule(2 * HOUR, || ()).unwrap();
            let timers: Vec<_> = (0..50_000).map(schedule).collect();
            assert!(timers.iter().all(ScheduledHandle::cancel));
        });
        assert!(
            used.bytes_current < 64 * 1024 + RECYCLED_BLOCKS * 80,
            "{used:?}"
        );
    });
}

#[test]
fn rescheduling_allocates_nothing() {
    let rig = warm_rig();
    let timers = [(); 50].map(|()| rig.schedule(2 * HOUR, || ()).unwrap());
    // The worker is kept away from the lock: a thread's first wait for one may allocate.
    let busy = rig.occupy();
    let used = measure(|| {
        for (turn, timer) in (1..5000).zip(timers.iter().cycle()) {
            assert!(timer.reschedule(HOUR / 50 * (turn * 37 % 101)));
        }
    });
    assert_eq!(used.count_total, 0);
    busy.open();
}
