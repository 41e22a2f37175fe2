//! Fan-outs whose first failure cancels the rest.

use crate::support::{Manual, Stage, ended, failure, new_threads, on_the_spot};
use executor_completable::interrupt;
use executor_testkit::Counter;
use std::time::Duration;

#[test]
fn without_a_failure_the_values_come_in_order() {
    let pool = Manual::default();
    let all = Stage::fan_out(0..3, |n| Stage::supply_async(&pool, move || n));
    pool.run_all();
    assert_eq!(ended(all).unwrap(), [0, 1, 2]);
    assert_eq!(ended(Stage::all_of_or_cancel([])).unwrap(), []);
}

#[test]
fn the_first_failure_cancels_the_siblings_before_anybody_hears_of_it() {
    let (pool, runs, (completer, failing)) = (Manual::default(), Counter::new(), Stage::pending());
    let sibling = || {
        Stage::supply_async(&pool, || 1)
            .then_run(runs.task())
            .then_apply(|()| 1)
    };
    let (queue, all) = (
        pool.clone(),
        Stage::all_of_or_cancel([sibling(), failing, sibling()]),
    );
    let has_live_task = all.handle(move |all| all.is_ok() || queue.holds(|it| !it.is_cancelled()));
    completer.complete_exceptionally("no");
    assert!(!ended(has_live_task).unwrap());
    pool.run_all();
    assert_eq!(runs.get(), 0);
}

#[test]
fn an_input_that_has_already_failed_cancels_those_on_both_sides() {
    let [(before, first), (after, last)] = [(); 2].map(|()| Stage::pending());
    let all = Stage::all_of_or_cancel([first, Stage::failed("no"), last]);
    assert_eq!(failure(all), "no");
    assert!(before.is_done() && after.is_done());
}

#[test]
fn a_running_sibling_is_interrupted_and_a_shared_one_is_spared() {
    let (started, woken, (completer, shared)) = (Counter::new(), Counter::new(), Stage::pending());
    let (start, wake) = (started.task(), woken.task());
    let running = Stage::supply_async(&new_threads(), || {
        start();
        interrupt::sleep(Duration::MAX).unwrap_err();
        (wake(), 0).1
    });
    started.await_at_least(1);
    let all = Stage::all_of_or_cancel([running, shared.clone(), Stage::failed("no")]);
    woken.await_at_least(1);
    assert_eq!(failure(all), "no");
    assert!(completer.complete(1));
    assert_eq!(ended(shared).unwrap(), 1);
}

#[test]
fn no_item_is_started_after_a_failure() {
    let mut items = 0..;
    let all = Stage::fan_out(&mut items, |n| {
        Stage::try_supply_async(
            &on_the_spot(),
            move || if n == 3 { Err("no") } else { Ok(n) },
        )
    });
    assert_eq!((failure(all).as_str(), items.next()), ("no", Some(4)));
}
