//! Runs checks in many interleavings, for a bounded time.

use std::time::Duration;
use std::{env, panic, thread};

use crate::check::Check;
use crate::execution::{self, execution};
use crate::report;

/// How many times loom may take the processor from a thread that could run on, at the most.
const MAX_PREEMPTIONS: usize = 4;
/// Two preemptions are always tried, and one more only while there are fewer interleavings than this.
const FEW: usize = 400;
/// Where the search at one bound stops, so that a long-winded answer is graded in good time too.
const MAX_INTERLEAVINGS: usize = 50_000;

/// Grades one of `answers`. The arguments are its index and, optionally, the one check to run.
pub fn main(answers: &[&[Check]]) {
    let mut arguments = env::args().skip(1);
    let index = arguments.next().and_then(|it| it.parse::<usize>().ok());
    let checks = answers[index.expect("the first argument is an answer's index")];
    let only = arguments.next();

    panic::set_hook(Box::new(report_panic));
    thread::spawn(watch_for_a_hang);
    for check in checks {
        if only.as_ref().is_none_or(|name| name == check.name) {
            let name = check.name.replace('_', " ");
            match explore(check) {
                Some(count) => std::println!("  ok    {name} (loom: {count} interleavings)"),
                None => std::println!("  ok    {name}"),
            }
        }
    }
    std::println!("All checks passed.");
}

/// Returns the number of interleavings, if the check has a race.
fn explore(check: &Check) -> Option<usize> {
    let mut count = 0;
    // Upwards, so that the failure which is shown is one of the simplest.
    for preemptions in 1..=MAX_PREEMPTIONS {
        let (is_racing, had_choice);
        (count, is_racing, had_choice) = search(check, preemptions, false);
        // Which sleeper `notify_one` wakes is not promised.
        if had_choice {
            count += search(check, preemptions, true).0;
        }
        if !is_racing {
            return None;
        }
        if preemptions >= 2 && count >= FEW {
            break;
        }
    }
    Some(count)
}

/// Returns the number of interleavings, whether there was a race, and whether `notify_one` had a choice.
fn search(check: &Check, preemptions: usize, wakes_newest: bool) -> (usize, bool, bool) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(preemptions);
    model.expect_explicit_explore = true;
    model.max_branches = 10_000;
    model.max_permutations = Some(MAX_INTERLEAVINGS);
    model.checkpoint_interval = 1_000;
    (model.max_duration, model.checkpoint_file) = (None, None);

    let (name, body, before) = (check.name, check.body, execution().number);
    let had_choice = std::sync::Arc::new(std::sync::OnceLock::new());
    let seen = had_choice.clone();
    model.check(move || {
        execution::run(name, body, wakes_newest);
        if execution().had_choice_of_sleeper {
            let _ = seen.set(());
        }
    });
    let last = execution();
    (
        last.number - before,
        last.is_racing,
        had_choice.get().is_some(),
    )
}

/// The checks' own tasks panic with `resume_unwind`, which does not come here.
fn report_panic(panic: &panic::PanicHookInfo<'_>) {
    let now = execution();
    let name = &now.threads[now.current].name;
    let message = panic.payload_as_str().unwrap_or("no message");
    let at = panic.location().map(report::quote).unwrap_or_default();
    let why = match message.starts_with("not yet implemented") {
        true => format!("{name} reached a `todo!` at {at}"),
        false => format!("{name} panicked: {message}\n  at {at}"),
    };
    report::fail(&now, &why);
}

/// Ends a run in which a thread neither takes a step nor lets another run, or that is too slow.
fn watch_for_a_hang() {
    // Counted in ticks and not read from the clock, so that a suspended machine fails nobody.
    const TICK: Duration = Duration::from_millis(100);
    const STUCK: u32 = 40;
    const TOO_SLOW: u32 = 1_200;

    let (mut last, mut changed_at) = ((0, 0), 0);
    for tick in 0..2 * TOO_SLOW {
        thread::sleep(TICK);
        let Some(now) = execution::try_execution() else {
            continue;
        };
        let progress = (now.number, now.steps.len());
        if progress != last {
            (last, changed_at) = (progress, tick);
        }
        if tick - changed_at >= STUCK {
            let (name, time) = (&now.threads[now.current].name, TICK * STUCK);
            let why = format!("{name} has taken no step for {time:?}: look for an endless loop");
            report::fail(&now, &why);
        }
        if tick >= TOO_SLOW {
            let why = format!("the checks have not ended in {:?}", TICK * TOO_SLOW);
            report::fail(&now, &why);
        }
    }
    // A thread has died with the execution in its hands.
    std::process::abort();
}
