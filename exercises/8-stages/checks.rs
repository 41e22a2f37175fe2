use grader::check::*;

use super::answer::CompletableFuture;
use crate::future::Failure::{Cancelled, Panicked};
use crate::future::Outcome;

checks![
    an_early_callback_runs_on_the_completer_and_a_late_one_on_its_adder,
    a_callback_may_call_its_own_future,
    values_flow_down_a_chain,
    a_failure_skips_stages_until_one_recovers,
    a_cancel_never_reaches_the_input,
    a_combination_fails_if_either_input_does,
    a_stage_is_added_as_its_input_is_completed,
    only_one_of_two_completers_wins,
    both_inputs_arrive_at_once,
];

type Future = CompletableFuture<u32>;

fn complete(future: &Future, outcome: Outcome<u32>) -> bool {
    call(&format!("complete({outcome:?})"), || {
        future.complete(outcome)
    })
}

fn run_when_complete(future: &Future, number: u32) {
    call(&format!("when_complete(task {number})"), || {
        future.when_complete(move |_| task(number)())
    });
}

fn an_early_callback_runs_on_the_completer_and_a_late_one_on_its_adder() {
    let future = Future::default();
    run_when_complete(&future, 1);
    run_when_complete(&future, 2);
    ensure(started().is_empty(), "a callback ran before the outcome");
    let same = future.clone();
    ensure(
        spawn("completer", move || complete(&same, Ok(1))).join(),
        "the first `complete` returns true",
    );
    run_when_complete(&future, 3);
    ensure(
        !complete(&future, Ok(2)),
        "a second `complete` returns false",
    );
    expect("the callbacks that ran", finished(), [1, 2, 3]);
    expect(
        "whether main ran each",
        [1, 2, 3].map(ran_on_main),
        [false, false, true],
    );
    expect("the outcome", future.get_now(), Some(Ok(1)));
}

fn a_callback_may_call_its_own_future() {
    let future = Future::default();
    for number in 1..=2 {
        let same = future.clone();
        say("adds a callback that adds another");
        future.when_complete(move |_| run_when_complete(&same, number));
        complete(&future, Ok(1));
    }
    expect("the callbacks that ran", finished(), [1, 2]);
}

fn values_flow_down_a_chain() {
    let input = Future::default();
    let output = input
        .then_apply(|it| it + 1)
        .exceptionally(|_| 0)
        .then_apply(|it| format!("{it}!"));
    expect("the outcome so far", output.get_now(), None);
    complete(&input, Ok(10));
    expect("the outcome", output.get_now(), Some(Ok("11!".to_owned())));
}

fn a_failure_skips_stages_until_one_recovers() {
    let input = Future::default();
    let failed = input
        .then_apply(|_| panic_in_task::<u32>())
        .then_apply(|it| it + 1);
    let recovered = failed.exceptionally(|_| 7);
    let failed_again = failed.exceptionally(|_| panic_in_task());
    complete(&input, Ok(10));
    let outcomes = [failed, recovered, failed_again].map(|it| it.get_now());
    expect(
        "the outcomes",
        outcomes,
        [Err(Panicked), Ok(7), Err(Panicked)].map(Some),
    );
}

fn a_cancel_never_reaches_the_input() {
    let input = Future::default();
    let middle = input.then_apply(|it| it + 1);
    let output = middle.then_apply(|it| it + 1);
    complete(&middle, Err(Cancelled));
    expect("the input's outcome", input.get_now(), None);
    complete(&input, Ok(1));
    expect("the last outcome", output.get_now(), Some(Err(Cancelled)));
}

fn a_combination_fails_if_either_input_does() {
    for (first, second, outcome) in [
        (Err(Cancelled), Ok(1), Err(Cancelled)),
        (Ok(1), Err(Cancelled), Err(Cancelled)),
        (Ok(1), Ok(2), Err(Panicked)),
    ] {
        let (a, b) = (Future::default(), Future::default());
        let combined = a.then_combine(&b, |_, _| panic_in_task());
        complete(&a, first);
        complete(&b, second);
        expect("the outcome", combined.get_now(), Some(outcome));
    }
}

fn a_stage_is_added_as_its_input_is_completed() {
    let input = Future::default();
    let same = input.clone();
    race();
    let completer = spawn("completer", move || complete(&same, Ok(10)));
    say("calls then_apply(+1)");
    let output = input.then_apply(|it| it + 1);
    completer.join();
    expect("the stage's outcome", output.get_now(), Some(Ok(11)));
}

fn only_one_of_two_completers_wins() {
    let input = Future::default();
    let (same, output) = (input.clone(), input.then_apply(|it| it));
    race();
    let rival = spawn("rival", move || complete(&same, Ok(2)));
    let has_won = complete(&input, Ok(1));
    ensure(has_won != rival.join(), "exactly one of them must get true");
    let winner = Some(Ok(if has_won { 1 } else { 2 }));
    expect(
        "the outcomes",
        [input.get_now(), output.get_now()],
        [winner; 2],
    );
}

fn both_inputs_arrive_at_once() {
    let (tens, ones) = (Future::default(), Future::default());
    let combined = tens.then_combine(&ones, |tens, ones| 10 * tens + ones);
    race();
    let rival = spawn("rival", move || complete(&ones, Ok(2)));
    complete(&tens, Ok(4));
    rival.join();
    expect("the outcome", combined.get_now(), Some(Ok(42)));
}
