//! An interrupt belongs to one task, and ends some waits but not others.

use crate::support::*;
use executor_pool::{
    Interrupted, InvokeError, RejectReason, RejectionPolicy, WaitError, interrupt,
};
use std::thread;
use std::time::Duration;

#[test]
fn a_cancel_interrupts_its_task_and_no_other() {
    let (pool, started, woken) = (fixed(2), Counter::new(), Log::new());
    let [first, second] = [1, 2].map(|n| {
        let (start, wake) = (started.task(), woken.task(n));
        let sleep = move || {
            start();
            interrupt::sleep(Duration::MAX).unwrap_err();
            wake();
        };
        pool.submit(sleep).unwrap()
    });
    let next = pool.submit(|| interrupt::sleep(BRIEFLY)).unwrap();
    started.await_at_least(2);
    first.cancel_and_interrupt();
    assert_eq!((value(next), woken.entries()), (Ok(()), vec![1]));
    second.cancel_and_interrupt();
}

#[test]
fn an_interrupt_that_races_the_end_of_its_task_never_reaches_the_next() {
    let pool = fixed(1);
    for round in 0..400 {
        let target = pool.submit(thread::yield_now).unwrap();
        let next = pool.submit(interrupt::is_requested).unwrap();
        (0..round % 200).for_each(|_| std::hint::spin_loop());
        target.cancel_and_interrupt();
        assert!(!value(next));
    }
}

#[test]
fn shutdown_now_interrupts_every_running_task_and_keeps_its_result() {
    on_every_queue(|kind| {
        let pool = kind.builder(1).threads(3).build().unwrap();
        let (started, unblocked) = (Counter::new(), Gate::new());
        let (start, gate) = (started.task(), unblocked.clone());
        let plain = move || {
            let opener = gate.clone();
            interrupt::with_unblocker(move || opener.open(), || (start(), gate.pass()));
        };
        pool.execute(plain).unwrap();
        let sleepers = [(); 2].map(|()| {
            let start = started.task();
            pool.submit(|| (start(), interrupt::sleep(Duration::MAX)).1)
                .unwrap()
        });
        started.await_at_least(3);
        assert!(pool.shutdown_now().is_empty());
        assert_eq!(sleepers.map(value), [Err(Interrupted); 2]);
        finish(&pool);
    });
}

#[test]
fn neither_a_shutdown_nor_tuning_interrupts_a_task() {
    let (pool, gate) = (fixed(2), Gate::new());
    let handles = [gate.task(), gate.task()].map(|pass| {
        let task = || {
            pass();
            interrupt::sleep(BRIEFLY)
        };
        pool.submit(task).unwrap()
    });
    gate.await_arrivals(2);
    pool.resize(1, 1).unwrap();
    pool.shutdown();
    gate.open();
    assert_eq!(handles.map(value), [Ok(()); 2]);
}

#[test]
fn it_ends_a_blocked_submit() {
    on_every_queue(|kind| {
        for policy in [
            RejectionPolicy::Block,
            RejectionPolicy::BlockFor(60 * MINUTE),
        ] {
            let (pool, gate) = saturated(kind.builder(1).rejection_policy(policy));
            let handle = pool.handle();
            let submitter = Background::blocked(move || handle.execute(|| ()));
            submitter.interrupt();
            assert_eq!(reason(submitter.join()), RejectReason::Interrupted);
            gate.open();
        }
    });
}

#[test]
fn it_ends_the_timed_waits_and_invoke_any() {
    let (pool, gate) = busy(builder());
    let [a, b, c, d] = [(); 4].map(|()| pool.handle());
    let waiters = [
        Background::blocked(move || a.await_termination(Duration::MAX)),
        Background::blocked(move || b.await_quiescence(Duration::MAX)),
        Background::blocked(move || match c.invoke_any([|| Ok::<(), ()>(())]) {
            Err(InvokeError::Wait(error)) => Err(error),
            other => panic!("{other:?}"),
        }),
    ];
    for waiter in waiters {
        waiter.interrupt();
        assert_eq!(waiter.join(), Err(WaitError::Interrupted));
    }
    let batch = Background::blocked(move || d.invoke_all_timeout([|| ()], Duration::MAX));
    batch.interrupt();
    assert!(batch.join().unwrap()[0].is_err());
    assert_eq!(pool.purge(), 2);
    gate.open();
}

#[test]
fn it_does_not_end_a_join() {
    let (pool, gate) = busy(builder());
    let queued = pool.submit(|| 7).unwrap();
    let waiter = Background::blocked(|| queued.join());
    waiter.interrupt();
    assert!(pool.await_quiescence(BRIEFLY).is_err());
    gate.open();
    assert_eq!(waiter.join().unwrap(), 7);
}

#[test]
fn it_does_not_end_a_close_or_a_drop_and_is_still_set_afterwards() {
    let (pool, gate) = busy(builder());
    let [a, b, observer] = [(); 3].map(|()| pool.handle());
    let closers = [
        Background::blocked(move || (a.close(), a.is_terminated(), interrupt::is_requested())),
        Background::blocked(move || (drop(pool), b.is_terminated(), interrupt::is_requested())),
    ];
    closers.iter().for_each(Background::interrupt);
    assert!(observer.await_termination(BRIEFLY).is_err());
    gate.open();
    assert_eq!(closers.map(Background::join), [((), true, true); 2]);
}
