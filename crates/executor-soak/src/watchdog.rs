//! Turns a hang or a panic, on any thread, into a report with the seed.

use std::backtrace::Backtrace;
use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{panic, thread};

use crate::conditions::Condition;
use crate::ledger;

const TASKS_SHOWN: usize = 5;

/// Describes an executor as it is now.
type Probe = Box<dyn FnOnce() -> String + Send>;

enum Message {
    /// The soak has moved on: to a round, or with `None` to its end.
    Entered(Option<Round>),
    Failed(String),
    Passed,
}

struct Round {
    number: u64,
    plan: String,
    probe: Probe,
}

/// The soak's line to the watchdog.
pub(crate) struct Leash(Sender<Message>);

impl Leash {
    pub(crate) fn announce_round(&self, number: u64, plan: String, probe: Probe) {
        let round = Round {
            number,
            plan,
            probe,
        };
        _ = self.0.send(Message::Entered(Some(round)));
    }

    pub(crate) fn announce_end(&self) {
        _ = self.0.send(Message::Entered(None));
    }

    /// Makes every panic a failure, even one that an executor would contain.
    pub(crate) fn report_panics(&self) {
        let line = self.0.clone();
        panic::set_hook(Box::new(move |panic| {
            let mut cause = format!(
                "thread {:?} {panic}",
                thread::current().name().unwrap_or("?")
            );
            let backtrace = Backtrace::capture();
            if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
                _ = write!(cause, "\n{backtrace}");
            }
            _ = line.send(Message::Failed(cause));
            // Unwinding would disturb what the report is about to describe.
            loop {
                thread::park();
            }
        }));
    }
}

/// Runs `soak` on another thread, which is left as it is if it fails.
pub(crate) fn guard(
    seed: u64,
    patience: Duration,
    soak: impl FnOnce(&Leash) + Send + 'static,
) -> Result<(), String> {
    let (line, messages) = mpsc::channel();
    let thread = thread::spawn(move || {
        let leash = Leash(line);
        soak(&leash);
        _ = leash.0.send(Message::Passed);
    });
    let mut round = None;
    let cause = loop {
        match messages.recv_timeout(patience) {
            Ok(Message::Entered(next)) => round = next,
            Ok(Message::Passed) => return thread.join().map_err(|_| "it panicked".to_owned()),
            Ok(Message::Failed(cause)) => break cause,
            Err(RecvTimeoutError::Timeout) => break hang(patience),
            Err(RecvTimeoutError::Disconnected) => break "it panicked".to_owned(),
        }
    };
    Err(report(seed, round, &cause))
}

fn hang(patience: Duration) -> String {
    let count = ledger::unfinished().count();
    let mut cause = format!("it has hung for {patience:?}, with {count} tasks unfinished");
    for (task, history) in ledger::unfinished().take(TASKS_SHOWN) {
        _ = write!(cause, "\n  task {task}: {history:?}");
    }
    cause
}

fn report(seed: u64, round: Option<Round>, cause: &str) -> String {
    let again = format!("cargo xtask soak --seed {seed}");
    let Some(round) = round else {
        return format!("FAILED with seed {seed}: {cause}\nto try again: {again}");
    };
    let (number, plan) = (round.number, round.plan);
    format!(
        "FAILED with seed {seed} in round {number}: {cause}\n\
         the round: {plan}, under {:?}\n\
         the executor: {}\n\
         to try again: {again} --round {number}",
        Condition::in_force(),
        ask(round.probe),
    )
}

/// The probe takes the executor's locks, which may be what has hung.
fn ask(probe: Probe) -> String {
    let (reply, answer) = mpsc::channel();
    thread::spawn(move || reply.send(probe()));
    (answer.recv_timeout(Duration::from_secs(5))).unwrap_or_else(|_| "no answer".to_owned())
}

#[cfg(test)]
mod tests {
    use executor_testkit::Gate;

    use super::*;

    #[test]
    fn a_hang_is_reported_with_the_seed() {
        let gate = Gate::new();
        let hang = gate.task();
        let report = guard(77, Duration::from_millis(1), |_| hang()).unwrap_err();
        gate.open();
        assert!(report.contains("seed 77: it has hung"), "{report}");
    }

    #[test]
    fn a_failure_names_its_round_and_the_way_to_repeat_it() {
        let report = guard(77, Duration::MAX, |leash| {
            leash.announce_round(3, "a plan".into(), Box::new(|| "a pool".into()));
            _ = leash.0.send(Message::Failed("a cause".into()));
        });
        let report = report.unwrap_err();
        for part in ["a cause", "a plan", "a pool", "--seed 77 --round 3"] {
            assert!(report.contains(part), "{report}");
        }
    }
}
