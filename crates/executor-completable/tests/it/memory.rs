//! What nobody can read gives back its memory, and what has side effects still runs.

use crate::support::{Manual, SECOND, Stage, ended, on_the_spot};
use executor_completable::CompletableFuture;
use executor_testkit::{Counter, Probe};
use std::sync::Arc;
use std::time::Duration;

/// A closure that passes a value on, and holds `token`.
fn holding(token: &Arc<()>) -> impl FnOnce(u32) -> u32 + use<> {
    let token = Arc::clone(token);
    move |n| (drop(token), n).1
}

/// Stages that only compute a value from a future.
const MAPPINGS: &[fn(Stage, &Arc<()>) -> Stage] = &[
    |stage, _| stage,
    |stage, token| stage.then_apply(holding(token)),
    |stage, token| (0..20).fold(stage, |it, _| it.then_apply(holding(token))),
    |stage, token| (0..20).fold(stage, |it, _| it.clone().then_apply(holding(token))),
    |stage, token| stage.then_apply_async(&on_the_spot(), holding(token)),
    |stage, _| stage.then_apply(drop).then_apply(|()| 0),
    |stage, _| stage.exceptionally(|_| 0).handle(|_| 0),
    |stage, _| stage.then_compose(Stage::completed),
    |stage, token| {
        Stage::completed(0)
            .then_compose(|_| stage)
            .then_apply(holding(token))
    },
    |stage, _| stage.clone().then_combine(stage, |a, b| a + b),
    |stage, token| stage.clone().either(stage.then_apply(holding(token))),
    |stage, _| Stage::all_of([stage]).then_apply(|all| all[0]),
];

/// Ways to want a future's value, and then to give up.
const GIVING_UP: &[fn(Stage)] = &[
    |stage| assert!(stage.either(Stage::completed(0)).is_done()),
    |stage| assert!(Stage::completed(0).either(stage).is_done()),
    |stage| {
        let (completer, quick) = Stage::pending();
        let first = Stage::first_success_of([stage.clone(), quick]);
        assert!(completer.complete(0) && first.is_done());
    },
    |stage| assert!(Stage::all_of_fail_fast([stage, Stage::failed("no")]).is_done()),
    |stage| {
        let timer = Manual::default();
        let limited = stage.or_timeout(&timer, SECOND);
        timer.advance(SECOND);
        assert!(limited.is_done());
    },
    |stage| {
        let timer = Manual::default();
        stage.or_timeout(&timer, SECOND).either(Stage::completed(0));
        assert_eq!(timer.live_timers(), 0);
    },
    |mut stage| assert!(Probe::new().poll(&mut stage).is_pending()),
    |stage| assert!(stage.wait_timeout(Duration::ZERO).is_err()),
];

#[track_caller]
fn assert_leaves_nothing(what: &str, round: impl Fn(&Arc<()>)) {
    let token = Arc::new(());
    // The first rounds stock this thread's recycler.
    (0..10).for_each(|_| round(&token));
    let memory = allocation_counter::measure(|| (0..50).for_each(|_| round(&token)));
    assert!(memory.bytes_current < 500, "{what}: {memory:?}");
    assert_eq!(Arc::strong_count(&token), 1, "{what}");
}

#[test]
fn giving_up_on_a_mapped_clone_leaves_nothing_on_the_long_lived_future() {
    let (_completer, stop) = Stage::pending();
    for (i, map) in MAPPINGS.iter().enumerate() {
        for (j, give_up) in GIVING_UP.iter().enumerate() {
            assert_leaves_nothing(&format!("{i}, {j}"), |it| give_up(map(stop.clone(), it)));
        }
    }
    assert!(!stop.is_done());
}

#[test]
fn a_stage_that_reaches_the_long_lived_future_after_its_reader_gave_up_leaves_it() {
    let (_completer, stop) = Stage::pending();
    for (j, give_up) in GIVING_UP.iter().enumerate().filter(|(j, _)| *j != 5) {
        assert_leaves_nothing(&j.to_string(), |token| {
            let ((completer, first), stop) = (Stage::pending(), stop.clone());
            give_up(first.then_compose(|_| stop).then_apply(holding(token)));
            completer.complete(0);
        });
    }
}

#[test]
fn cancelled_and_dropped_stages_without_captures_leave_nothing() {
    let (_completer, stop) = Stage::pending();
    let deep = || (0..20).fold(stop.clone(), |it, _| it.then_apply(|n| n + 1));
    assert_leaves_nothing("cancel", |_| assert!(deep().cancel()));
    assert_leaves_nothing("both", |_| assert!(deep().both(deep()).cancel()));
    assert_leaves_nothing("drop", |_| drop(stop.clone().either(stop.clone())));
}

#[test]
fn stages_with_side_effects_run_after_their_readers_have_given_up() {
    type AddEffect = fn(Stage, Box<dyn FnOnce() + Send>) -> Stage;
    let effects: [AddEffect; 4] = [
        |stage, run| stage.then_run(run).then_apply(|()| 0),
        |stage, run| {
            stage
                .on(&on_the_spot())
                .then_accept(|_| run())
                .then_apply(|()| 0)
        },
        |stage, run| stage.when_complete(|_| run()).then_apply(|n| n),
        |stage, run| stage.then_apply(|_| run()).then_apply(|()| 0),
    ];
    for effect in effects {
        for give_up in GIVING_UP
            .iter()
            .enumerate()
            .filter(|(j, _)| *j != 5)
            .map(|it| it.1)
        {
            let (runs, (completer, stop)) = (Counter::new(), Stage::pending());
            let first = runs.task();
            let mapped = stop.clone().then_apply(|n| (first(), n).1);
            give_up(effect(mapped, Box::new(runs.task())));
            completer.complete(0);
            assert_eq!(runs.get(), 2);
        }
    }
}

#[test]
fn a_mapping_runs_if_it_is_only_dropped_or_its_source_is_its_own() {
    let (runs, pool, (completer, stop)) = (Counter::new(), Manual::default(), Stage::pending());
    let map = |stage: Stage| {
        let run = runs.task();
        stage.then_apply(|n| (run(), n).1)
    };
    drop(map(stop.clone()));
    map(Stage::supply_async(&pool, || 1)).either(Stage::completed(0));
    let still_read = map(stop.clone());
    still_read.clone().either(Stage::completed(0));
    completer.complete(7);
    pool.run_all();
    assert_eq!((runs.get(), ended(still_read).unwrap()), (3, 7));
}

#[test]
fn stages_that_can_never_end_are_freed_with_their_last_future() {
    let (_completer, stop) = Stage::pending();
    let never = || Stage::any_of([]);
    for (i, map) in MAPPINGS.iter().enumerate() {
        assert_leaves_nothing(&i.to_string(), |token| {
            let hold = holding(token);
            map(never(), token).clone().then_accept(|n| _ = hold(n));
        });
    }
    assert_leaves_nothing("beside a long-lived one", |token| {
        let hold = holding(token);
        never().both(stop.clone()).then_accept(|(n, _)| _ = hold(n));
    });
}

#[test]
fn a_stage_that_can_never_end_stays_pending_and_can_be_ended_in_other_ways() {
    let (timer, (completer, other)) = (Manual::default(), Stage::pending());
    let after = Stage::any_of([]).clone().then_apply(|n| n);
    let race = Stage::any_of([]).either(other);
    let limited = (Stage::any_of([]).complete_on_timeout(3, &timer, SECOND)).then_apply(|n| n);
    let hopeless = Stage::first_success_of([Stage::any_of([]), Stage::failed("no")]);
    assert!(!race.is_done() && !limited.is_done() && !hopeless.is_done());
    assert!(after.complete(1) && completer.complete(2));
    timer.advance(SECOND);
    assert_eq!(
        [after, race, limited].map(|it| ended(it).unwrap()),
        [1, 2, 3]
    );
}

#[test]
fn a_supplied_stage_is_freed_however_it_ends() {
    let ends: [fn(Stage, &Manual); 6] = [
        |stage, _| drop(stage),
        |stage, _| assert!(stage.cancel()),
        |stage, _| assert!(stage.then_apply(|n| n).then_apply(|n| n).cancel()),
        |stage, pool| drop((stage.then_apply(|n| n), pool.take_if(|_| true))),
        |stage, _| drop(Stage::completed(0).then_compose(|_| stage.then_compose(Stage::completed))),
        |stage, pool| assert!(pool.run_one() && stage.clone().join().is_ok()),
    ];
    let pool = Manual::default();
    for (i, end) in ends.iter().enumerate() {
        assert_leaves_nothing(&i.to_string(), |token| {
            let hold = holding(token);
            end(Stage::supply_async(&pool, || hold(0)), &pool);
            pool.run_all();
        });
    }
}

#[test]
fn a_future_that_has_ended_keeps_no_room_for_its_steps() {
    let mut kept = None;
    let memory = allocation_counter::measure(|| {
        let (completer, source) = CompletableFuture::pending();
        kept = Some((0..10_000).fold(source, |stage, _| stage.then_apply(|n: u32| n + 1)));
        completer.complete(0);
    });
    assert!(memory.bytes_current < 5000, "{memory:?}");
}
