//! A task that is its own future: one allocation for the closure and then its outcome.
//!
//! Most futures of `supply_async` are only gathered or joined. One gets a chain when it is cloned,
//! waited for or given a stage, or if the task is dropped unrun.

use super::attach::chain_of;
use super::graph::{Promise, RawFuture, Returned, Slot, Target};
use super::outcome::Outcome;
use super::step::{submit, unrun_cause, wrap};
use crate::error::StageError;
use executor_core::runtime::{Body, RawTask, RunRef, Runnable, allocate};
use executor_core::sync::RecycledArc;
use executor_core::{Executor, RunOutcome, Task, TaskError};
use std::pin::Pin;

/// Runs `closure` on `executor`.
#[inline]
pub(crate) fn supply(
    executor: &(impl Executor + ?Sized),
    closure: impl FnOnce() -> Returned + Send + 'static,
) -> RawFuture {
    let (run_ref, join_ref) = allocate(Supplier(Some(wrap(|()| closure()))), Slot::new());
    submit(executor, Task::from_runnable(SupplyTask(Some(run_ref))));
    RawFuture::new(Target::Task(join_ref))
}

fn feed(task: &RawTask<Slot>, returned: Returned) {
    Promise::first(RecycledArc::clone(chain_of(task))).carry_on(returned);
}

fn fail(task: &RawTask<Slot>, error: StageError) {
    feed(task, Returned::Outcome(Outcome::error(error)));
}

struct Supplier<F>(Option<F>);

// The closure is moved out to be called, and never pinned.
impl<F> Unpin for Supplier<F> {}

impl<F: FnOnce(()) -> Returned + Send> Body for Supplier<F> {
    type Output = ();
    type Shared = Slot;

    const ANNOUNCED: bool = true;

    #[inline]
    fn step(mut self: Pin<&mut Self>, raw: &RawTask<Slot>) -> Option<()> {
        match self.0.take()?(()) {
            Returned::Outcome(outcome) if !raw.shared().is_chained() => {
                raw.announce_result();
                // SAFETY: the closure has been taken, so we come here once.
                #[expect(unsafe_code)]
                let put = unsafe { raw.shared().put(outcome) };
                put.unwrap_or_else(|outcome| feed(raw, Returned::Outcome(outcome)));
            }
            returned => feed(raw, returned),
        }
        Some(())
    }

    fn expired(self: Pin<&mut Self>, raw: &RawTask<Slot>, error: TaskError) {
        fail(raw, error.into());
    }

    fn cancelled(raw: &RawTask<Slot>) {
        fail(raw, StageError::Cancelled);
    }
}

/// What the executor holds. Dropped unrun, it fails the stage.
struct SupplyTask(Option<RunRef<Slot>>);

impl Runnable for SupplyTask {
    #[inline]
    fn run(mut self, name: Option<&str>) -> RunOutcome {
        (self.0.take()).map_or(RunOutcome::Skipped, |run_ref| Runnable::run(run_ref, name))
    }

    #[inline]
    fn raw(&self) -> Option<&RawTask> {
        Some(self.0.as_ref()?.raw().erased())
    }
}

impl Drop for SupplyTask {
    #[inline]
    fn drop(&mut self) {
        if let Some(run_ref) = self.0.take().filter(|run_ref| !run_ref.raw().is_done()) {
            let (cause, raw) = (unrun_cause(), run_ref.raw().clone());
            drop(run_ref);
            fail(&raw, cause);
        }
    }
}
