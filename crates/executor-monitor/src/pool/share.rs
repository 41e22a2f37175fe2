//! A share of an executor, in the form in which the monitor holds any pool.

use crate::Settings;
use executor_core::kit::RoomWatch;
use executor_core::runtime::{Moment, Observer};
use executor_core::{
    ConfigError, Executor, ExecutorService, RejectReason, Rejected, RunState, Share, Shares, Stats,
    Task, TaskInfo, Terminated, WaitError, interrupt,
};
use std::fmt::Display;
use std::hash::Hash;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// A [`Share`] with any type of key.
pub(crate) trait AnyShare: Executor {
    fn counts(&self) -> Stats;
    fn settings(&self) -> Settings;
    fn apply(&self, change: &Settings) -> Result<(), ConfigError>;
    /// Returns `false` if it is given an observer and has one already.
    fn observe(&self, observer: Option<Arc<dyn Observer>>) -> bool;
    fn oldest(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)>;
}

impl<K: Display + Hash + Eq + Send + Sync> AnyShare for Share<K> {
    fn counts(&self) -> Stats {
        self.stats()
    }

    fn settings(&self) -> Settings {
        (Settings::new().max_running(self.max_running()))
            .queue_capacity(self.queue_capacity())
            .weight(self.weight())
            .queue_timeout(self.queue_timeout().unwrap_or(Duration::MAX))
            .shedding(self.shedding())
    }

    fn apply(&self, change: &Settings) -> Result<(), ConfigError> {
        (change.queue_capacity).map_or(Ok(()), |it| self.set_queue_capacity(it))?;
        (change.max_running).map_or(Ok(()), |it| self.set_max_running(it))?;
        change.weight.map_or(Ok(()), |it| self.set_weight(it))?;
        if let Some(timeout) = change.queue_timeout {
            self.set_queue_timeout(Some(timeout).filter(|&it| it != Duration::MAX));
        }
        if let Some(shedding) = change.shedding {
            self.set_shedding(shedding);
        }
        Ok(())
    }

    fn observe(&self, observer: Option<Arc<dyn Observer>>) -> bool {
        self.set_observer(observer)
    }

    fn oldest(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        self.oldest_queued(now)
    }
}

/// Finds a share for as long as it exists. As a service it terminates when the share is forgotten,
/// and ignores a shutdown, since the executor underneath is not its own.
#[allow(
    unreachable_pub,
    missing_debug_implementations,
    reason = "only `Target` names it"
)]
pub struct ShareHandle(Box<dyn Fn() -> Option<Arc<dyn AnyShare>> + Send + Sync>);

impl ShareHandle {
    /// A handle that keeps the share from being forgotten.
    pub(super) fn strong(share: impl AnyShare + 'static) -> Self {
        let share: Arc<dyn AnyShare> = Arc::new(share);
        Self(Box::new(move || Some(Arc::clone(&share))))
    }

    /// A handle that does not.
    pub(crate) fn weak<K: Display + Hash + Eq + Send + Sync + 'static>(
        shares: Shares<K>,
        key: K,
    ) -> Self {
        Self(Box::new(move || Some(Arc::new(shares.get(&key)?))))
    }

    pub(crate) fn get(&self) -> Option<Arc<dyn AnyShare>> {
        self.0()
    }
}

impl Executor for ShareHandle {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        match self.get() {
            Some(share) => share.execute_task(task),
            None => Err(Rejected::new(task, RejectReason::Shutdown)),
        }
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        match self.get() {
            Some(share) => share.try_execute_task(task),
            None => Err(Rejected::new(task, RejectReason::Shutdown)),
        }
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        self.get()?.watch_room(waker)
    }

    fn capture_context(&self, task: Task) -> Task {
        match self.get() {
            Some(share) => share.capture_context(task),
            None => task,
        }
    }
}

impl ExecutorService for ShareHandle {
    fn shutdown(&self) {}

    fn close(&self) {}

    fn shutdown_now(&self) -> Vec<Task> {
        Vec::new()
    }

    fn run_state(&self) -> RunState {
        (self.get()).map_or(RunState::Terminated, |_| RunState::Running)
    }

    fn await_termination(&self, timeout: Duration) -> Result<(), WaitError> {
        if !self.is_terminated() {
            interrupt::sleep(timeout).map_err(|_| WaitError::Interrupted)?;
        }
        self.is_terminated()
            .then_some(())
            .ok_or(WaitError::TimedOut)
    }

    fn terminated(&self) -> Terminated {
        match self.is_terminated() {
            true => Terminated::new(std::future::ready(())),
            false => Terminated::new(std::future::pending()),
        }
    }

    fn stats(&self) -> Stats {
        self.get().map(|share| share.counts()).unwrap_or_default()
    }
}
