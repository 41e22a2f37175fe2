//! What `show` says and draws.

use executor_lab::show;

const NAMED: &str = include_str!("../../scenarios/named.txt");
const TOUR: &str = include_str!("../../scenarios/tour.txt");

/// What is printed for each step, without styles.
fn steps(text: &str, name: Option<&str>) -> Vec<String> {
    let mut output = anstream::StripStream::new(Vec::new());
    show(text, name, &mut output, |_| Ok(true)).unwrap();
    let shown = String::from_utf8(output.into_inner()).unwrap();
    shown.split("\n> ").skip(2).map(str::to_owned).collect()
}

#[test]
fn each_step_is_put_down_to_the_rule_that_decided_it() {
    for (scenario, step, rule) in [
        ("core-then-queue-then-max", 1, "Rule 1"),
        ("core-then-queue-then-max", 2, "Rule 2"),
        ("core-then-queue-then-max", 3, "Rule 3"),
        ("core-then-queue-then-max", 4, "Rule 4"),
        ("core-then-queue-then-max", 5, "took task 2 from the queue"),
        ("new-worker-below-core", 3, "Rule 1"),
        ("new-worker-below-core", 5, "An idle worker took it"),
        ("zero-core-still-runs", 1, "a first worker"),
        ("zero-core-still-runs", 5, "1 worker left: the keep-alive"),
        ("cached-pool", 2, "no idle worker was waiting"),
        ("caller-runs", 3, "Caller-runs ran task 3"),
        ("discard", 3, "Discard dropped task 3"),
        ("discard-oldest", 4, "dropped task 2 to queue task 4"),
        (
            "core-timeout",
            4,
            "2 workers left: the keep-alive ran out, under core",
        ),
        (
            "lower-max",
            6,
            "1 worker left: the pool was above its maximum",
        ),
        ("cancel-running", 4, "a body that has begun runs on"),
        ("cancel-running", 5, "interrupted, and returned"),
        ("cancel-running", 6, "interrupted and runs on"),
        ("future-states", 7, "skipped the cancelled task 3"),
        ("shutdown-drains", 4, "Refused: after a shutdown"),
        ("shutdown-drains", 6, "to Terminated"),
        ("shutdown-now", 5, "gets tasks 3, 4 back"),
        ("deadline-order", 6, "Tick 3: the worker took 1, 3"),
        ("fixed-rate-catches-up", 3, "it catches up"),
        (
            "fixed-rate-catches-up",
            5,
            "Fixed rate: task 1 is due again at tick 6",
        ),
        (
            "fixed-delay-waits",
            3,
            "Fixed delay: task 1 is due again at tick 7",
        ),
        ("failure-ends-repetition", 3, "does not repeat"),
        ("cancelled-timer-lingers", 2, "stays in the heap"),
        ("cancelled-timer-lingers", 4, "took 1 cancelled timer"),
        ("remove-on-cancel", 2, "left the heap at once"),
        ("scheduled-shutdown", 4, "Task 1 may not repeat"),
        ("chain", 4, "c became 13: it called +2 with 11"),
        (
            "recover",
            7,
            "c became error:7: the outcome of b was passed on",
        ),
        (
            "async-waits-for-executor",
            5,
            "b handed the call of +1 to its executor",
        ),
    ] {
        let shown = &steps(&[NAMED, TOUR].concat(), Some(scenario))[step - 1];
        let unwrapped = Vec::from_iter(shown.split_whitespace()).join(" ");
        assert!(
            unwrapped.contains(rule),
            "{scenario} lacks {rule:?} in\n{shown}"
        );
    }
}

#[test]
fn a_pool_is_drawn_with_its_state_workers_and_queue() {
    let text = "scenario a\n\
                pool core=1 max=2 queue=array:2 policy=abort keep-alive=long core-timeout=no\n\
                submit 1\nsubmit 2\ncancel 2\nshutdown";
    let picture = "
  state    Running → [Shutdown] → Stop → Tidying → Terminated
           ┌──────┐┌╌╌╌╌╌╌┐
  workers  │  1   │╎      ╎  1, core 1, max 2
           └──────┘└╌╌╌╌╌╌┘
           ┌─────────────┐┌╌╌╌╌╌╌┐
  queue    │ 2 cancelled │╎      ╎  1 of 2
           └─────────────┘└╌╌╌╌╌╌┘
  tasks    pending=1 cancelled=2
";
    let last = steps(text, None).pop().unwrap();
    assert!(last.contains(picture), "{last}");
}

#[test]
fn late_timers_are_drawn_in_the_order_in_which_they_will_run() {
    let text = "scenario a\nscheduled core=1 remove-on-cancel=no delayed-after-shutdown=no \
                periodic-after-shutdown=no\nfixed-delay 1 after=1 every=4\n\
                fixed-rate 2 after=1 every=3\nschedule 3 after=3\nschedule 4 after=2 gated\n\
                advance 6";
    let last = steps(text, None).pop().unwrap();
    assert!(last.contains("│ 3 due ││ 2 due ││ 1 due │"), "{last}");
}

#[test]
fn a_large_pool_or_a_long_advance_still_fits_a_screen() {
    for text in [
        "pool core=30 max=99999 queue=linked:2000000000 policy=abort keep-alive=long \
         core-timeout=no\nprestart-all",
        "scheduled core=1 remove-on-cancel=no delayed-after-shutdown=no \
         periodic-after-shutdown=no\nfixed-rate 1 after=0 every=1\nadvance 50",
    ] {
        let last = steps(&format!("scenario a\n{text}"), None).pop().unwrap();
        let fits = last.lines().all(|line| line.chars().count() <= 80);
        assert!(fits && last.lines().count() <= 24, "{last}");
    }
}

#[test]
fn show_stops_when_it_is_told_to() {
    let (mut output, mut answers) = (Vec::new(), [true, false].into_iter());
    show(NAMED, None, &mut output, |_| Ok(answers.next().unwrap())).unwrap();
    let shown = String::from_utf8(output).unwrap();
    assert!(shown.contains("execute 1") && !shown.contains("execute 2"));
}
