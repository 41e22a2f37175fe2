//! Calling a stage's closure: on the thread that feeds it, or on an executor.

use super::chain::wake_joiners;
use super::exception::{Exception, catch};
use super::graph::{Effects, Next, Promise, Returned, Source, Step, Trampoline};
use super::outcome::Outcome;
use super::promise::CARRIED;
use super::trampoline::with_trampoline;
use crate::error::{AnyError, StageError};
use executor_core::runtime::{Backlog, Body, RawTask, allocate, contain, drop_refused};
use executor_core::runtime::{may_block, take_refusal, without_queue_notice};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::fence;
use executor_core::{Executor, Task, TaskError};
use std::pin::Pin;

/// A user's closure, adapted to take any outcome. It may panic.
pub(crate) trait Action: FnOnce(Outcome) -> Returned + Send + 'static {}

impl<F: FnOnce(Outcome) -> Returned + Send + 'static> Action for F {}

/// Prepares a closure to be called later and on any thread. Every stage's closure passes through
/// here when the stage is added. The result never unwinds.
#[inline]
pub(super) fn wrap<I>(closure: impl FnOnce(I) -> Returned) -> impl FnOnce(I) -> Returned {
    |input| {
        catch(|| closure(input)).unwrap_or_else(|panic| Returned::Outcome(Outcome::Failed(panic)))
    }
}

impl Returned {
    #[inline]
    pub(crate) fn value<T: Send + 'static>(value: T) -> Self {
        Self::Outcome(Outcome::of(value))
    }

    #[inline]
    pub(crate) fn result<T: Send + 'static>(result: Result<T, impl Into<AnyError>>) -> Self {
        Self::Outcome(Outcome::from_result(result.map_err(Exception::thrown)))
    }
}

/// The inputs for which a closure is called. Others pass by without a visit to the executor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wants {
    Value,
    Failure,
    Both,
}

/// A step of two closures. The second takes no room, so a step that captures nothing has no box.
struct FnStep<R, E>(R, E);

impl<R, E> Step for FnStep<R, E>
where
    R: FnOnce(&mut Option<Outcome>, &Promise, &mut Trampoline) -> Next + Send,
    E: Fn() -> Effects + Send,
{
    fn run(
        self: Box<Self>,
        carried: &mut Option<Outcome>,
        promise: &Promise,
        jobs: &mut Trampoline,
    ) -> Next {
        self.0(carried, promise, jobs)
    }

    fn effects(&self) -> Effects {
        self.1()
    }
}

/// A step that runs on the thread that feeds it.
#[inline]
pub(crate) fn inline(
    action: impl Action,
    effects: impl Fn() -> Effects + Send + 'static,
) -> Box<dyn Step> {
    let action = wrap(action);
    let run =
        |carried: &mut Option<_>, _: &_, _: &mut _| match action(carried.take().expect(CARRIED)) {
            Returned::Outcome(outcome) => {
                *carried = Some(outcome);
                Next::Continue
            }
            Returned::Future(inner) => Next::Follow(inner),
        };
    Box::new(FnStep(run, effects))
}

/// A step that runs on `executor`.
#[inline]
pub(crate) fn on_executor(
    executor: impl Executor + 'static,
    wants: Wants,
    action: impl Action,
    effects: impl Fn() -> Effects + Send + 'static,
) -> Box<dyn Step> {
    let action = wrap(action);
    let run = move |carried: &mut Option<Outcome>, promise: &Promise, jobs: &mut Trampoline| {
        let is_wanted =
            |it: &mut Outcome| wants == Wants::Both || it.is_failure() == (wants == Wants::Failure);
        let Some(input) = carried.take_if(is_wanted) else {
            contain(|| drop((executor, action)));
            return Next::Continue;
        };
        let (run_ref, join_ref) =
            allocate(AsyncStage(Some((promise.clone(), || action(input)))), ());
        let is_wanted = promise.wait_for(Source::Task(join_ref), jobs);
        contain(move || {
            let task = Task::from_runnable(run_ref);
            match (is_wanted, may_block()) {
                (false, _) => {}
                (true, true) => submit(&executor, task),
                (true, false) => {
                    let task = executor.capture_context(task);
                    Backlog::new(executor).push(task);
                }
            }
        });
        // A queue notice would do, but writes to the cell that a worker is just taking.
        fence(SeqCst);
        if promise.chain.is_joined.load(Relaxed) {
            wake_joiners(&promise.chain, promise.chain.lock());
        }
        Next::Leave
    };
    Box::new(FnStep(run, effects))
}

/// Submits a stage's task. If a worker may be waiting for it, the caller tells it afterwards.
#[inline]
pub(super) fn submit(executor: &(impl Executor + ?Sized), task: Task) {
    without_queue_notice(task, |task| executor.execute_task(task)).unwrap_or_else(drop_refused);
}

/// The body of a task that calls a closure and feeds its chain. Dropped unrun, it feeds a failure.
struct AsyncStage<F>(Option<(Promise, F)>);

// The closure is moved out to be called, and never pinned.
impl<F> Unpin for AsyncStage<F> {}

impl<F: FnOnce() -> Returned + Send> Body for AsyncStage<F> {
    type Output = ();
    type Shared = ();

    const ANNOUNCED: bool = true;

    #[inline]
    fn step(mut self: Pin<&mut Self>, _: &RawTask) -> Option<()> {
        let (promise, closure) = self.0.take()?;
        promise.carry_on(closure());
        Some(())
    }

    fn expired(mut self: Pin<&mut Self>, _: &RawTask, error: TaskError) {
        self.fail(|| error.into());
    }
}

impl<F> Drop for AsyncStage<F> {
    fn drop(&mut self) {
        self.fail(unrun_cause);
    }
}

impl<F> AsyncStage<F> {
    #[inline]
    fn fail(&mut self, cause: impl FnOnce() -> StageError) {
        if let Some((promise, closure)) = self.0.take() {
            let cause = cause();
            contain(|| drop(closure));
            with_trampoline(|jobs| promise.feed(Outcome::error(cause), jobs));
        }
    }
}

/// Why the task that this thread is dropping will never run.
pub(crate) fn unrun_cause() -> StageError {
    take_refusal().map_or(StageError::Cancelled, StageError::Rejected)
}
