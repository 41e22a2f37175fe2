//! Shutting down in bounded time: drain, interrupt, wait, then leave.

use super::executor::ExecutorService;
use crate::error::{WaitError, contain};
use crate::task::TaskInfo;
use crate::time::SYSTEM_CLOCK;
use crate::wait::delay::Delay;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;
use std::time::Duration;

/// The calls that every [`ExecutorService`] gets for free, `dyn ExecutorService` too.
pub trait ExecutorServiceExt: ExecutorService {
    /// Shuts down, and returns within `drain` plus `grace` whatever the tasks do.
    ///
    /// 1. The accepted tasks get `drain` to finish.
    /// 2. Those that have not started are cancelled, and the running ones are interrupted.
    /// 3. These get `grace` to stop.
    /// 4. What still runs is left behind, and dropping the executor's owner does not wait for it.
    ///
    /// An interrupt of the caller ends both waits. An executor that the caller cannot wait for is
    /// only shut down: that is one whose own thread this is, or the common pool.
    ///
    /// ```
    /// use executor_core::prelude::*;
    /// use std::time::Duration;
    ///
    /// fn stop(executor: &dyn ExecutorService) {
    ///     let report = executor.shutdown_within(Duration::from_secs(10), Duration::from_secs(2));
    ///     if !report.is_drained {
    ///         eprintln!("{report}");
    ///     }
    /// }
    /// ```
    #[doc(alias("shutdown_timeout", "shutdownAndAwaitTermination"))]
    fn shutdown_within(&self, drain: Duration, grace: Duration) -> ShutdownReport {
        self.leave_on_drop();
        self.shutdown();
        let halfway = SYSTEM_CLOCK.deadline(drain / 2);
        match self.await_termination(drain) {
            Ok(()) => return ShutdownReport::new(self, None),
            // It gave up at once, so the tasks have not had their time.
            Err(WaitError::TimedOut) if SYSTEM_CLOCK.moment() < halfway => {
                return ShutdownReport::new(self, None);
            }
            Err(_) => {}
        }
        let unstarted = stop(self);
        _ = self.await_termination(grace);
        ShutdownReport::new(self, Some(unstarted))
    }

    /// The same for async code, on any runtime. Nothing happens until it is awaited, and dropping
    /// it leaves out the steps that remain.
    fn shutdown_within_async(
        &self,
        drain: Duration,
        grace: Duration,
    ) -> impl Future<Output = ShutdownReport> + Send {
        async move {
            self.leave_on_drop();
            self.shutdown();
            if !self.is_shutdown() || terminates_within(self, drain).await {
                return ShutdownReport::new(self, None);
            }
            let unstarted = stop(self);
            terminates_within(self, grace).await;
            ShutdownReport::new(self, Some(unstarted))
        }
    }
}

impl<E: ExecutorService + ?Sized> ExecutorServiceExt for E {}

/// The queued tasks are dropped before the second wait, since a running one may be joining them.
fn stop(executor: &(impl ExecutorService + ?Sized)) -> Vec<TaskInfo> {
    let tasks = executor.shutdown_now();
    let descriptions = tasks.iter().map(|task| task.info()).collect();
    tasks.into_iter().for_each(|task| contain(|| drop(task)));
    descriptions
}

async fn terminates_within(executor: &(impl ExecutorService + ?Sized), timeout: Duration) -> bool {
    let (mut terminated, mut delay) = (executor.terminated(), Delay::new(timeout));
    poll_fn(|context| match Pin::new(&mut terminated).poll(context) {
        Poll::Ready(()) => Poll::Ready(true),
        Poll::Pending => Pin::new(&mut delay).poll(context).map(|()| false),
    })
    .await
}

/// What [`shutdown_within`](ExecutorServiceExt::shutdown_within) left undone. It displays as a
/// line for a log.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShutdownReport {
    /// Whether every task finished in the first wait, so that none was cancelled or interrupted.
    pub is_drained: bool,
    /// Whether the executor has terminated, so that nothing was left behind.
    pub is_terminated: bool,
    /// The tasks that were cancelled before they had started.
    pub unstarted: Vec<TaskInfo>,
    /// How many workers were left behind in a task, as [`Stats::active`](crate::Stats::active).
    pub still_running: usize,
}

impl ShutdownReport {
    /// `unstarted` is `None` if the executor was not stopped.
    fn new(executor: &(impl ExecutorService + ?Sized), unstarted: Option<Vec<TaskInfo>>) -> Self {
        let still_running = executor.stats().active;
        let is_terminated = executor.is_terminated();
        Self {
            is_drained: is_terminated && unstarted.is_none(),
            is_terminated,
            unstarted: unstarted.unwrap_or_default(),
            still_running: if is_terminated { 0 } else { still_running },
        }
    }
}

impl fmt::Display for ShutdownReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unstarted, running) = (self.unstarted.len(), self.still_running);
        let state = match self.is_terminated {
            _ if self.is_drained => return f.write_str("terminated, with every task finished"),
            true => "terminated after an interrupt",
            false => "not terminated",
        };
        write!(
            f,
            "{state}: never started = {unstarted}, still running = {running}"
        )
    }
}
