//! Looking at a stage, and waiting for it.

use super::base::CompletableFuture;
use crate::engine::{Outcome, RawFuture};
use crate::error::StageError;
use executor_core::runtime::Wait;
use executor_core::{Interrupted, WaitError};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// # Looking and waiting
impl<T> CompletableFuture<T> {
    /// Waits for the outcome. An interrupt does not end this wait, since the value would be lost.
    ///
    /// A worker first runs those tasks in its own pool's queue that the stage must wait for. If
    /// the pool's order is strict it cannot, and the error is [`StageError::Rejected`] with
    /// [`WouldDeadlock`](crate::RejectReason::WouldDeadlock).
    ///
    /// # Panics
    ///
    /// If `.await` has already taken the outcome through a `&mut` reference.
    #[doc(alias = "get")]
    pub fn join(self) -> Result<T, StageError>
    where
        T: 'static,
    {
        reveal(self.raw.join())
    }

    /// Waits until the stage has ended, after which [`join`](Self::join) does not block.
    pub fn wait(&self) -> Result<(), Interrupted> {
        self.wait_timeout(Duration::MAX).map_err(|_| Interrupted)
    }

    /// Like [`wait`](Self::wait), for at most `timeout`. Giving up does not end the stage.
    pub fn wait_timeout(&self, timeout: Duration) -> Result<(), WaitError> {
        match self.is_done() {
            true => Ok(()),
            false => self
                .raw
                .wait(&mut Wait::interruptible(timeout).described_as(RawFuture::DESCRIPTION)),
        }
    }

    /// A copy of the outcome, or `None` while there is none.
    #[doc(alias("getNow", "resultNow", "exceptionNow"))]
    pub fn result_now(&self) -> Option<Result<T, StageError>>
    where
        T: Clone + 'static,
    {
        (!self.raw.is_spent() && self.is_done()).then(|| self.clone().join())
    }

    /// Whether the stage has ended, in any way.
    #[doc(alias = "isDone")]
    pub fn is_done(&self) -> bool {
        self.raw.is_done()
    }

    /// Whether it has ended without a value.
    #[doc(alias = "isCompletedExceptionally")]
    pub fn is_completed_exceptionally(&self) -> bool {
        self.raw.exception().is_some()
    }

    /// Whether it has failed with [`StageError::Cancelled`], its own or an input's.
    #[doc(alias = "isCancelled")]
    pub fn is_cancelled(&self) -> bool {
        (self.raw.exception()).is_some_and(|exception| exception.is_cancellation())
    }
}

/// Works on any runtime. Dropping the future, as `select!` does, does not cancel the stage:
/// see [what still runs](crate#stages-that-nobody-can-read).
impl<T: 'static> Future for CompletableFuture<T> {
    type Output = Result<T, StageError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.raw.poll(context.waker()).map(reveal)
    }
}

fn reveal<T: 'static>(outcome: Outcome) -> Result<T, StageError> {
    outcome.open().map_err(|exception| exception.reveal())
}
