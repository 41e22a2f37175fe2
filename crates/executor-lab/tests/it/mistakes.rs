//! A line that is wrong stops the replay, with its number and the cause.

use crate::{POOL, replayed};
use executor_lab::Error;

/// The last line of `text` must be the one that is refused.
#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    match replayed(text) {
        Err(Error::Line { number, cause }) => {
            assert!(cause.contains(expected), "{cause:?} lacks {expected:?}");
            assert_eq!(number, text.lines().count(), "{cause}");
        }
        other => panic!("{text:?} gave {other:?}"),
    }
}

#[test]
fn a_scenario_needs_a_name_and_a_configuration() {
    assert_refused("# Comment\n\nsubmit 1", "expected `scenario NAME`");
    assert_refused("scenario", "name is missing");
    assert_refused("scenario a", "ends before");
    assert_refused("scenario a\nscenario b", "expected a configuration line");
    assert_refused("scenario a\nsubmit 1", "expected a configuration line");
}

#[test]
fn a_wrong_pool_configuration_names_the_value() {
    for (right, wrong, cause) in [
        ("core=1 ", "", "`core=` is missing"),
        ("core=1", "core=-1", "core must be a whole number"),
        ("core=1", "core=2", "(2) is above max_threads (1)"),
        ("core=1", "core=1 core=1", "unexpected word \"core=1\""),
        ("array:1", "array:x", "bound must be a whole number"),
        ("array:1", "stack", "or priority, not \"stack\""),
        ("abort", "retry", "or discard-oldest, not \"retry\""),
        ("long", "5", "must be 0 or long"),
        ("=no", "=false", "must be yes or no"),
    ] {
        let configuration = POOL.replace(right, wrong);
        assert_refused(&format!("scenario a\n{configuration}"), cause);
    }
}

#[test]
fn an_impossible_pool_step_is_refused_while_a_stubborn_task_runs() {
    let start = format!("scenario a\n{POOL}\nexecute 1 stubborn\nsubmit 2\nsubmit 3");
    for (step, cause) in [
        ("advance 1", "unknown step \"advance\""),
        ("submit", "id is missing"),
        ("submit 99999999999", "must be a whole number"),
        ("submit 2", "the next is 4"),
        ("submit 4 priority=1", "needs a pool with `queue=priority`"),
        ("cancel 2 interupt", "unexpected word \"interupt\""),
        ("finish 2", "task 2 is not running"),
        ("fail 9", "no task 9"),
        ("cancel 1", "task 1 has no future"),
        ("remove 3", "task 3 was rejected"),
    ] {
        assert_refused(&format!("{start}\n{step}"), cause);
    }
}

#[test]
fn a_priority_queue_needs_priorities_that_a_task_can_have() {
    let start = format!("scenario a\n{}", POOL.replace("array:1", "priority"));
    assert_refused(&format!("{start}\nsubmit 1"), "`priority=` is missing");
    assert_refused(&format!("{start}\nsubmit 1 priority=32768"), "0 to 32767");
}

#[test]
fn an_impossible_scheduler_step_is_refused_while_a_periodic_task_outlives_shutdown() {
    let start = "scenario a\nscheduled core=1 remove-on-cancel=no delayed-after-shutdown=yes \
                 periodic-after-shutdown=yes\nfixed-rate 1 after=0 every=1 gated\nshutdown";
    for (step, cause) in [
        ("submit 2", "unknown step \"submit\""),
        ("schedule 2", "`after=` is missing"),
        ("schedule 2 after=1 every=1", "unexpected word \"every=1\""),
        ("schedule 2 after=1 gated fail-on=1", "not both"),
        ("schedule 2 after=1 fail-on=0", "runs count from 1"),
        ("fixed-delay 2 after=1", "`every=` is missing"),
        ("advance 100001", "0 to 100000"),
    ] {
        assert_refused(&format!("{start}\n{step}"), cause);
    }
}

#[test]
fn an_impossible_stage_is_refused() {
    for (step, cause) in [
        ("shutdown", "unknown step \"shutdown\""),
        ("new", "name is missing"),
        ("new a", "stage \"a\" exists already"),
        ("copy b b", "no stage \"b\""),
        ("all-of b a c", "no stage \"c\""),
        ("apply b a", "function is missing"),
        ("apply b a *2", "must be +K or !E"),
        ("apply b a !0", "must be at least 1"),
        ("copy b a async", "unexpected word \"async\""),
        ("complete a -1", "must be a whole number"),
    ] {
        assert_refused(&format!("scenario a\nstages\nnew a\n{step}"), cause);
    }
}
