//! `invoke_any`.

use super::{Batch, Patience, Policy, Setback};
use crate::future::{Link, Once, Receipt, allocate};
use crate::runtime::{Help, worker};
use crate::sync::{Arc, Mutex};
use crate::{Clock, Executor, Failure, InvokeError, Task, TaskError, WaitError};
use std::collections::BTreeMap;
use std::time::Duration;

/// How long a worker leaves the entrants to its colleagues before it runs them itself. It is
/// reluctant, because it cannot return a winner's value while it is running a loser.
const HELP_AFTER: Duration = Duration::from_millis(10);

pub(crate) fn invoke_any<T: Send + 'static, E: Send + 'static>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item: FnOnce() -> Result<T, E> + Send + 'static>,
    patience: Patience,
) -> Result<T, InvokeError<E>> {
    let mut race = Race {
        batch: Batch::new(executor, patience),
        receipts: Vec::new(),
        failures: BTreeMap::new(),
        podium: Arc::default(),
    };
    let mut refusal = None;
    for f in tasks {
        match race.enter(f) {
            Ok(Some(value)) => return Ok(value),
            Ok(None) => {}
            Err(InvokeError::Rejected(refused)) => {
                refusal = Some(refused);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    while race.batch.has_outstanding() {
        if let Some(value) = race.await_next().map_err(InvokeError::Wait)? {
            return Ok(value);
        }
    }
    Err(match refusal {
        Some(refused) => InvokeError::Rejected(refused),
        None if race.failures.is_empty() => InvokeError::Empty,
        None => InvokeError::AllFailed(race.failures.into_values().collect()),
    })
}

struct Race<'a, T, E> {
    batch: Batch<'a>,
    receipts: Vec<Receipt<Result<T, E>>>,
    failures: BTreeMap<usize, Failure<E>>,
    podium: Arc<Mutex<Podium>>,
}

/// Lets the winner interrupt the loser that the caller may be running.
#[derive(Default)]
struct Podium {
    is_taken: bool,
    run_by_caller: Option<(usize, Link)>,
}

impl<T: Send + 'static, E: Send + 'static> Race<'_, T, E> {
    /// Submits one more entrant, unless there is a winner first.
    fn enter(
        &mut self,
        f: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Result<Option<T>, InvokeError<E>> {
        let mut task = self.entrant(f);
        loop {
            while let Some(index) = self.batch.poll_ending() {
                if let Some(value) = self.judge(index) {
                    return Ok(Some(value));
                }
            }
            // The policy may block or run the task here, which would hide an earlier one's success.
            let policy = match self.batch.has_outstanding() {
                true => Policy::Bypass,
                false => Policy::Apply,
            };
            let offered = self.batch.offer(task, policy);
            let Some(full) = offered.map_err(InvokeError::Rejected)? else {
                return Ok(None);
            };
            task = if self.batch.has_outstanding() {
                match self.await_next().map_err(InvokeError::Wait)? {
                    Some(value) => return Ok(Some(value)),
                    None => full.into_task(),
                }
            } else {
                match self.batch.pause(full) {
                    Setback::Retry(task) => task,
                    Setback::Refused(refused) => return Err(InvokeError::Rejected(refused)),
                    Setback::Wait(error) => return Err(InvokeError::Wait(error)),
                }
            };
        }
    }

    fn entrant(&mut self, f: impl FnOnce() -> Result<T, E> + Send + 'static) -> Task {
        let (index, podium) = (self.receipts.len(), Arc::clone(&self.podium));
        let announce = move |_: &T| {
            let mut podium = podium.lock();
            let is_first = !std::mem::replace(&mut podium.is_taken, true);
            let loser = (podium.run_by_caller).take_if(|(other, _)| is_first && *other != index);
            drop(podium);
            if let Some((_, loser)) = loser {
                loser.cancel_and_interrupt();
            }
        };
        let (ticket, receipt) = allocate(Once::new(move || f().inspect(announce)), ());
        self.receipts.push(receipt);
        Task::from_runnable(ticket)
    }

    /// Waits for one more entrant to end, and returns its value if it succeeded.
    fn await_next(&mut self) -> Result<Option<T>, WaitError> {
        let clock = Clock::system();
        let may_help = !self.batch.is_timed && worker::with_host(|_| ()).is_some();
        let help_at = match self.batch.helped {
            0 => clock.moment().after(HELP_AFTER),
            _ => clock.moment(),
        };
        loop {
            if let Some(index) = self.batch.poll_ending() {
                return Ok(self.judge(index));
            }
            if !may_help || self.batch.helped == self.batch.members.len() {
                self.batch.wait.park()?;
            } else if clock.moment() < help_at {
                self.batch.wait.park_until(help_at)?;
            } else {
                self.batch.wait.check()?;
                self.help_next();
            }
        }
    }

    fn help_next(&mut self) {
        let index = self.batch.helped;
        self.batch.helped += 1;
        let member = &self.batch.members[index];
        let mut podium = self.podium.lock();
        if podium.is_taken {
            return;
        }
        let _previous = podium.run_by_caller.replace((index, member.clone()));
        drop(podium);
        if worker::help(member) == Help::WouldDeadlock && member.cancel() {
            (self.failures).insert(index, Failure::Task(TaskError::WouldDeadlock));
        }
    }

    fn judge(&mut self, index: usize) -> Option<T> {
        let failure = match self.receipts[index].take_result() {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => Failure::Returned(error),
            Err(error) => Failure::Task(error),
        };
        // `help_next` may have noted a better reason than the cancel.
        self.failures.entry(index).or_insert(failure);
        None
    }
}
