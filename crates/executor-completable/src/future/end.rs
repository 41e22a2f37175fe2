//! Ending a stage by hand.

use super::base::CompletableFuture;
use crate::engine::{Exception, Outcome, Propagation, with_trampoline};
use crate::error::StageError;
use executor_core::CancelOnDrop;
use std::error::Error;

/// # Ending a stage by hand
///
/// Each of these returns `false`, and changes nothing, if the stage has already ended. Otherwise
/// the stages that depend on it run on this thread. Its own closure is dropped if it has not begun;
/// if it has, it runs on and its result is dropped. For the stages before it, see
/// [what still runs](crate#stages-that-nobody-can-read).
impl<T: Send + 'static> CompletableFuture<T> {
    /// Gives the stage this value. Its inputs are not cancelled.
    pub fn complete(&self, value: T) -> bool {
        self.end(Outcome::of(value), Propagation::Captureless)
    }

    /// Fails the stage. Its inputs are not cancelled.
    #[doc(alias = "completeExceptionally")]
    pub fn complete_exceptionally(&self, error: impl Into<Box<dyn Error + Send + Sync>>) -> bool {
        self.end(
            Outcome::Failed(Exception::thrown(error)),
            Propagation::Captureless,
        )
    }

    /// Fails the stage with [`StageError::Cancelled`]. Its inputs are not cancelled.
    pub fn cancel(&self) -> bool {
        self.end(
            Outcome::error(StageError::Cancelled),
            Propagation::Captureless,
        )
    }

    /// Cancels the stage and the work that only it was waiting for.
    ///
    /// That is each input, and each input of those, for which no other future or dependent stage
    /// exists. Closures that have not begun are dropped, and those that are running on an executor
    /// are [interrupted](crate::interrupt).
    ///
    /// ```
    /// use executor_completable::CompletableFuture;
    ///
    /// let (shared_source, shared) = CompletableFuture::<u32>::pending();
    /// let (own_source, own) = CompletableFuture::<u32>::pending();
    /// shared.clone().both(own).cancel_and_interrupt();
    /// assert!(own_source.is_done());
    /// assert!(!shared_source.is_done());
    /// ```
    pub fn cancel_and_interrupt(&self) -> bool {
        self.end(Outcome::error(StageError::Cancelled), Propagation::All)
    }

    fn end(&self, outcome: Outcome, how: Propagation) -> bool {
        !self.raw.is_spent() && with_trampoline(|jobs| self.raw.chain().end(outcome, how, jobs))
    }
}

impl<T: Send + 'static> CompletableFuture<T> {
    /// Has a drop of this future call [`cancel_and_interrupt`](Self::cancel_and_interrupt), so that
    /// `select!` and `timeout` stop the work. That cancels the stage for its clones too.
    pub fn cancel_on_drop(self) -> CancelOnDrop<Self> {
        CancelOnDrop::new(self, Self::cancel_and_interrupt)
    }
}
