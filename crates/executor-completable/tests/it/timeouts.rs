//! Time limits, the work that they stop, and the timers that they release.

use crate::support::{Manual, SECOND, Stage, ended, failure, new_threads};
use executor_completable::prelude::*;
use executor_completable::{CompletableFuture, RejectReason, interrupt};
use executor_testkit::{Counter, Gate, MILLION, PATIENCE};
use std::sync::mpsc;
use std::time::Duration;

/// A running stage. Once the gate opens, it reports whether it has been interrupted.
fn running(gate: &Gate) -> (Stage, impl FnOnce() -> bool + use<>) {
    let ((report, reported), arrivals, pass) = (mpsc::channel(), gate.arrivals(), gate.task());
    let stage = Stage::supply_async(&new_threads(), move || {
        pass();
        report.send(interrupt::is_requested()).unwrap();
        1
    });
    gate.await_arrivals(arrivals + 1);
    (stage, move || reported.recv_timeout(PATIENCE).unwrap())
}

#[test]
fn a_stage_times_out_when_its_time_is_up_and_no_sooner() {
    let (timer, (completer, source)) = (Manual::default(), Stage::pending());
    let limited = source.or_timeout(&timer, 2 * SECOND);
    timer.advance(SECOND);
    assert!(!limited.is_done());
    timer.advance(SECOND);
    assert_eq!(failure(limited), "TimedOut");
    assert!(!completer.complete(1));
}

#[test]
fn the_limit_covers_the_stages_before_it_and_not_those_after() {
    let (timer, executor) = (Manual::default(), Manual::default());
    let (_completer, source) = Stage::pending();
    let last = (source.complete_on_timeout(5, &timer, SECOND))
        .then_apply_async(&executor, |n| n + 1)
        .or_timeout(&timer, 3 * SECOND);
    timer.advance(2 * SECOND);
    executor.run_all();
    assert_eq!(ended(last).unwrap(), 6);
    assert_eq!(timer.live_timers(), 0);
}

#[test]
fn a_plain_timeout_lets_running_work_run_on() {
    let (timer, gate) = (Manual::default(), Gate::new());
    let (work, was_interrupted) = running(&gate);
    let limited = work.or_timeout(&timer, SECOND);
    timer.advance(SECOND);
    gate.open();
    assert!(!was_interrupted());
    assert_eq!(failure(limited), "TimedOut");
}

#[test]
fn an_interrupting_timeout_ends_a_sleep() {
    let (timer, started, woken) = (Manual::default(), Counter::new(), Counter::new());
    let (start, wake) = (started.task(), woken.task());
    let work = CompletableFuture::run_async(&new_threads(), || {
        start();
        interrupt::sleep(Duration::MAX).unwrap_err();
        wake();
    });
    let limited = work.or_timeout_and_interrupt(&timer, SECOND);
    started.await_at_least(1);
    timer.advance(SECOND);
    woken.await_at_least(1);
    assert_eq!(failure(limited), "TimedOut");
}

#[test]
fn an_interrupt_reaches_work_through_every_kind_of_stage() {
    let shapes: [fn(Stage) -> Stage; 5] = [
        |work| work.then_apply(|n| n).exceptionally(|_| unreachable!()),
        |work| Stage::completed(0).then_compose(|_| work),
        |work| Stage::completed(0).then_combine(work, |a, b| a + b),
        |work| work.clone().either(work.then_apply(|n| n)),
        |work| Stage::all_of([work]).then_apply(|all| all[0]),
    ];
    for shape in shapes {
        let (timer, gate) = (Manual::default(), Gate::new());
        let (work, was_interrupted) = running(&gate);
        let limited = shape(work).or_timeout_and_interrupt(&timer, SECOND);
        timer.advance(SECOND);
        gate.open();
        assert!(was_interrupted());
        assert_eq!(failure(limited), "TimedOut");
    }
}

#[test]
fn inputs_that_others_still_need_are_spared() {
    let (timer, gate) = (Manual::default(), Gate::new());
    let [(held, held_was), (feeding, feeding_was), (own, own_was)] =
        [(); 3].map(|()| running(&gate));
    let dependent = feeding.clone().then_apply(|n| n + 1);
    let all = Stage::all_of([held.clone(), feeding, own]).or_timeout_and_interrupt(&timer, SECOND);
    let direct = held.clone().or_timeout_and_interrupt(&timer, SECOND);
    timer.advance(SECOND);
    assert_eq!([failure(all), failure(direct)], ["TimedOut"; 2]);
    gate.open();
    assert_eq!([held_was(), feeding_was(), own_was()], [false, false, true]);
    assert_eq!((held.join().unwrap(), dependent.join().unwrap()), (1, 2));
}

#[test]
fn work_that_a_running_closure_starts_after_the_timeout_is_cancelled() {
    let (timer, executor) = (Manual::default(), Manual::default());
    let (completer, source) = Stage::pending();
    let (clock, inner) = (timer.clone(), executor.clone());
    let composed = source.then_compose(move |n| {
        clock.advance(SECOND);
        Stage::supply_async(&inner, move || n)
    });
    let limited = composed.or_timeout_and_interrupt(&timer, SECOND);
    completer.complete(1);
    assert_eq!(failure(limited), "TimedOut");
    assert!(executor.take_if(|task| task.is_cancelled()).is_some());
}

#[test]
fn a_million_stages_that_end_in_time_release_their_timers() {
    let timer = Manual::default();
    let memory = allocation_counter::measure(|| {
        for n in 0..MILLION {
            let (completer, source) = Stage::pending();
            let limited = source.or_timeout(&timer, 3600 * SECOND);
            match n % 4 {
                0 => assert!(completer.complete(n)),
                1 => assert!(completer.complete_exceptionally("no")),
                2 => assert!(limited.cancel()),
                _ => drop((limited, completer)),
            }
            assert_eq!(timer.live_timers(), 0);
        }
    });
    assert!(memory.bytes_max < 10_000, "{memory:?}");
}

#[test]
fn no_timer_is_set_for_a_stage_that_has_ended_or_for_an_endless_limit() {
    let closed = Manual::refusing(RejectReason::Shutdown);
    assert_eq!(
        ended(Stage::completed(1).or_timeout(&closed, Duration::ZERO)).unwrap(),
        1
    );
    let (_completer, source) = Stage::pending();
    assert!(!source.or_timeout(&closed, Duration::MAX).is_done());
}

#[test]
fn a_limit_that_cannot_be_kept_fails_the_stage() {
    let (timer, (_completer, source)) = (Manual::default(), Stage::pending());
    let dropped = source.clone().complete_on_timeout(1, &timer, SECOND);
    timer.shutdown_now();
    assert_eq!(failure(dropped), "Cancelled");
    assert_eq!(
        failure(source.clone().or_timeout(&timer, SECOND)),
        "Rejected(Shutdown)"
    );
    assert!(!source.is_done());
}
