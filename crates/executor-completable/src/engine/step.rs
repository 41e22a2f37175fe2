//! Calling a stage's closure: on the thread that feeds it, or on an executor.

use super::agenda::{Agenda, settle};
use super::fault::catch;
use super::handle::Handle;
use super::inlet::Inlet;
use super::outcome::Outcome;
use super::source::Source;
use crate::StageError;
use executor_core::runtime::{Body, JoinRef, RawTask, RunRef, allocate, contain};
use executor_core::{Executor, RejectReason, Rejected, Task};
use std::cell::Cell;
use std::pin::Pin;

/// A stage that has not begun. It may panic.
///
/// It replaces the outcome in place: copying that in and out would cost more than all the rest.
pub(crate) type Step = Box<dyn FnOnce(&mut Option<Outcome>, &Inlet, &mut Agenda) -> Then + Send>;

pub(super) const CARRIED: &str = "there is an outcome between two steps";

/// What a step leaves its caller to do.
pub(crate) enum Then {
    Continue,
    Follow(Handle),
    /// A task has a copy of the inlet, and will carry on.
    Leave,
}

/// A user's closure, adapted to take any outcome. It may panic.
pub(crate) trait Action: FnOnce(Outcome) -> Flow + Send + 'static {}

impl<F: FnOnce(Outcome) -> Flow + Send + 'static> Action for F {}

/// What a closure made.
pub(crate) enum Flow {
    Next(Outcome),
    /// Another future, whose outcome is to be the stage's.
    Follow(Handle),
}

/// The inputs for which a closure is called. Others pass by without a visit to the executor.
#[derive(Clone, Copy)]
pub(crate) enum Wants {
    Value,
    Failure,
    Both,
}

impl Wants {
    #[inline]
    fn includes(self, input: &Outcome) -> bool {
        match self {
            Self::Value => !input.is_failure(),
            Self::Failure => input.is_failure(),
            Self::Both => true,
        }
    }
}

/// A step that runs on the thread that feeds it.
#[inline]
pub(crate) fn here(action: impl Action) -> Step {
    Box::new(
        |carried, _, _| match action(carried.take().expect(CARRIED)) {
            Flow::Next(outcome) => {
                *carried = Some(outcome);
                Then::Continue
            }
            Flow::Follow(inner) => Then::Follow(inner),
        },
    )
}

/// A step that runs on `executor`.
#[inline]
pub(crate) fn on_executor(
    executor: impl Executor + 'static,
    wants: Wants,
    action: impl Action,
) -> Step {
    Box::new(move |carried, inlet, agenda| {
        let Some(input) = carried.take_if(|input| wants.includes(input)) else {
            contain(|| drop((executor, action)));
            return Then::Continue;
        };
        let (run_ref, join_ref) = AsyncStage::allocate(inlet.clone(), || action(input));
        let is_wanted = inlet.wait_for(Source::Task(join_ref), agenda);
        contain(move || {
            if is_wanted {
                submit(&executor, run_ref);
            }
        });
        Then::Leave
    })
}

/// A chain that begins with a task on `executor`.
#[inline]
pub(crate) fn supply(
    executor: &(impl Executor + ?Sized),
    closure: impl FnOnce() -> Flow + Send + 'static,
) -> Handle {
    let (inlet, handle) = Inlet::open();
    let (run_ref, join_ref) = AsyncStage::allocate(inlet, closure);
    handle.chain().lock().source = Source::Task(join_ref);
    submit(executor, run_ref);
    handle
}

#[inline]
fn submit(executor: &(impl Executor + ?Sized), run_ref: RunRef) {
    (executor.execute_task(Task::from_runnable(run_ref))).unwrap_or_else(drop_refused);
}

/// The body of a task that calls a closure and feeds its chain. Dropped unrun, it feeds a failure.
struct AsyncStage<F>(Option<(Inlet, F)>);

// The closure is moved out to be called, and never pinned.
impl<F> Unpin for AsyncStage<F> {}

impl<F: FnOnce() -> Flow + Send + 'static> AsyncStage<F> {
    #[inline]
    fn allocate(inlet: Inlet, closure: F) -> (RunRef, JoinRef<()>) {
        allocate(Self(Some((inlet, closure))), ())
    }
}

impl<F: FnOnce() -> Flow + Send> Body for AsyncStage<F> {
    type Output = ();
    type Shared = ();

    #[inline]
    fn step(mut self: Pin<&mut Self>, _: &RawTask) -> Option<()> {
        let (inlet, closure) = self.0.take()?;
        let flow = catch(closure).unwrap_or_else(|panic| Flow::Next(Outcome::Failed(panic)));
        inlet.carry_on(flow);
        Some(())
    }
}

impl<F> Drop for AsyncStage<F> {
    fn drop(&mut self) {
        if let Some((inlet, closure)) = self.0.take() {
            let cause = unrun_cause();
            contain(|| drop(closure));
            settle(|agenda| inlet.feed(Outcome::error(cause), agenda));
        }
    }
}

executor_core::per_thread! {
    /// Why the task that this thread is dropping was refused. A task cannot be opened, and may
    /// have been wrapped or passed on, so this is how the reason reaches the stage inside.
    static REFUSAL: Cell<Option<RejectReason>> = Cell::new(None);
}

/// Drops a refused task. If it is a stage's, the stage fails with the reason.
#[cold]
pub(crate) fn drop_refused(refused: Rejected) {
    _ = REFUSAL.try_with(|refusal| refusal.set(Some(refused.reason())));
    drop(refused);
    _ = REFUSAL.try_with(Cell::take);
}

/// Why the task that this thread is dropping will never run.
pub(crate) fn unrun_cause() -> StageError {
    let refusal = REFUSAL.try_with(Cell::take).ok().flatten();
    refusal.map_or(StageError::Cancelled, StageError::Rejected)
}
