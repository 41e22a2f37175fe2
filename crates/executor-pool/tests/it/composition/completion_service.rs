//! `CompletionService`.

use crate::support::*;
use executor_pool::{CompletionService, Interrupted, WaitError};
use std::sync::Arc;
use std::time::Duration;

#[test]
fn handles_arrive_in_the_order_in_which_tasks_end() {
    let (service, gates) = (
        CompletionService::new(fixed(3)),
        [(); 3].map(|()| Gate::new()),
    );
    for (index, gate) in gates.iter().cloned().enumerate() {
        service.submit(move || (gate.pass(), index).1).unwrap();
    }
    assert!(service.poll().is_none());
    assert_eq!(
        service.poll_timeout(Duration::ZERO).unwrap_err(),
        WaitError::TimedOut
    );
    for index in [2, 0, 1] {
        gates[index].open();
        assert_eq!(value(service.poll_timeout(PATIENCE).unwrap()), index);
    }
    assert_eq!((service.outstanding(), service.results().count()), (0, 0));
}

#[test]
fn a_taker_wakes_when_a_queued_task_is_cancelled_or_dropped() {
    for is_dropped in [true, false] {
        let (pool, gate) = busy(builder());
        let service = CompletionService::new(pool.handle());
        let canceller = service.submit(|| ()).unwrap();
        let taker = Background::blocked(move || service.take());
        match is_dropped {
            true => drop(pool.shutdown_now()),
            false => assert!(canceller.cancel()),
        }
        assert_cancelled(taker.join().unwrap());
        gate.open();
    }
}

#[test]
fn a_taker_waits_for_a_first_task_or_an_interrupt() {
    let service = Arc::new(CompletionService::new(fixed(1)));
    let take = || {
        let service = Arc::clone(&service);
        Background::blocked(move || service.take().map(value))
    };
    let (patient, interrupted) = (take(), take());
    interrupted.interrupt();
    assert_eq!(interrupted.join(), Err(Interrupted));
    service.submit(|| 42).unwrap();
    assert_eq!(patient.join(), Ok(42));
}

#[test]
fn several_takers_share_the_results_and_all_end() {
    let (pool, gate) = busy(builder());
    let service = Arc::new(CompletionService::new(pool));
    (1..=500).for_each(|n| drop(service.submit(move || n).unwrap()));
    let takers = [(); 3].map(|()| {
        let service = Arc::clone(&service);
        Background::start(move || service.results().map(Result::unwrap).sum::<u32>())
    });
    gate.open();
    assert_eq!(takers.map(Background::join).iter().sum::<u32>(), 125_250);
}

#[test]
fn a_refused_task_never_arrives_and_cancelled_ones_do() {
    let (pool, gate) = busy(builder().queue_capacity(1));
    let service = CompletionService::new(&pool);
    service.submit(|| ()).unwrap();
    service.try_submit(|| ()).unwrap_err();
    service.cancel_all();
    assert_cancelled(service.poll().unwrap());
    assert_eq!(service.outstanding(), 0);
    gate.open();
}

#[test]
fn the_only_worker_runs_what_it_takes() {
    let answer = on_worker(&fixed(1), |pool| {
        let service = CompletionService::new(pool);
        service.submit(|| 42).unwrap();
        value(service.take().unwrap())
    });
    assert_eq!(answer, 42);
}

#[test]
fn a_worker_runs_what_a_taker_on_another_pool_could_not() {
    let (pool, gate, other_pool) = (fixed(1), Gate::new(), fixed(1));
    let service = Arc::new(CompletionService::new(pool.handle()));
    let take = || {
        let service = Arc::clone(&service);
        move || service.take().map(value)
    };
    let (pass, take_at_home) = (gate.task(), take());
    let at_home = pool.submit(move || (pass(), take_at_home()).1).unwrap();
    service.submit(|| 42).unwrap();

    // It tries the task after 10 ms. The test must also pass if it has not got that far.
    let abroad = other_pool.submit(take()).unwrap();
    assert_eq!(abroad.wait_timeout(20 * BRIEFLY), Err(WaitError::TimedOut));
    abroad.cancel_and_interrupt();
    other_pool.close();

    gate.open();
    assert_eq!(value(at_home), Ok(42));
}
