//! `invoke_any`.
//!
//! The winner cancels the other tasks itself, because the caller may be running one of them.

use super::error::{Failure, InvokeError};
use crate::compose::batch::{Batch, CancelCause, NotSubmitted};
use crate::compose::completions::Completions;
use crate::error::WaitError;
use crate::future::{FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::sync::Arc;
use crate::wait::blocking_call::Wait;
use std::collections::BTreeMap;

pub(crate) fn invoke_any<T: Send + 'static, E: Send + 'static>(
    executor: &dyn Executor,
    batch: Batch,
    tasks: impl IntoIterator<Item: FnOnce() -> Result<T, E> + Send + 'static>,
) -> Result<T, InvokeError<E>> {
    let mut race = Race {
        executor,
        batch: &batch,
        wait: Wait::interruptible(batch.time_left()),
        handles: Completions::new(),
        failures: BTreeMap::new(),
    };
    batch.cancel_on_interrupt(|| {
        let mut refusal = None;
        for f in tasks {
            match race.submit(f) {
                Ok(Some(value)) => return Ok(value),
                Ok(None) if batch.group.cancel_cause().is_some() => break,
                Ok(None) => {}
                Err(InvokeError::Rejected(refused)) => {
                    refusal = Some(refused);
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        while race.handles.len() > 0 {
            if let Some(value) = race.await_next().map_err(InvokeError::Wait)? {
                return Ok(value);
            }
        }
        Err(match refusal {
            None if race.failures.is_empty() => InvokeError::Empty,
            _ if batch.group.cancel_cause() == Some(CancelCause::Interrupted) => {
                InvokeError::Wait(WaitError::Interrupted)
            }
            Some(refused) => InvokeError::Rejected(refused),
            None => InvokeError::AllFailed(race.failures.into_values().collect()),
        })
    })
}

struct Race<'a, T, E> {
    executor: &'a dyn Executor,
    batch: &'a Batch,
    wait: Wait<'static>,
    handles: Completions<TaskHandle<Result<T, E>>>,
    failures: BTreeMap<usize, Failure<E>>,
}

impl<T: Send + 'static, E: Send + 'static> Race<'_, T, E> {
    /// Submits one more task, unless an earlier one succeeds first. Then it returns that value.
    fn submit(
        &mut self,
        f: impl FnOnce() -> Result<T, E> + Send + 'static,
    ) -> Result<Option<T>, InvokeError<E>> {
        let group = Arc::clone(&self.batch.group);
        let (mut task, handle) =
            FutureTask::new(move || f().inspect(|_| group.cancel_others())).split();
        self.batch.group.add(handle.raw(), None);
        loop {
            while let Some(ended) = self.handles.poll() {
                if let Some(value) = self.value_of(ended) {
                    return Ok(Some(value));
                }
            }
            // Tasks that fail as fast as they come would never let us reach a wait.
            if !self.failures.is_empty() {
                self.wait.check().map_err(InvokeError::Wait)?;
            }
            let has_result = || self.handles.has_result();
            let has_result = (self.handles.len() > 0).then_some(&has_result as _);
            task = match (self.batch).submit(
                self.executor,
                (task, handle.raw()),
                &mut self.wait,
                has_result,
            ) {
                Ok(()) => break,
                Err(NotSubmitted::Postponed(task)) => task,
                Err(NotSubmitted::Refused(refused)) => return Err(InvokeError::Rejected(refused)),
                Err(NotSubmitted::WaitEnded(error, _)) => return Err(InvokeError::Wait(error)),
            };
            if let Some(value) = self.await_next().map_err(InvokeError::Wait)? {
                return Ok(Some(value));
            }
        }
        self.handles.add(handle.raw().clone(), handle);
        Ok(None)
    }

    /// Waits for one more task to end, and returns its value if it succeeded.
    fn await_next(&mut self) -> Result<Option<T>, WaitError> {
        let ended = self.handles.next(&mut self.wait, self.batch.may_help())?;
        Ok(ended.and_then(|ended| self.value_of(ended)))
    }

    fn value_of(&mut self, (index, handle): (usize, TaskHandle<Result<T, E>>)) -> Option<T> {
        let raw = handle.raw().clone();
        let failure = match handle.join() {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(error)) => Failure::Returned(error),
            Err(error) => Failure::Task(error),
        };
        // One that would deadlock is still queued.
        raw.cancel();
        self.failures.insert(index, failure);
        None
    }
}
