//! `invoke_all`.

use super::borrowing::Loans;
use super::{Batch, Patience, Policy, Setback};
use crate::runtime::Help;
use crate::{Executor, FutureTask, RejectReason, Rejected, Task, TaskError, TaskHandle};
use std::time::Duration;

type Results<T> = Result<Vec<Result<T, TaskError>>, Rejected>;

pub(crate) fn invoke_all<T: Send, F: FnOnce() -> T + Send>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item = F>,
) -> Results<T> {
    Loans::within(|loans| {
        let mut batch = Batch::new(executor, Patience::Endless);
        for f in tasks {
            batch.submit(loans.lend(f))?;
        }
        // Help with all before waiting for any: the first may be waiting for a later one.
        while batch.help() == Help::Ran {}
        Ok((0..batch.members.len()).map(|i| loans.join(i)).collect())
    })
}

pub(crate) fn invoke_all_timeout<T: Send + 'static>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item: FnOnce() -> T + Send + 'static>,
    timeout: Duration,
) -> Results<T> {
    let mut batch = Batch::new(executor, Patience::Timed(timeout));
    let mut handles = Vec::new();
    for f in tasks {
        let (task, handle) = FutureTask::new(f).split();
        handles.push(handle);
        if batch.wait.check().is_ok() {
            batch.submit(task)?;
        }
    }
    _ = (batch.members.iter()).try_for_each(|member| member.wait(&mut batch.wait));
    drop(batch);
    Ok(handles.into_iter().map(TaskHandle::join).collect())
}

impl Batch<'_> {
    /// Offers a task until it is accepted. If the wait ends first, the task is dropped.
    fn submit(&mut self, mut task: Task) -> Result<(), Rejected> {
        while let Some(full) = self.offer(task, Policy::Apply)? {
            task = match self.make_room(full) {
                Setback::Retry(task) => task,
                Setback::Refused(refused) => return Err(refused),
                Setback::Wait(_) => break,
            };
        }
        Ok(())
    }

    fn make_room(&mut self, full: Rejected) -> Setback {
        if self.poll_ending().is_some() {
            while self.poll_ending().is_some() {}
            return Setback::Retry(full.into_task());
        }
        if !self.has_outstanding() {
            return self.pause(full);
        }
        if self.help() == Help::WouldDeadlock {
            return Setback::Refused(Rejected::new(full.into_task(), RejectReason::WouldDeadlock));
        }
        match self.next_ending() {
            Ok(_) => Setback::Retry(full.into_task()),
            Err(error) => Setback::Wait(error),
        }
    }
}
