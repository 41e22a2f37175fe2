//! One task at a time, in order, on another executor's threads.
//!
//! [`lanes`] is the bookkeeping, and [`dispatch`] the protocol that keeps it served.

mod dispatch;
mod host;
mod lanes;

use crate::sync::Arc;
use crate::{Executor, ExecutorExt, Rejected, Task, TaskHandle};
use dispatch::Dispatcher;
use std::fmt;
use std::hash::Hash;

const DEFAULT_CAPACITY: usize = 1024;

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
    dispatcher: Arc<Dispatcher<K>>,
    key: Arc<K>,
}

impl SerialExecutor {
    /// A serial executor in which up to 1,024 tasks can wait.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self::bounded(executor, DEFAULT_CAPACITY)
    }

    /// A serial executor that refuses a task as `Saturated` while `capacity` are waiting. The
    /// least capacity is 1, and `usize::MAX` is no bound.
    pub fn bounded(executor: impl Executor + 'static, capacity: usize) -> Self {
        KeyedSerialExecutor::bounded(executor, capacity).for_key(())
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> SerialExecutor<K> {
    /// How many tasks are waiting for their turn, cancelled ones included.
    pub fn queued(&self) -> usize {
        self.dispatcher.lanes.lock().queued(&self.key)
    }
}

impl<K: Hash + Eq + Send + Sync + 'static> Executor for SerialExecutor<K> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.dispatcher).submit(&self.key, task, |under, runner| under.execute_task(runner))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.dispatcher).submit(&self.key, task, |under, runner| {
            under.try_execute_task(runner)
        })
    }
}

impl<K> Clone for SerialExecutor<K> {
    fn clone(&self) -> Self {
        Self {
            dispatcher: Arc::clone(&self.dispatcher),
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
pub struct KeyedSerialExecutor<K>(Arc<Dispatcher<K>>);

impl<K: Hash + Eq + Send + Sync + 'static> KeyedSerialExecutor<K> {
    /// A keyed executor in which up to 1,024 tasks can wait for each key.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self::bounded(executor, DEFAULT_CAPACITY)
    }

    /// Like [`SerialExecutor::bounded`], with `capacity` for each key.
    pub fn bounded(executor: impl Executor + 'static, capacity: usize) -> Self {
        Self(Dispatcher::new(Box::new(executor), capacity.max(1)))
    }

    /// The executor for one key. Holding it does not keep the key active.
    pub fn for_key(&self, key: K) -> SerialExecutor<K> {
        SerialExecutor {
            dispatcher: Arc::clone(&self.0),
            key: Arc::new(key),
        }
    }

    /// Runs `f` after the earlier tasks with this key.
    pub fn execute(&self, key: K, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.for_key(key).execute(f)
    }

    /// Like [`execute`](Self::execute), and returns the handle to the result.
    pub fn submit<T: Send + 'static>(
        &self,
        key: K,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        self.for_key(key).submit(f)
    }

    /// Like [`execute`](Self::execute), but never waits for room and never applies a policy.
    pub fn try_execute(&self, key: K, f: impl FnOnce() + Send + 'static) -> Result<(), Rejected> {
        self.for_key(key).try_execute(f)
    }

    /// Like [`submit`](Self::submit), but never waits for room and never applies a policy.
    pub fn try_submit<T: Send + 'static>(
        &self,
        key: K,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> Result<TaskHandle<T>, Rejected> {
        self.for_key(key).try_submit(f)
    }

    /// How many keys have a task that is waiting or running.
    pub fn active_keys(&self) -> usize {
        self.0.lanes.lock().len()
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
