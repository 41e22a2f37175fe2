//! The life of an executor.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Where an executor is in its life. It only ever moves down this list.
///
/// | From | To | When |
/// |---|---|---|
/// | `Running` | `Shutdown` | `shutdown` |
/// | `Running`, `Shutdown` | `Stop` | `shutdown_now` |
/// | `Shutdown`, `Stop` | `Tidying` | no task and no worker is left |
/// | `Tidying` | `Terminated` | the `on_terminated` hook has returned |
///
/// ```
/// use executor_core::RunState;
///
/// assert!(RunState::Stop >= RunState::Shutdown);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RunState {
    /// Accepts tasks and runs them.
    Running,
    /// Refuses new tasks, and runs those that it has accepted.
    Shutdown,
    /// Refuses new tasks, has handed back the queued ones, and interrupts the running ones.
    Stop,
    /// Is running the `on_terminated` hook.
    Tidying,
    /// No task or hook remains.
    Terminated,
}

impl fmt::Display for RunState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Running => "running",
            Self::Shutdown => "shutting down",
            Self::Stop => "stopping",
            Self::Tidying => "tidying",
            Self::Terminated => "terminated",
        })
    }
}

/// A future, for any runtime, that is ready when an executor has terminated.
///
/// It comes from [`ExecutorService::terminated`](crate::ExecutorService::terminated). It neither
/// shuts the executor down nor keeps it open.
///
/// ```
/// use executor_core::{ExecutorService, Terminated};
///
/// async fn drain(executor: &impl ExecutorService) {
///     executor.shutdown();
///     executor.terminated().await;
/// }
/// ```
#[must_use = "a future does nothing until it is awaited"]
pub struct Terminated(Option<Pin<Box<dyn Future<Output = ()> + Send>>>);

impl Terminated {
    /// For your own executors: ready when `future` is.
    pub fn new(future: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(Some(Box::pin(future)))
    }
}

impl Future for Terminated {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if let Some(future) = &mut self.0 {
            std::task::ready!(future.as_mut().poll(context));
            self.0 = None;
        }
        Poll::Ready(())
    }
}

impl fmt::Debug for Terminated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terminated").finish_non_exhaustive()
    }
}
