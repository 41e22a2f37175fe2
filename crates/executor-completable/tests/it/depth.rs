//! Long chains and loops take constant stack, and loops constant memory.

use crate::support::{Manual, SECOND, Stage, ended, failure, on_the_spot};
use executor_completable::{CompletableFuture, Completer, Executor};
use executor_testkit::{MILLION, OnDrop, Probe, RECYCLED_BLOCKS, in_own_process};
use std::thread;
use std::time::Duration;

/// Still far more than a small stack could recurse.
const MANY: u32 = MILLION / 50;

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().stack_size(256 << 10).spawn(test);
    thread.unwrap().join().unwrap();
}

#[track_caller]
fn assert_flat(work: impl FnOnce()) {
    let memory = allocation_counter::measure(work);
    assert!(memory.bytes_max < 50_000, "{memory:?}");
}

/// Ends a chain of `length` stages, each of which adds one, in every way.
fn end_in_every_way(length: u32, add_one: fn(Stage) -> Stage) {
    let test = move || {
        let chain = |source| (0..length).fold(source, |stage, _| add_one(stage));
        let pending_chain = || {
            let (completer, source) = Stage::pending();
            (completer, chain(source))
        };

        let (completer, last) = pending_chain();
        assert_eq!(format!("{last:?}"), "CompletableFuture(Pending)");
        completer.complete(0);
        assert_eq!(ended(last).unwrap(), length);

        let (completer, last) = pending_chain();
        completer.complete_exceptionally("no");
        assert_eq!(failure(last), "no");

        let (_completer, source) = Stage::pending();
        let last = chain(source.clone());
        source.cancel();
        assert_eq!(failure(last), "Cancelled");

        let (completer, last) = pending_chain();
        last.cancel_and_interrupt();
        assert!(completer.is_done());

        let memory = allocation_counter::measure(|| {
            let (completer, last) = pending_chain();
            drop(last);
            drop(completer);
        });
        assert!(memory.count_current < 10 + RECYCLED_BLOCKS, "{memory:?}");
    };
    in_own_process(|| on_a_small_stack(test));
}

#[test]
fn a_million_stages_end_in_every_way_without_recursion() {
    end_in_every_way(MILLION, |stage| stage.then_apply(|n| n + 1));
}

#[test]
fn cloned_stages_end_without_recursion() {
    end_in_every_way(MANY, |stage| stage.clone().then_apply(|n| n + 1));
}

#[test]
fn combined_stages_end_without_recursion() {
    end_in_every_way(MANY, |stage| {
        stage.then_combine(Stage::completed(1), |a, b| a + b)
    });
}

#[test]
fn composed_stages_end_without_recursion() {
    end_in_every_way(MANY, |stage| {
        Stage::completed(1).then_compose(|one| stage.then_apply(move |n| n + one))
    });
}

#[test]
fn stages_on_an_executor_that_runs_them_at_once_end_without_recursion() {
    end_in_every_way(MANY, |stage| {
        stage.then_apply_async(&on_the_spot(), |n| n + 1)
    });
}

#[test]
fn a_long_row_of_stages_that_only_relay_is_skipped_without_recursion() {
    on_a_small_stack(|| {
        let (completer, source) = Stage::pending();
        let innermost = source.then_compose(Stage::completed);
        let last = (0..MANY).fold(innermost, |inner, _| {
            Stage::completed(0).then_compose(|_| inner)
        });
        completer.complete(7);
        assert_eq!(ended(last).unwrap(), 7);
    });
}

#[test]
fn a_long_row_of_cancelled_stages_that_follow_each_other_is_freed_without_recursion() {
    on_a_small_stack(|| {
        let gated = |inner: Stage| {
            let (gate, stage) = Stage::pending();
            (gate, stage.then_compose(|_| inner).then_apply(|n| n))
        };
        let mut row = vec![Stage::pending()];
        for _ in 0..MANY {
            row.push(gated(row.last().unwrap().1.clone()));
        }
        let last = row.last().unwrap().1.clone();
        // Each is cancelled, and only then begins to follow the one before.
        for (gate, stage) in row.into_iter().rev() {
            assert!(stage.cancel());
            gate.complete(0);
        }
        assert_eq!(failure(last), "Cancelled");
    });
}

#[test]
fn closures_that_complete_each_others_futures_do_not_recurse() {
    on_a_small_stack(|| {
        let relay = || {
            let (first, source) = Stage::pending();
            let last = (0..MANY).fold(source, |stage, _| {
                let (completer, next) = Stage::pending();
                stage.then_apply(|n| Completer::complete(completer, n + 1));
                next
            });
            (first, last)
        };
        let (first, last) = relay();
        first.complete(0);
        assert_eq!(ended(last).unwrap(), MANY);
        let (_, last) = relay();
        assert_eq!(failure(last), "Abandoned");
    });
}

#[test]
fn destructors_that_cancel_each_others_futures_do_not_recurse() {
    on_a_small_stack(|| {
        let (_completer, source) = CompletableFuture::<()>::pending();
        let first = source.clone().then_run(|| ());
        let last = (0..MANY).fold(first.clone(), |before, _| {
            let cancel = OnDrop::new(move || _ = before.cancel());
            source.clone().then_run(cancel.captured())
        });
        last.cancel();
        assert!(first.is_cancelled());
    });
}

#[test]
fn a_deeply_nested_closure_can_join_what_it_has_just_added() {
    fn nest(depth: u32) -> u32 {
        let inner =
            Stage::completed(depth).then_apply(|n| if n == 0 { 0 } else { nest(n - 1) + 1 });
        inner.join().unwrap()
    }
    assert_eq!(executor_testkit::watchdog(|| nest(50)), 50);
}

/// Fails `left` times, and then succeeds.
fn retry(on: &(impl Executor + Clone + 'static), left: u32) -> Stage {
    let again = on.clone();
    Stage::supply_async(on, move || left).then_compose(move |left| match left {
        0 => Stage::completed(42),
        _ => retry(&again, left - 1),
    })
}

#[test]
fn a_retry_loop_through_a_queue_runs_in_flat_memory() {
    on_a_small_stack(|| {
        let executor = Manual::default();
        assert_flat(|| {
            let last = retry(&executor, MILLION / 10).then_apply(|n| n + 1);
            executor.run_all();
            assert_eq!(ended(last).unwrap(), 43);
        });
    });
}

#[test]
fn a_retry_loop_whose_rounds_end_at_once_runs_in_flat_memory() {
    on_a_small_stack(|| {
        assert_flat(|| assert_eq!(ended(retry(&on_the_spot(), MANY)).unwrap(), 42))
    });
}

#[test]
fn a_retry_loop_can_be_stopped_from_outside() {
    let executor = Manual::default();
    let last = retry(&executor, u32::MAX);
    (0..100).for_each(|_| assert!(executor.run_one()));
    last.cancel_and_interrupt();
    assert!(executor.run_one() && !executor.run_one());
}

#[test]
fn those_who_give_up_on_a_long_lived_stage_leave_nothing_in_it() {
    let (timer, (_completer, never)) = (Manual::default(), Stage::pending());
    let give_up_in_every_way = || {
        assert!(never.clone().either(Stage::completed(0)).is_done());
        assert!(never.clone().then_apply(|n| n).cancel());
        let (completer, winner) = Stage::pending();
        let race = never.clone().either(winner).then_apply(|n| n);
        assert!(race.then_apply(|n| n).cancel() && completer.complete(0));
        assert!(Probe::new().poll(&mut never.clone()).is_pending());
        never.wait_timeout(Duration::from_millis(1)).unwrap_err();
        let limited = never.clone().or_timeout(&timer, SECOND);
        timer.advance(SECOND);
        assert!(limited.is_done());
    };
    // The first round makes this thread's parker.
    give_up_in_every_way();
    let memory = allocation_counter::measure(|| (0..30).for_each(|_| give_up_in_every_way()));
    assert!(memory.bytes_current < 500, "{memory:?}");
}
