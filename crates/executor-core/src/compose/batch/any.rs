//! `invoke_any`.

use super::submit::Policy;
use super::{Batch, Completions, Setback};
use crate::future::{JoinRef, Once, RawTask, allocate};
use crate::runtime::{Help, Wait, worker};
use crate::sync::{Arc, Backoff, Mutex};
use crate::{Executor, Failure, InvokeError, Task, WaitError};
use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

pub(crate) fn invoke_any<T: Send + 'static, E: Send + 'static>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item: FnOnce() -> Result<T, E> + Send + 'static>,
    timeout: Option<Duration>,
) -> Result<T, InvokeError<E>> {
    let mut race = Race {
        executor,
        batch: Batch::new(timeout.is_some()),
        wait: Wait::interruptible(timeout.unwrap_or(Duration::MAX)),
        entrants: Completions::new(),
        failures: BTreeMap::new(),
        podium: Arc::default(),
    };
    let mut refusal = None;
    for (index, f) in tasks.into_iter().enumerate() {
        match race.enter(index, f) {
            Ok(Some(value)) => return Ok(value),
            Ok(None) => {}
            Err(InvokeError::Rejected(refused)) => {
                refusal = Some(refused);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    while race.has_outstanding() {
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
    executor: &'a dyn Executor,
    /// Its drop cancels the losers.
    batch: Batch,
    wait: Wait<'static>,
    entrants: Completions<JoinRef<Result<T, E>>>,
    failures: BTreeMap<usize, Failure<E>>,
    podium: Arc<Mutex<Podium>>,
}

/// Lets the winner interrupt the loser that the caller may be running.
#[derive(Default)]
struct Podium {
    is_taken: bool,
    run_by_caller: Option<(usize, RawTask)>,
}

impl<T: Send + 'static, E: Send + 'static> Race<'_, T, E> {
    fn has_outstanding(&self) -> bool {
        self.entrants.len() > 0
    }

    /// Submits one more entrant, unless there is a winner first.
    fn enter(
        &mut self,
        index: usize,
        f: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Result<Option<T>, InvokeError<E>> {
        let (mut task, join_ref) = self.entrant(index, f);
        let (mut grace, mut unused_policy) = (Backoff::new(), Policy::Apply);
        loop {
            while let Some(ended) = self.entrants.poll() {
                if let Some(value) = self.judge(ended) {
                    return Ok(Some(value));
                }
            }
            // Entrants that fail as fast as they come would never let us reach a wait.
            if !self.failures.is_empty() {
                self.wait.check().map_err(InvokeError::Wait)?;
            }
            // The policy may block or run the task here, which would hide an earlier one's success.
            let policy = match self.has_outstanding() {
                true => Policy::Bypass,
                false => mem::replace(&mut unused_policy, Policy::Bypass),
            };
            let offered = self.batch.offer(self.executor, task, policy);
            let Some((full, _)) = offered.map_err(InvokeError::Rejected)? else {
                self.entrants.add(join_ref.raw().clone(), join_ref);
                return Ok(None);
            };
            task = if self.has_outstanding() {
                match self.await_next().map_err(InvokeError::Wait)? {
                    Some(value) => return Ok(Some(value)),
                    None => full.into_task(),
                }
            } else {
                match self.batch.pause(full, &mut self.wait, &mut grace) {
                    Ok(task) | Err(Setback::GaveWay(task)) => task,
                    Err(Setback::Refused(refused)) => return Err(InvokeError::Rejected(refused)),
                    Err(Setback::Wait(error, _)) => return Err(InvokeError::Wait(error)),
                }
            };
        }
    }

    fn entrant(
        &self,
        index: usize,
        f: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> (Task, JoinRef<Result<T, E>>) {
        let podium = Arc::clone(&self.podium);
        let announce = move |_: &T| {
            let mut podium = podium.lock();
            let is_first = !mem::replace(&mut podium.is_taken, true);
            let loser = (podium.run_by_caller).take_if(|(other, _)| is_first && *other != index);
            drop(podium);
            if let Some((_, loser)) = loser {
                loser.cancel_and_interrupt();
            }
        };
        let (run_ref, join_ref) = allocate(Once::new(move || f().inspect(announce)), ());
        (Task::from_runnable(run_ref), join_ref)
    }

    /// Waits for one more entrant to end, and returns its value if it succeeded.
    fn await_next(&mut self) -> Result<Option<T>, WaitError> {
        let run_unless_won = |index, entrant: &RawTask| {
            let mut podium = self.podium.lock();
            if podium.is_taken {
                return Help::Unable;
            }
            let _previous = podium.run_by_caller.replace((index, entrant.clone()));
            drop(podium);
            worker::help(entrant)
        };
        let helper = self.batch.may_help().then_some(&run_unless_won as _);
        let ended = self.entrants.take(&mut self.wait, helper, || false)?;
        Ok(ended.and_then(|ended| self.judge(ended)))
    }

    fn judge(&mut self, (index, mut join_ref): (usize, JoinRef<Result<T, E>>)) -> Option<T> {
        let failure = match join_ref.join() {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => Failure::Returned(error),
            Err(error) => Failure::Task(error),
        };
        // One that would deadlock is still queued.
        join_ref.raw().cancel();
        self.failures.insert(index, failure);
        None
    }
}
