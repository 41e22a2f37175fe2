//! Stages with several inputs.

use crate::support::{Stage, ended, failure};
use executor_completable::{CompletableFuture, Completer};
use executor_testkit::Counter;

fn three() -> ([Completer<u32>; 3], Vec<Stage>) {
    let (completers, stages): (Vec<_>, _) = (0..3).map(|_| Stage::pending()).unzip();
    (completers.try_into().unwrap(), stages)
}

#[test]
fn all_of_keeps_the_order_of_its_inputs() {
    let ([a, b, c], stages) = three();
    b.complete(2);
    let all = Stage::all_of(stages);
    c.complete(3);
    assert!(!all.is_done());
    a.complete(1);
    assert_eq!(ended(all).unwrap(), [1, 2, 3]);
}

#[test]
fn long_lists_give_the_same_answers_wherever_the_odd_input_is() {
    for (length, odd) in [(128, 0), (128, 63), (128, 127), (200, 64), (200, 199)] {
        let list = |stage: &Stage| {
            Vec::from_iter((0..length).map(|n| {
                if n == odd {
                    stage.clone()
                } else {
                    Stage::completed(n)
                }
            }))
        };
        let (completer, late) = Stage::pending();
        let all = Stage::all_of(list(&late));
        assert_eq!(
            ended(Stage::any_of(list(&late))).unwrap(),
            u32::from(odd == 0)
        );
        completer.complete(odd);
        assert_eq!(ended(all).unwrap(), Vec::from_iter(0..length));
        assert_eq!(
            ended(Stage::all_of(list(&late))).unwrap(),
            Vec::from_iter(0..length)
        );
        assert_eq!(
            failure(Stage::all_of_fail_fast(list(&Stage::failed("odd")))),
            "odd"
        );
    }
}

#[test]
fn all_of_waits_for_every_input_and_has_the_leftmost_error() {
    let ([a, b, c], stages) = three();
    let all = Stage::all_of(stages);
    c.complete_exceptionally("c");
    b.complete_exceptionally("b");
    assert!(!all.is_done());
    a.complete(1);
    assert_eq!(failure(all), "b");
}

#[test]
fn the_fail_fast_form_ends_at_the_first_failure_and_spares_the_rest() {
    let ([a, b, c], stages) = three();
    let all = Stage::all_of_fail_fast(stages);
    a.complete(1);
    c.complete_exceptionally("c");
    assert_eq!(failure(all), "c");
    assert!(b.complete(2));
    let values = Stage::all_of_fail_fast([1, 2].map(Stage::completed));
    assert_eq!(ended(values).unwrap(), [1, 2]);
}

#[test]
fn any_of_takes_the_first_end_even_if_it_is_a_failure() {
    let ([a, b, _c], stages) = three();
    let any = Stage::any_of(stages);
    b.complete_exceptionally("b");
    assert!(a.complete(1));
    assert_eq!(failure(any), "b");
}

#[test]
fn first_success_of_outlasts_failures() {
    let ([a, b, _c], stages) = three();
    let first = Stage::first_success_of(stages);
    a.complete_exceptionally("a");
    assert!(!first.is_done());
    b.complete(2);
    assert_eq!(ended(first).unwrap(), 2);
    assert_eq!(
        failure(Stage::first_success_of(["a", "b"].map(Stage::failed))),
        "a"
    );
}

#[test]
fn each_group_has_an_answer_for_no_inputs() {
    assert_eq!(ended(Stage::all_of([])).unwrap(), []);
    assert_eq!(ended(Stage::all_of_fail_fast([])).unwrap(), []);
    assert_eq!(failure(Stage::first_success_of([])), "Abandoned");
    assert!(Stage::any_of([]).complete(1), "it is pending");
}

#[test]
fn a_stage_can_be_combined_with_itself() {
    let (completer, stage) = Stage::pending();
    let square = stage.clone().then_combine(stage, |a, b| a * b);
    completer.complete(7);
    assert_eq!(ended(square).unwrap(), 49);
}

#[test]
fn both_waits_for_the_second_input_after_the_first_has_failed() {
    let (completer, second) = CompletableFuture::pending();
    let both = Stage::failed("first").both(second);
    assert!(!both.is_done());
    completer.complete("second");
    assert_eq!(failure(both), "first");
}

#[test]
fn the_losers_value_is_dropped() {
    let (drops, (completer, loser)) = (Counter::new(), CompletableFuture::pending());
    let winner = loser.either(CompletableFuture::completed(drops.drop_token()));
    completer.complete(drops.drop_token());
    assert_eq!(drops.get(), 1);
    drop(winner);
    assert_eq!(drops.get(), 2);
}
