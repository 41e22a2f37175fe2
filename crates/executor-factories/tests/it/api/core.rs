//! The signatures of `executor-core`.

use executor_core::*;
use std::{any::Any, borrow::Cow, time::Duration};

mod task {
    use super::*;

    fn new(f: impl FnOnce() + Send + 'static) -> Task {
        Task::new(f)
    }
    fn with_name(this: Task, name: impl Into<Cow<'static, str>>) -> Task {
        Task::with_name(this, name)
    }
    fn with_priority(this: Task, priority: i16) -> Task {
        Task::with_priority(this, priority)
    }
    fn name(this: &Task) -> Option<&str> {
        Task::name(this)
    }
    fn priority(this: &Task) -> i16 {
        Task::priority(this)
    }
    fn is_cancelled(this: &Task) -> bool {
        Task::is_cancelled(this)
    }
    fn wrap(this: Task, around: impl FnOnce(Task) -> RunOutcome + Send + 'static) -> Task {
        Task::wrap(this, around)
    }
    fn run(this: Task) -> RunOutcome {
        Task::run(this)
    }
}

mod future_task {
    use super::*;

    fn new<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> FutureTask<T> {
        FutureTask::new(f)
    }
    fn split<T: Send + 'static>(this: FutureTask<T>) -> (Task, TaskHandle<T>) {
        FutureTask::split(this)
    }
}

mod task_handle {
    use super::*;

    fn join<T>(this: TaskHandle<T>) -> Result<T, TaskError> {
        TaskHandle::join(this)
    }
    fn wait<T>(this: &TaskHandle<T>) -> Result<(), Interrupted> {
        TaskHandle::wait(this)
    }
    fn wait_timeout<T>(this: &TaskHandle<T>, timeout: Duration) -> Result<(), WaitError> {
        TaskHandle::wait_timeout(this, timeout)
    }
    fn cancel<T>(this: &TaskHandle<T>) -> bool {
        TaskHandle::cancel(this)
    }
    fn cancel_and_interrupt<T>(this: &TaskHandle<T>) -> bool {
        TaskHandle::cancel_and_interrupt(this)
    }
    fn canceller<T>(this: &TaskHandle<T>) -> Canceller {
        TaskHandle::canceller(this)
    }
    fn state<T>(this: &TaskHandle<T>) -> TaskState {
        TaskHandle::state(this)
    }
    fn is_done<T>(this: &TaskHandle<T>) -> bool {
        TaskHandle::is_done(this)
    }
    fn is_cancelled<T>(this: &TaskHandle<T>) -> bool {
        TaskHandle::is_cancelled(this)
    }
}

mod canceller {
    use super::*;

    fn cancel(this: &Canceller) -> bool {
        Canceller::cancel(this)
    }
    fn cancel_and_interrupt(this: &Canceller) -> bool {
        Canceller::cancel_and_interrupt(this)
    }
}

mod panic {
    use super::*;

    fn message(this: &Panic) -> Option<&str> {
        Panic::message(this)
    }
    fn into_payload(this: Panic) -> Box<dyn Any + Send> {
        Panic::into_payload(this)
    }
}

mod rejected {
    use super::*;

    fn new(task: Task, reason: RejectReason) -> Rejected {
        Rejected::new(task, reason)
    }
    fn reason(this: &Rejected) -> RejectReason {
        Rejected::reason(this)
    }
    fn into_task(this: Rejected) -> Task {
        Rejected::into_task(this)
    }
}

mod interruption {
    use super::*;

    fn is_requested() -> bool {
        interrupt::is_requested()
    }
    fn check() -> Result<(), Interrupted> {
        interrupt::check()
    }
    fn sleep(duration: Duration) -> Result<(), Interrupted> {
        interrupt::sleep(duration)
    }
    fn with_unblocker<R>(unblock: impl FnOnce() + Send + 'static, body: impl FnOnce() -> R) -> R {
        interrupt::with_unblocker(unblock, body)
    }
}

mod executor {
    use super::*;

    fn execute_task<S: Executor + ?Sized>(this: &S, task: Task) -> Result<(), Rejected> {
        Executor::execute_task(this, task)
    }
    fn try_execute_task<S: Executor + ?Sized>(this: &S, task: Task) -> Result<(), Rejected> {
        Executor::try_execute_task(this, task)
    }
}

mod executor_service {
    use super::*;

    fn shutdown<S: ExecutorService + ?Sized>(this: &S) {
        ExecutorService::shutdown(this)
    }
    fn shutdown_now<S: ExecutorService + ?Sized>(this: &S) -> Vec<Task> {
        ExecutorService::shutdown_now(this)
    }
    fn run_state<S: ExecutorService + ?Sized>(this: &S) -> RunState {
        ExecutorService::run_state(this)
    }
    fn await_termination<S: ExecutorService + ?Sized>(
        this: &S,
        timeout: Duration,
    ) -> Result<(), WaitError> {
        ExecutorService::await_termination(this, timeout)
    }
    fn terminated<S: ExecutorService + ?Sized>(this: &S) -> Terminated {
        ExecutorService::terminated(this)
    }
    fn stats<S: ExecutorService + ?Sized>(this: &S) -> Stats {
        ExecutorService::stats(this)
    }
    fn is_shutdown<S: ExecutorService + ?Sized>(this: &S) -> bool {
        ExecutorService::is_shutdown(this)
    }
    fn is_terminated<S: ExecutorService + ?Sized>(this: &S) -> bool {
        ExecutorService::is_terminated(this)
    }
    fn close<S: ExecutorService + ?Sized>(this: &S) {
        ExecutorService::close(this)
    }
}

mod scheduled_executor_service {
    use super::*;

    fn schedule_task<S: ScheduledExecutorService + ?Sized>(
        this: &S,
        task: ScheduledTask,
    ) -> Result<(), Rejected> {
        ScheduledExecutorService::schedule_task(this, task)
    }
}

mod executor_ext {
    use super::*;

    fn execute<S: Executor + ?Sized>(
        this: &S,
        f: impl FnOnce() + Send + 'static,
    ) -> Result<(), Rejected> {
        ExecutorExt::execute(this, f)
    }
    fn submit<S: Executor + ?Sized, T: Send + 'static>(
        this: &S,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        ExecutorExt::submit(this, f)
    }
    fn try_submit<S: Executor + ?Sized, T: Send + 'static>(
        this: &S,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        ExecutorExt::try_submit(this, f)
    }
    fn invoke_all<S: Executor + ?Sized, T, F>(
        this: &S,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<Vec<Result<T, TaskError>>, Rejected>
    where
        T: Send,
        F: FnOnce() -> T + Send,
    {
        ExecutorExt::invoke_all(this, tasks)
    }
    fn invoke_any<S: Executor + ?Sized, T, E, F>(
        this: &S,
        tasks: impl IntoIterator<Item = F>,
    ) -> Result<T, InvokeError<E>>
    where
        T: Send + 'static,
        E: Send + 'static,
        F: FnOnce() -> Result<T, E> + Send + 'static,
    {
        ExecutorExt::invoke_any(this, tasks)
    }
    fn scope<'env, S: Executor + ?Sized, R>(
        this: &'env S,
        body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R,
    ) -> R {
        ExecutorExt::scope(this, body)
    }
    fn map_ordered<S: Executor + ?Sized, I, T, F>(
        this: &S,
        items: I,
        window: usize,
        f: F,
    ) -> impl Iterator<Item = Result<T, MapError>>
    where
        I: IntoIterator<Item: Send + 'static>,
        T: Send + 'static,
        F: Fn(I::Item) -> T + Send + Sync + 'static,
    {
        ExecutorExt::map_ordered(this, items, window, f)
    }
}

mod scope {
    use super::*;

    fn submit<'scope, 'env, T: Send + 'scope>(
        this: &'scope Scope<'scope, 'env>,
        f: impl FnOnce() -> T + Send + 'scope,
    ) -> Result<ScopedHandle<'scope, T>, Rejected> {
        Scope::submit(this, f)
    }
    fn cancel_all<'scope, 'env>(this: &Scope<'scope, 'env>) {
        Scope::cancel_all(this)
    }
}

mod scoped_handle {
    use super::*;

    fn join<T>(this: ScopedHandle<'_, T>) -> Result<T, TaskError> {
        ScopedHandle::join(this)
    }
}

mod scheduled_executor_ext {
    use super::*;

    fn schedule<S: ScheduledExecutorService + ?Sized, T: Send + 'static>(
        this: &S,
        delay: Duration,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<ScheduledHandle<T>, Rejected> {
        ScheduledExecutorExt::schedule(this, delay, f)
    }
    fn schedule_at_fixed_rate<S: ScheduledExecutorService + ?Sized>(
        this: &S,
        initial_delay: Duration,
        period: Duration,
        f: impl FnMut() + Send + 'static,
    ) -> Result<ScheduledHandle<()>, Rejected> {
        ScheduledExecutorExt::schedule_at_fixed_rate(this, initial_delay, period, f)
    }
    fn schedule_with_fixed_delay<S: ScheduledExecutorService + ?Sized>(
        this: &S,
        initial_delay: Duration,
        delay: Duration,
        f: impl FnMut() + Send + 'static,
    ) -> Result<ScheduledHandle<()>, Rejected> {
        ScheduledExecutorExt::schedule_with_fixed_delay(this, initial_delay, delay, f)
    }
}

mod scheduled_handle {
    use super::*;

    fn join<T>(this: ScheduledHandle<T>) -> Result<T, TaskError> {
        ScheduledHandle::join(this)
    }
    fn wait_timeout<T>(this: &ScheduledHandle<T>, timeout: Duration) -> Result<(), WaitError> {
        ScheduledHandle::wait_timeout(this, timeout)
    }
    fn cancel<T>(this: &ScheduledHandle<T>) -> bool {
        ScheduledHandle::cancel(this)
    }
    fn is_done<T>(this: &ScheduledHandle<T>) -> bool {
        ScheduledHandle::is_done(this)
    }
    fn delay<T>(this: &ScheduledHandle<T>) -> Duration {
        ScheduledHandle::delay(this)
    }
}

mod worker_thread {
    use super::*;

    fn name(this: &WorkerThread) -> &str {
        WorkerThread::name(this)
    }
    fn run(this: WorkerThread) {
        WorkerThread::run(this)
    }
}

mod manual_clock {
    use super::*;

    fn new() -> ManualClock {
        ManualClock::new()
    }
    fn advance(this: &ManualClock, by: Duration) {
        ManualClock::advance(this, by)
    }
}
