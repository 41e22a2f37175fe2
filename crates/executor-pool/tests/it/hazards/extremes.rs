//! The largest and the smallest value of every setting.

use crate::support::*;
use executor_pool::{
    Growth, InvokeError, ManualClock, RejectReason, RejectionPolicy, TaskError, WaitError,
};
use executor_testkit::eventually;
use std::time::Duration;

/// Never, and lengths that overflow an `Instant` or a count of nanoseconds without being `MAX`.
const AGES: [Duration; 3] = [
    Duration::MAX,
    Duration::from_secs(u64::MAX),
    Duration::from_nanos(u64::MAX - 1),
];

#[test]
fn the_longest_timeouts_wait_for_the_event() {
    for age in AGES {
        let patient =
            (builder().queue_capacity(1)).rejection_policy(RejectionPolicy::BlockFor(age));
        let (pool, gate) = busy(patient);
        let queued = pool.submit(|| ()).unwrap();
        let [a, b, c, d, e] = [(); 5].map(|()| pool.handle());
        let waiters = [
            Background::blocked(move || queued.wait_timeout(age).is_ok()),
            Background::blocked(move || a.execute(|| ()).is_ok()),
            Background::blocked(move || b.await_quiescence(age).is_ok()),
            Background::blocked(move || c.invoke_all_timeout([|| ()], age).unwrap()[0].is_ok()),
            Background::blocked(move || d.invoke_any_timeout([|| Ok::<_, ()>(())], age).is_ok()),
        ];
        let closer = Background::blocked(move || e.await_termination(age));
        gate.open();
        assert_eq!(waiters.map(Background::join), [true; 5]);
        pool.shutdown();
        assert_eq!(closer.join(), Ok(()));
    }
}

#[test]
fn a_zero_timeout_fails_at_once_unless_the_event_has_happened() {
    on_storing_queues(|kind| {
        let zero = Duration::ZERO;
        let (pool, gate) = busy(
            kind.builder(1)
                .rejection_policy(RejectionPolicy::BlockFor(zero)),
        );
        let queued = pool.submit(|| ()).unwrap();
        assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
        let all = pool.invoke_all_timeout([|| ()], zero).unwrap();
        assert!(matches!(all[..], [Err(TaskError::Cancelled)]));
        let any = pool.invoke_any_timeout([|| Ok::<_, ()>(())], zero);
        assert!(matches!(any, Err(InvokeError::Wait(WaitError::TimedOut))));

        let waits = || {
            let (done, idle) = (queued.wait_timeout(zero), pool.await_quiescence(zero));
            [done, idle, pool.await_termination(zero)]
        };
        assert_eq!(waits(), [Err(WaitError::TimedOut); 3]);
        gate.open();
        finish(&pool);
        assert_eq!(waits(), [Ok(()); 3]);
    });
}

#[test]
fn the_longest_keep_alive_never_ends() {
    on_every_queue(|kind| {
        for age in AGES {
            let clock = ManualClock::new();
            let pool = kind.builder(1).threads(1).allow_core_timeout(true);
            let pool = pool.keep_alive(age).clock(clock.clone()).build().unwrap();
            assert!(pool.prestart_core_thread());
            idle_workers(&pool, &clock);
            clock.advance(100 * 365 * 24 * 60 * MINUTE);
            assert_eq!((idle_workers(&pool, &clock), pool.keep_alive()), (1, age));
        }
    });
}

#[test]
fn a_zero_keep_alive_retires_the_surplus_at_once() {
    let pool = Kind::Synchronous.builder(0).core_threads(1).max_threads(4);
    let pool = pool.keep_alive(Duration::ZERO).clock(ManualClock::new());
    let pool = pool.build().unwrap();
    occupy(&pool, 4).open();
    eventually("only the core is left", || pool.pool_size() == 1);
}

#[test]
fn a_zero_keep_alive_with_core_timeout_is_an_error_by_every_route() {
    let eager = || builder().keep_alive(Duration::ZERO);
    let error = eager().allow_core_timeout(true).build().unwrap_err();
    assert_mentions(&error, &["keep_alive", "0"]);
    let pool = eager().build().unwrap();
    assert_eq!(pool.set_allow_core_timeout(true), Err(error.clone()));
    let pool = builder().allow_core_timeout(true).build().unwrap();
    assert_eq!(pool.set_keep_alive(Duration::ZERO), Err(error));
}

#[test]
fn the_largest_maximum_and_capacity_mean_no_bound() {
    on_every_queue(|kind| {
        for (size, growth) in [
            (usize::MAX, Growth::QueueFirst),
            (usize::MAX, Growth::ThreadsFirst),
            (usize::MAX - 1, Growth::QueueFirst),
        ] {
            let pool = kind.builder(size).core_threads(1).max_threads(size);
            let pool = pool.growth(growth).build().unwrap();
            let gate = Gate::new();
            (0..20).for_each(|_| pool.execute(gate.task()).unwrap());
            assert_eq!(pool.max_threads(), size);
            gate.open();
            finish(&pool);
            assert_eq!(pool.completed_task_count(), 20);
        }
    });
}

#[test]
fn the_largest_core_and_stack_are_errors_that_name_the_value() {
    let (most, pool) = (usize::MAX, fixed(1));
    for error in [
        builder().threads(most).build().unwrap_err(),
        builder().core_threads(most).build().unwrap_err(),
        builder().stack_size(most).build().unwrap_err(),
        pool.resize(most, most).unwrap_err(),
        pool.set_core_threads(most).unwrap_err(),
    ] {
        assert_mentions(error, &[&most.to_string()]);
    }
    assert_eq!(pool.set_max_threads(most), Ok(()));
    assert_eq!(pool.set_queue_capacity(most), Ok(()));
    assert_eq!(value(pool.submit(|| 7).unwrap()), 7);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_stack_that_the_system_refuses_is_a_rejection() {
    let pool = builder().stack_size(1 << 60).build().unwrap();
    assert_eq!(reason(pool.execute(|| ())), RejectReason::SpawnFailed);
}
