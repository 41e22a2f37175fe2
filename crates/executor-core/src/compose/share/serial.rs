//! One task at a time, in order, on another executor's threads.

use super::scheduler::{Kind, Scheduler};
use super::settings::Settings;
use crate::future::{FutureTask, TaskHandle};
use crate::service::executor::Executor;
use crate::service::rejected::Rejected;
use crate::service::room::RoomWatch;
use crate::sync::Arc;
use crate::task::Task;
use std::fmt;
use std::hash::Hash;
use std::task::Waker;
use std::time::Duration;

/// Runs its tasks one at a time, in the order of submission, on another executor.
///
/// ```
/// use executor_core::{ManualExecutor, SerialExecutor, prelude::*};
///
/// let threads = ManualExecutor::new(); // Or a pool's handle.
/// let serial = SerialExecutor::new(threads.clone());
/// let first = serial.submit(|| 1)?;
/// let second = serial.submit(|| 2)?;
/// assert_eq!(threads.queued(), 1);
/// threads.run_next();
/// assert!(first.is_done() && !second.is_done());
/// # Ok::<(), executor_core::Rejected>(())
/// ```
///
/// Each task sees all that the earlier ones did. Clones are the same executor, and dropping them
/// all does not stop the accepted tasks.
///
/// # The executor underneath
///
/// No thread is held between tasks: after each, the rest go to the back of that executor's queue.
/// If it is full or shut down by then, they carry on where they are. A task that finds this one
/// idle gets that executor's answer, so it may block or be refused. When that executor drops what it
/// was given, the waiting tasks are cancelled. So they are by its `shutdown_now`, at the latest when
/// the tasks that this returns are dropped.
///
/// # Joining
///
/// A task that joins a later one gets [`WouldDeadlock`](crate::TaskError::WouldDeadlock). Any other
/// worker that joins a task of this executor waits and does not run it, so leave one worker free.
#[doc(alias("SequentialExecutor", "strand"))]
pub struct SerialExecutor<K = ()> {
    scheduler: Arc<Scheduler<K>>,
    key: Arc<K>,
}

impl SerialExecutor {
    /// A serial executor in which up to 1,024 tasks can wait.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self::bounded(executor, Settings::DEFAULT.queue_capacity)
    }

    /// A serial executor that refuses a task as `Saturated` while `capacity` are waiting. The
    /// least capacity is 1, and `usize::MAX` is no bound.
    pub fn bounded(executor: impl Executor + 'static, capacity: usize) -> Self {
        let serial = KeyedSerialExecutor::bounded(executor, capacity).for_key(());
        // Or it would forget that it is overloaded each time that shedding empties it.
        (serial.scheduler.lock().queues).update(&serial.key, |queue| queue.is_kept = true);
        serial
    }

    /// Has tasks that are submitted from now on expire once they have waited this long. With `None`,
    /// which is the default, the queue timeout is that of the executor underneath.
    pub fn set_queue_timeout(&self, timeout: Option<Duration>) {
        self.scheduler.set_every_queue_timeout(timeout);
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> SerialExecutor<K> {
    /// How many tasks are waiting for their turn. A cancelled task leaves at once.
    pub fn queued(&self) -> usize {
        let state = self.scheduler.lock();
        (state.queues.get(&self.key)).map_or(0, |queue| queue.stats().queued)
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> Executor for SerialExecutor<K> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.scheduler.submit(&self.key, task, true)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.scheduler.submit(&self.key, task, false)
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        self.scheduler.watch_room(&self.key, waker)
    }

    fn capture_context(&self, task: Task) -> Task {
        self.scheduler.capture_context(task)
    }
}

impl<K> Clone for SerialExecutor<K> {
    fn clone(&self) -> Self {
        Self {
            scheduler: Arc::clone(&self.scheduler),
            key: Arc::clone(&self.key),
        }
    }
}

impl<K: fmt::Debug> fmt::Debug for SerialExecutor<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("SerialExecutor").field("key", &self.key)).finish_non_exhaustive()
    }
}

/// A [`SerialExecutor`] for each key: tasks with one key run in order, and different keys run side
/// by side.
///
/// A key takes memory only while it has a task. Keys take turns of one task each, so a busy key
/// does not keep a worker from the others, and each has a bound of its own.
///
/// ```
/// use executor_core::{KeyedSerialExecutor, ManualExecutor};
///
/// let threads = ManualExecutor::new(); // Or a pool's handle.
/// let accounts = KeyedSerialExecutor::new(threads.clone());
/// accounts.execute("alice", || println!("deposit"))?;
/// accounts.execute("alice", || println!("withdrawal, after the deposit"))?;
/// accounts.execute("bob", || println!("unrelated"))?;
/// assert_eq!(accounts.active_keys(), 2);
/// threads.run_until_idle();
/// assert_eq!(accounts.active_keys(), 0);
/// # Ok::<(), executor_core::Rejected>(())
/// ```
///
/// Keys are hashed and compared under a lock, so neither may call the executor or panic.
pub struct KeyedSerialExecutor<K>(Arc<Scheduler<K>>);

impl<K: Hash + Eq + Send + Sync + 'static> KeyedSerialExecutor<K> {
    /// A keyed executor in which up to 1,024 tasks can wait for each key.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self::bounded(executor, Settings::DEFAULT.queue_capacity)
    }

    /// Like [`SerialExecutor::bounded`], with `capacity` for each key.
    pub fn bounded(executor: impl Executor + 'static, capacity: usize) -> Self {
        let settings = Settings {
            max_running: 1,
            queue_capacity: capacity.max(1),
            ..Settings::DEFAULT
        };
        Self(Scheduler::new(Box::new(executor), Kind::Serial, settings))
    }

    /// The executor for one key. Holding it does not keep the key active.
    pub fn for_key(&self, key: K) -> SerialExecutor<K> {
        SerialExecutor {
            scheduler: Arc::clone(&self.0),
            key: Arc::new(key),
        }
    }

    /// Runs `f` after the earlier tasks with this key.
    pub fn execute(&self, key: K, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.for_key(key).execute_task(Task::new(f))
    }

    /// Like [`execute`](Self::execute), and returns the handle to the result.
    pub fn submit<T: Send + 'static>(
        &self,
        key: K,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        let (task, handle) = FutureTask::new(f).split();
        self.for_key(key).execute_task(task).map(|()| handle)
    }

    /// Like [`execute`](Self::execute), but never waits for room and never applies a policy.
    pub fn try_execute(&self, key: K, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.for_key(key).try_execute_task(Task::new(f))
    }

    /// Like [`submit`](Self::submit), but never waits for room and never applies a policy.
    pub fn try_submit<T: Send + 'static>(
        &self,
        key: K,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        let (task, handle) = FutureTask::new(f).split();
        self.for_key(key).try_execute_task(task).map(|()| handle)
    }

    /// How many keys have a task that is waiting or running.
    pub fn active_keys(&self) -> usize {
        self.0.lock().queues.len()
    }

    /// As [`SerialExecutor::set_queue_timeout`], for every key.
    pub fn set_queue_timeout(&self, timeout: Option<Duration>) {
        self.0.set_every_queue_timeout(timeout);
    }
}

impl<K> Clone for KeyedSerialExecutor<K> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<K> fmt::Debug for KeyedSerialExecutor<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyedSerialExecutor")
            .finish_non_exhaustive()
    }
}
