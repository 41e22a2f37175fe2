//! Tasks that may be too late: by a deadline, by a queue timeout, or because they are shed.

use std::time::{Duration, Instant};

use executor_core::{Deadline, ExecutorExt, Rejected, interrupt};

use super::{Driver, assert_has_cause, join_and_await_exit};
use crate::conditions::Condition;
use crate::ledger::{Event, Id, Lease, Token, dropping_as, note};
use crate::round::poll_until;

/// How long a slow task computes, so that a queue builds up.
const SLOW: Duration = Duration::from_micros(20);

impl Driver<'_> {
    /// Every handle is joined, since only that tells a late task from a lost one.
    pub(super) fn race_deadlines(&mut self) {
        let (door, mut handles) = (&self.site.door, Vec::new());
        for _ in 0..self.dice.size(256) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let (id, now) = (token.id(), Instant::now());
            let due = (!self.dice.one_in(4)).then(|| now + 4 * self.dice.moment());
            // Only its deadline ends such a task, so a lost interrupt is a hang.
            let sleeps = due.is_some() && self.dice.one_in(64);
            let is_slow = self.dice.one_in(8);
            let body = move || {
                token.run_task(|| {
                    let seen = Deadline::current().and_then(|deadline| deadline.instant());
                    id.assert(seen.is_some() || due.is_none(), "it lost its deadline");
                    if sleeps {
                        _ = interrupt::sleep(Duration::MAX);
                    } else if is_slow {
                        compute_for(SLOW);
                    }
                })
            };
            let answer = match due.map(Deadline::at) {
                Some(deadline) if sleeps => {
                    note(id.number, Event::InterruptSent);
                    deadline.interrupting().scope(|| door.submit(body))
                }
                Some(deadline) => deadline.scope(|| door.submit(body)),
                None => door.submit(body),
            };
            let timed_out = now.checked_add(self.site.queue_timeout);
            let earliest = due.into_iter().chain(timed_out).min();
            match answer {
                Ok(handle) => handles.push((id, handle, earliest)),
                Err(rejected) => {
                    check_refusal(id, rejected, earliest);
                    break;
                }
            }
        }
        for (id, handle, earliest) in handles {
            if self.dice.one_in(16) {
                id.cancel_with(|| handle.cancel());
            }
            id.saw_limited(join_and_await_exit(id, handle), earliest);
        }
    }
}

/// A task can become too late while it is being refused, and the refusal then holds an empty one.
fn check_refusal(id: Id, rejected: Rejected, earliest: Option<Instant>) {
    assert_has_cause(rejected.reason());
    dropping_as(Event::Refused, || drop(rejected));
    poll_until(|| id.has(Event::CaptureDropped));
    if !id.has(Event::Refused) {
        let is_late = earliest.is_some_and(|time| Instant::now() >= time);
        id.assert(
            is_late || Condition::Overloaded.holds(),
            "its refusal did not hold it",
        );
        note(id.number, Event::Refused);
    }
}

fn compute_for(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {
        std::hint::spin_loop();
    }
}
