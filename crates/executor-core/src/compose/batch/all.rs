//! `invoke_all`.

use super::{Batch, Setback};
use crate::compose::scope::{self, ScopedHandle};
use crate::runtime::Wait;
use crate::{Executor, FutureTask, Rejected, TaskError, TaskHandle};
use std::time::Duration;

type Results<T> = Result<Vec<Result<T, TaskError>>, Rejected>;

pub(crate) fn invoke_all<T: Send, F: FnOnce() -> T + Send>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item = F>,
) -> Results<T> {
    scope::scope(executor, Duration::MAX, |scope| {
        let mut handles = Vec::new();
        for f in tasks {
            let (task, handle) = scope.prepare(f);
            handles.push(handle);
            (scope.send(task, None)).inspect_err(|_| scope.cancel_all())?;
        }
        // Help with all before waiting for any: the first may be waiting for a later one.
        while matches!(scope.batch().help(), Ok(true)) {}
        let results = handles.into_iter().map(ScopedHandle::join).collect();
        Ok(results)
    })
}

pub(crate) fn invoke_all_timeout<T: Send + 'static>(
    executor: &dyn Executor,
    tasks: impl IntoIterator<Item: FnOnce() -> T + Send + 'static>,
    timeout: Duration,
) -> Results<T> {
    let (batch, mut wait) = (Batch::new(true), Wait::interruptible(timeout));
    let mut handles = Vec::new();
    for f in tasks {
        let (task, handle) = FutureTask::new(f).split();
        let raw = task.raw().expect("it has a handle").clone();
        handles.push((raw, handle));
        // If the wait is over the task is dropped, which cancels it.
        if wait.check().is_ok()
            && let Err(Setback::Refused(refused)) = batch.submit(executor, task, &mut wait, None)
        {
            return Err(refused);
        }
    }
    _ = (handles.iter()).try_for_each(|(raw, _)| raw.wait(&mut wait));
    drop(batch);
    Ok((handles
        .into_iter()
        .map(|(_, handle)| TaskHandle::join(handle)))
    .collect())
}
