//! Shares of one executor.

use super::queues::Queue;
use super::scheduler::{Kind, Scheduler};
use super::settings::Settings;
use crate::error::ConfigError;
use crate::service::executor::Executor;
use crate::service::observer::Observer;
use crate::service::rejected::{RejectReason, Rejected, is_counted};
use crate::service::room::RoomWatch;
use crate::service::run_state::RunState;
use crate::service::stats::Stats;
use crate::sync::Arc;
use crate::task::{Shedding, Task, TaskInfo};
use crate::time::{Clock, Moment};
use std::fmt::{self, Display};
use std::hash::Hash;
use std::mem;
use std::task::Waker;
use std::time::Duration;

/// Divides one executor among [`Share`]s, so that a flood in one does not hold up the others.
///
/// Each share has its own queue, limit on running tasks and weight. Shares that have tasks waiting
/// get the workers' time in proportion to their weights, and what one leaves unused goes to the rest.
///
/// ```
/// use executor_core::{ManualExecutor, Shares, prelude::*};
///
/// let threads = ManualExecutor::new(); // Or a pool's handle.
/// let shares = Shares::new(threads.clone());
/// let (reports, requests) = (shares.share("reports"), shares.share("requests"));
/// reports.set_max_running(2)?;
/// for _ in 0..100 {
///     reports.execute(|| ())?;
/// }
/// let reply = requests.submit(|| 42)?;
/// threads.run_next();
/// threads.run_next();
/// assert!(reply.is_done());
/// assert_eq!(reports.stats().queued, 99);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Clones are the same set of shares, and dropping them all does not stop the accepted tasks. Keys
/// are hashed and compared under a lock, so neither may call a share or panic.
/// [`SharesBuilder`](crate::SharesBuilder) changes the settings with which shares begin.
#[doc(alias("bulkhead", "tenant", "fair queue"))]
pub struct Shares<K = String>(Arc<Scheduler<K>>);

impl<K: Hash + Eq + Send + Sync + 'static> Shares<K> {
    /// Divides `executor`. Each share begins with no limit on running tasks, room for 1,024 waiting
    /// ones, and a weight of 1.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self::with(Box::new(executor), Settings::DEFAULT, Clock::system())
    }

    pub(super) fn with(executor: Box<dyn Executor>, defaults: Settings, clock: Clock) -> Self {
        Self(Scheduler::new(executor, Kind::Weighted(clock), defaults))
    }

    /// The share with this key. It keeps its settings and counts until it is [released](Self::release).
    pub fn share(&self, key: K) -> Share<K> {
        let share = self.for_key(key);
        share.update(|queue| queue.is_kept = true);
        share
    }

    /// The same for keys that come and go, such as tenants. The share, with its settings and counts,
    /// is forgotten once it has no task and no `Share` leads to it.
    pub fn for_key(&self, key: K) -> Share<K> {
        let key = Arc::new(key);
        let mut state = self.0.lock();
        state
            .queues
            .update(&key, |queue| Share::new(&self.0, queue))
    }

    /// The share with this key, if it exists now.
    pub fn get(&self, key: &K) -> Option<Share<K>> {
        let mut state = self.0.lock();
        (state.queues.get_mut(key)).map(|queue| Share::new(&self.0, queue))
    }

    /// Lets a share that was made by [`share`](Self::share) be forgotten, once it is unused.
    pub fn release(&self, key: K) {
        self.for_key(key).update(|queue| queue.is_kept = false);
    }

    /// The shares that exist now, in no particular order.
    pub fn list(&self) -> Vec<Share<K>> {
        let mut state = self.0.lock();
        (state
            .queues
            .iter_mut()
            .map(|queue| Share::new(&self.0, queue)))
        .collect()
    }
}

/// One share of an executor: see [`Shares`]. Clones are the same share.
///
/// Its tasks start in the order of submission. When its queue is full it refuses them as
/// `Saturated`, whatever the policy of the executor underneath. A cancelled task leaves at once.
///
/// A task that joins a waiting one runs it there and then, if that is in its own share or in one
/// that is below its limit. Any other worker that joins a share's task waits, so leave one free.
pub struct Share<K: Hash + Eq + Send + Sync + 'static = String> {
    scheduler: Arc<Scheduler<K>>,
    key: Arc<K>,
}

impl<K: Hash + Eq + Send + Sync + 'static> Share<K> {
    fn new(scheduler: &Arc<Scheduler<K>>, queue: &mut Queue<K>) -> Self {
        queue.handles += 1;
        Self {
            scheduler: Arc::clone(scheduler),
            key: Arc::clone(&queue.key),
        }
    }

    fn update<R>(&self, change: impl FnOnce(&mut Queue<K>) -> R) -> R {
        self.scheduler.lock().queues.update(&self.key, change)
    }

    fn set(&self, change: impl FnOnce(&mut Settings)) -> Result<(), ConfigError> {
        self.update(|queue| {
            let mut settings = queue.settings;
            change(&mut settings);
            settings.checked().map(|settings| queue.settings = settings)
        })?;
        self.scheduler.settings_changed();
        Ok(())
    }

    /// The key, which is also the share's name in a refusal.
    pub fn key(&self) -> &K {
        &self.key
    }

    /// The share's counts. It has no threads, so the two pool sizes are 0.
    pub fn stats(&self) -> Stats {
        self.update(|queue| queue.stats())
    }

    /// Has tasks stamped and run by `observer`, or by none. It returns `false`, and changes nothing,
    /// if there is one already. An observer does not keep the share from being forgotten.
    #[doc(hidden)]
    pub fn set_observer(&self, mut observer: Option<Arc<dyn Observer>>) -> bool {
        self.update(|queue| {
            let is_allowed = observer.is_none() || queue.observer.is_none();
            if is_allowed {
                mem::swap(&mut queue.observer, &mut observer);
            }
            is_allowed
        })
    }

    /// The task that is next, and how long it has waited if an observer stamped it.
    #[doc(hidden)]
    pub fn oldest_queued(&self, now: Moment) -> Option<(TaskInfo, Option<Duration>)> {
        let describe = |task: &Task| {
            (
                task.info(),
                task.nanos_waited(now).map(Duration::from_nanos),
            )
        };
        self.update(|queue| queue.oldest().map(describe))
    }

    /// How many of its tasks may run at once.
    pub fn max_running(&self) -> usize {
        self.update(|queue| queue.settings.max_running)
    }

    /// Limits how many of its tasks run at once: at least 1, and `usize::MAX` is no limit. Those
    /// that are running above a new limit run on.
    pub fn set_max_running(&self, max_running: usize) -> Result<(), ConfigError> {
        self.set(|settings| settings.max_running = max_running)
    }

    /// How many of its tasks may wait.
    pub fn queue_capacity(&self) -> usize {
        self.update(|queue| queue.settings.queue_capacity)
    }

    /// Bounds how many of its tasks wait: at least 1, and `usize::MAX` is no bound. Those that are
    /// waiting above a new bound stay.
    pub fn set_queue_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        self.set(|settings| settings.queue_capacity = capacity)
    }

    /// Its part of the workers' time, relative to the other shares that have tasks waiting.
    pub fn weight(&self) -> u32 {
        self.update(|queue| queue.settings.weight)
    }

    /// Sets the [weight](Self::weight), which is at least 1. It counts from the share's next start.
    pub fn set_weight(&self, weight: u32) -> Result<(), ConfigError> {
        self.set(|settings| settings.weight = weight)
    }

    /// How long its tasks may wait. With `None` that is as in the executor underneath.
    pub fn queue_timeout(&self) -> Option<Duration> {
        self.update(|queue| queue.settings.queue_timeout)
    }

    /// Sets the [queue timeout](Self::queue_timeout) of the tasks that are submitted from now on.
    pub fn set_queue_timeout(&self, timeout: Option<Duration>) {
        (self.scheduler).set_limits(&self.key, |settings| settings.queue_timeout = timeout);
    }

    /// When its tasks are shed. With `None` that is as in the executor underneath. Either way, only
    /// the waits of its own tasks decide.
    pub fn shedding(&self) -> Option<Shedding> {
        self.update(|queue| queue.settings.shedding)
    }

    /// Changes the [shedding](Self::shedding).
    pub fn set_shedding(&self, shedding: Option<Shedding>) {
        (self.scheduler).set_limits(&self.key, |settings| settings.shedding = shedding);
    }
}

impl<K: Display + Hash + Eq + Send + Sync + 'static> Share<K> {
    #[cold]
    fn count_and_describe(&self, refused: Rejected) -> Rejected {
        let stats = self.update(|queue| {
            queue.counts.rejected += u64::from(is_counted(refused.reason()));
            queue.stats()
        });
        let state = match refused.reason() {
            RejectReason::Shutdown => RunState::Shutdown,
            _ => RunState::Running,
        };
        refused.with_executor(&self.key.to_string(), state, stats)
    }
}

impl<K: Display + Hash + Eq + Send + Sync + 'static> Executor for Share<K> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.scheduler.submit(&self.key, task, true)).map_err(|it| self.count_and_describe(it))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.scheduler.submit(&self.key, task, false)).map_err(|it| self.count_and_describe(it))
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        self.scheduler.watch_room(&self.key, waker)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.scheduler.capture_context(task)
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> Clone for Share<K> {
    fn clone(&self) -> Self {
        self.update(|queue| Self::new(&self.scheduler, queue))
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> Drop for Share<K> {
    fn drop(&mut self) {
        self.update(|queue| queue.handles -= 1);
    }
}

impl<K: fmt::Debug + Hash + Eq + Send + Sync + 'static> fmt::Debug for Share<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Share").field("key", &self.key))
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}

impl<K> Clone for Shares<K> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K> fmt::Debug for Shares<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shares").finish_non_exhaustive()
    }
}
