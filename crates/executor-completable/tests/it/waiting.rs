//! Joining, waiting and awaiting.

use crate::support::{Stage, new_threads};
use executor_completable::{Interrupted, WaitError};
use executor_testkit::{Background, Gate, Probe, block_on};
use std::task::Poll;
use std::time::Duration;

#[test]
fn every_joiner_wakes_with_the_value_before_a_slow_stage_has_run() {
    let (gate, (completer, stage)) = (Gate::new(), Stage::pending());
    stage.clone().then_run(gate.task());
    let joiners = [stage.clone(), stage].map(|stage| Background::blocked(|| stage.join()));
    let completing = Background::start(|| completer.complete(7));
    assert_eq!(joiners.map(|joiner| joiner.join().unwrap()), [7, 7]);
    gate.open();
    assert!(completing.join());
}

#[test]
fn a_timed_wait_gives_up_without_harming_the_stage() {
    let (completer, stage) = Stage::pending();
    for timeout in [Duration::ZERO, Duration::from_millis(1)] {
        assert_eq!(stage.wait_timeout(timeout), Err(WaitError::TimedOut));
    }
    assert!(stage.result_now().is_none());
    completer.complete(1);
    assert_eq!(stage.wait_timeout(Duration::ZERO), Ok(()));
}

#[test]
fn an_interrupt_ends_a_wait_but_not_a_join() {
    let (completer, stage) = Stage::pending();
    let twin = stage.clone();
    let waiter = Background::blocked(move || twin.wait());
    let joiner = Background::blocked(|| stage.join());
    waiter.interrupt();
    joiner.interrupt();
    assert_eq!(waiter.join(), Err(Interrupted));
    completer.complete(1);
    assert_eq!(joiner.join().unwrap(), 1);
}

#[test]
fn a_stage_can_be_awaited() {
    let stage = Stage::supply_async(&new_threads(), || 6).then_apply(|n| n * 7);
    assert_eq!(block_on(stage).unwrap(), 42);
}

#[test]
fn only_the_latest_waker_of_each_clone_is_woken() {
    let (completer, mut stage) = Stage::pending();
    let (mut twin, [old, new, other]) = (stage.clone(), [(); 3].map(|()| Probe::new()));
    assert!(old.poll(&mut stage).is_pending());
    assert!(other.poll(&mut twin).is_pending());
    assert!(new.poll(&mut stage).is_pending());
    completer.complete(1);
    assert_eq!(
        [&old, &new, &other].map(|probe| probe.wakes().get()),
        [0, 1, 1]
    );
    assert!(matches!(new.poll(&mut stage), Poll::Ready(Ok(1))));
    assert!(stage.is_done() && !stage.cancel() && stage.result_now().is_none());
    assert_eq!(twin.join().unwrap(), 1);
}

#[test]
fn a_future_that_has_been_polled_can_still_take_a_stage() {
    let (probe, (completer, mut stage)) = (Probe::new(), Stage::pending());
    assert!(probe.poll(&mut stage).is_pending());
    let next = stage.then_apply(|n| n + 1);
    completer.complete(1);
    assert_eq!((probe.wakes().get(), next.join().unwrap()), (0, 2));
}
