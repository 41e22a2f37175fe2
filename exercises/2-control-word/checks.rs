use grader::check::*;
use grader::sync::Arc;

use super::answer::RunState::{self, *};
use super::answer::{Ctl, Word};

checks![
    one_thread_takes_a_pool_through_its_life,
    the_count_does_not_spill_into_the_state,
    two_submitters_cannot_both_start_the_last_worker,
    losing_a_race_is_no_reason_to_give_up,
    two_workers_cannot_both_be_the_one_too_many,
    no_worker_starts_in_a_pool_that_has_ended,
    a_shutdown_loses_no_worker,
    the_state_never_goes_back,
    only_one_thread_tidies,
    a_load_sees_one_moment,
];

fn add(ctl: &Ctl, limit: u32) -> bool {
    let allowed = |now: Word| now.state == Running && now.workers < limit;
    call(&format!("add_worker_if(running, below {limit})"), || {
        ctl.add_worker_if(allowed)
    })
}

fn remove(ctl: &Ctl, core: u32) -> bool {
    call(&format!("remove_worker_if(above {core})"), || {
        ctl.remove_worker_if(|now| now.workers > core)
    })
}

fn advance_to(ctl: &Ctl, state: RunState) {
    call(&format!("advance_to({state:?})"), || ctl.advance_to(state));
}

fn tidy(ctl: &Ctl) -> bool {
    call("begin_tidying()", || ctl.begin_tidying())
}

fn expect_word(ctl: &Ctl, state: RunState, workers: u32) {
    expect("the word", ctl.load(), Word { state, workers });
}

/// Runs `main` and `rival` at once, and returns their results.
fn both<A, B: Send + 'static>(ctl: &Arc<Ctl>, main: fn(&Ctl) -> A, rival: fn(&Ctl) -> B) -> (A, B) {
    let same = ctl.clone();
    race();
    let rival = spawn("rival", move || rival(&same));
    (main(ctl), rival.join())
}

fn one_thread_takes_a_pool_through_its_life() {
    let ctl = Ctl::default();
    expect_word(&ctl, Running, 0);
    ensure(!tidy(&ctl), "a running pool must not tidy");
    expect("the answers", [1, 1].map(|it| add(&ctl, it)), [true, false]);
    advance_to(&ctl, Stop);
    advance_to(&ctl, Shutdown);
    expect_word(&ctl, Stop, 1);
    ensure(!tidy(&ctl), "a pool that has a worker must not tidy");
    expect(
        "the answers",
        [1, 0].map(|it| remove(&ctl, it)),
        [false, true],
    );
    ensure(tidy(&ctl), "a stopped pool with no worker must tidy");
    expect_word(&ctl, Tidying, 0);
    advance_to(&ctl, Terminated);
    ensure(!tidy(&ctl), "a pool must not tidy twice");
    expect_word(&ctl, Terminated, 0);
    ensure(locks_taken() == 0, "the control word must take no lock");
}

fn the_count_does_not_spill_into_the_state() {
    let ctl = Ctl::default();
    for _ in 0..300 {
        ctl.add_worker_if(|_| true);
    }
    ctl.advance_to(Shutdown);
    expect_word(&ctl, Shutdown, 300);
}

fn two_submitters_cannot_both_start_the_last_worker() {
    let ctl = Arc::default();
    let (main, rival) = both(&ctl, |it| add(it, 1), |it| add(it, 1));
    ensure(
        main != rival,
        "the limit is 1, so exactly one may add a worker",
    );
    expect_word(&ctl, Running, 1);
}

fn losing_a_race_is_no_reason_to_give_up() {
    let ctl = Arc::default();
    let answers = both(&ctl, |it| add(it, 2), |it| add(it, 2));
    expect("with room for both, the answers", answers, (true, true));
    expect_word(&ctl, Running, 2);
}

fn two_workers_cannot_both_be_the_one_too_many() {
    let ctl = Arc::<Ctl>::default();
    add(&ctl, 2);
    add(&ctl, 2);
    let (main, rival) = both(&ctl, |it| remove(it, 1), |it| remove(it, 1));
    ensure(main != rival, "one must stay, so exactly one may leave");
    expect_word(&ctl, Running, 1);
}

fn no_worker_starts_in_a_pool_that_has_ended() {
    let ctl = Arc::default();
    let end = |ctl: &Ctl| {
        advance_to(ctl, Shutdown);
        tidy(ctl)
    };
    let (added, tidied) = both(&ctl, |it| add(it, 1), end);
    ensure(added != tidied, "either the worker starts or the pool ends");
}

fn a_shutdown_loses_no_worker() {
    let ctl = Arc::default();
    let (_, added) = both(&ctl, |it| advance_to(it, Shutdown), |it| add(it, 1));
    expect_word(&ctl, Shutdown, added.into());
}

fn the_state_never_goes_back() {
    let ctl = Arc::default();
    both(
        &ctl,
        |it| advance_to(it, Shutdown),
        |it| advance_to(it, Stop),
    );
    expect_word(&ctl, Stop, 0);
}

fn only_one_thread_tidies() {
    let ctl = Arc::<Ctl>::default();
    advance_to(&ctl, Shutdown);
    let (main, rival) = both(&ctl, tidy, tidy);
    ensure(main != rival, "exactly one of them must tidy");
}

fn a_load_sees_one_moment() {
    let ctl = Arc::<Ctl>::default();
    add(&ctl, 1);
    let end = |ctl: &Ctl| {
        advance_to(ctl, Shutdown);
        remove(ctl, 0);
        tidy(ctl)
    };
    let (seen, _) = both(&ctl, |it| call("load()", || it.load()), end);
    let moments = [(Running, 1), (Shutdown, 1), (Shutdown, 0), (Tidying, 0)];
    ensure(
        moments.contains(&(seen.state, seen.workers)),
        "the pool was never as `load` says",
    );
}
