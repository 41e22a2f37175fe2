//! `invoke_all`.

use crate::compose::batch::{Batch, CancelCause, NotSubmitted};
use crate::compose::scope::{self, ScopedHandle};
use crate::error::TaskError;
use crate::future::{FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::wait::blocking_call::Wait;

type Results<T> = Result<Vec<Result<T, TaskError>>, Rejected>;

pub(crate) fn invoke_all<T: Send, F: FnOnce() -> T + Send>(
    executor: &dyn Executor,
    batch: Batch,
    tasks: impl IntoIterator<Item = F>,
) -> Results<T> {
    scope::scope(executor, batch, |scope| {
        let mut handles = Vec::new();
        for f in tasks {
            let (task, handle) = scope.prepare(f);
            (scope
                .batch
                .submit_until_deadline(executor, (task, handle.raw()), None))
            .inspect_err(|_| scope.cancel_all())?;
            handles.push(handle);
        }
        // Help with all before waiting for any: the first may be waiting for a later one.
        while matches!(scope.batch.help(), Ok(true)) {}
        Ok(handles.into_iter().map(ScopedHandle::join).collect())
    })
}

pub(crate) fn invoke_all_timeout<T: Send + 'static>(
    executor: &dyn Executor,
    batch: Batch,
    tasks: impl IntoIterator<Item: FnOnce() -> T + Send + 'static>,
) -> Results<T> {
    let mut wait = Wait::interruptible(batch.time_left());
    let mut handles = Vec::new();
    batch.cancel_on_interrupt(|| {
        for f in tasks {
            let (task, handle) = FutureTask::new(f).split();
            batch.group.add(handle.raw(), None);
            // If the wait is over the task is dropped, which cancels it.
            let submitted = (wait.check())
                .map(|()| batch.submit(executor, (task, handle.raw()), &mut wait, None));
            if let Ok(Err(NotSubmitted::Refused(refused))) = submitted {
                return Err(refused);
            }
            handles.push(handle);
        }
        _ = (handles.iter()).try_for_each(|handle| handle.raw().wait(&mut wait));
        Ok(())
    })?;
    batch.group.cancel(CancelCause::TimedOut);
    Ok(handles.into_iter().map(TaskHandle::join).collect())
}
