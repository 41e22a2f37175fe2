//! The `Spawn` trait of the `futures` crate, on any executor.
//!
//! Each poll of a future is one task. Between polls the future is *parked*, and so is a poll that
//! found the executor full:
//!
//! 1. A wake-up takes what is parked, and submits it. If nothing is parked it leaves a mark.
//! 2. Whoever is about to park looks for the mark under the same lock, and goes on if it is there.

use crate::error::contain;
use crate::propagate::Captured;
use crate::service::executor::Executor;
use crate::service::when_ready::WhenReady;
use crate::sync::{Arc, Mutex};
use crate::task::{Task, nesting};
use futures_task::{FutureObj, Spawn, SpawnError};
use std::pin::Pin;
use std::sync::OnceLock;
use std::task::{Context, Wake, Waker};
use std::{fmt, mem};

/// Makes any executor a `futures::task::Spawn`. It needs the feature `futures`.
///
/// ```
/// use executor_core::{FutureSpawner, ManualExecutor};
/// use futures_task::Spawn; // Or `futures::task::SpawnExt`, which has `spawn`.
///
/// let executor = ManualExecutor::new(); // Or a pool's handle.
/// let spawner = FutureSpawner::new(executor.clone());
/// let (send, receive) = std::sync::mpsc::channel();
/// spawner.spawn_obj(Box::new(async move { send.send(42).unwrap() }).into())?;
/// executor.run_next();
/// assert_eq!(receive.try_recv(), Ok(42));
/// # Ok::<(), futures_task::SpawnError>(())
/// ```
///
/// - Each poll is a task, and a future that waits holds neither a thread nor a place in the queue.
/// - A new future is subject to the executor's bound and policy. `SpawnError` has only one kind, so
///   any refusal is reported as a shutdown.
/// - A future that is woken is never refused for lack of room, nor shed, and its waker never blocks.
///   It waits as in [`submit_when_ready`](crate::ExecutorExt::submit_when_ready).
/// - Every poll has the context of the spawner, and not that of whoever woke the future.
/// - A future is dropped if it panics, if the executor drops its poll, and at its first wake-up
///   after a shutdown. The executor does not wait for it.
#[derive(Clone)]
pub struct FutureSpawner(Arc<dyn Executor>);

impl FutureSpawner {
    /// Spawns on `executor`. Give it a handle: an owner would be kept open by the futures.
    pub fn new(executor: impl Executor + 'static) -> Self {
        Self(Arc::new(executor))
    }
}

impl Spawn for FutureSpawner {
    fn spawn_obj(&self, future: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        let spawned = Arc::new(Spawned {
            executor: Arc::clone(&self.0),
            context: OnceLock::new(),
            state: Mutex::default(),
        });
        let first_poll = Task::new(move || {
            spawned.context.get_or_init(Captured::for_callback);
            spawned.poll(future);
        });
        (self.0.execute_task(first_poll)).map_err(|_| SpawnError::shutdown())
    }
}

impl fmt::Debug for FutureSpawner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FutureSpawner").finish_non_exhaustive()
    }
}

/// One future's waker.
struct Spawned {
    executor: Arc<dyn Executor>,
    /// The context of the first poll, which alone is a task that the spawner submitted.
    context: OnceLock<Option<Captured>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    parked: Option<Parked>,
    is_woken: bool,
}

enum Parked {
    Future(FutureObj<'static, ()>),
    /// Its next poll, which is waiting for room.
    Poll(WhenReady<Arc<dyn Executor>, ()>),
}

impl Spawned {
    /// It takes nothing from the thread that wakes the future, and is never too late.
    fn next_poll(self: Arc<Self>, future: FutureObj<'static, ()>) -> Task {
        let context = self.context.get().cloned().flatten();
        Task::new(move || self.poll(future)).sealed_in(context)
    }

    fn poll(self: Arc<Self>, mut future: FutureObj<'static, ()>) {
        let waker = Waker::from(Arc::clone(&self));
        let mut context = Context::from_waker(&waker);
        // This poll serves the wake-ups so far.
        self.state.lock().is_woken = false;
        while Pin::new(&mut future).poll(&mut context).is_pending() {
            match self.park(Parked::Future(future)) {
                // An executor that runs tasks in place would otherwise recurse for each poll.
                Some(Parked::Future(woken)) if nesting::is_at_limit() => future = woken,
                woken => return self.submit(woken),
            }
        }
    }

    /// Hands `parked` back if there has been a wake-up.
    fn park(&self, parked: Parked) -> Option<Parked> {
        let mut state = self.state.lock();
        if mem::take(&mut state.is_woken) {
            return Some(parked);
        }
        state.parked = Some(parked);
        None
    }

    fn submit(self: &Arc<Self>, mut woken: Option<Parked>) {
        while let Some(parked) = woken {
            let mut submission = match parked {
                Parked::Future(future) => {
                    let task = Arc::clone(self).next_poll(future);
                    WhenReady::new(Arc::clone(&self.executor), task, ())
                }
                Parked::Poll(submission) => submission,
            };
            let waker = Waker::from(Arc::clone(self));
            // A refusal holds the future, and is dropped with it.
            if (Pin::new(&mut submission).poll(&mut Context::from_waker(&waker))).is_ready() {
                return;
            }
            woken = self.park(Parked::Poll(submission));
        }
    }
}

impl Wake for Spawned {
    fn wake(self: Arc<Self>) {
        let mut state = self.state.lock();
        let parked = state.parked.take();
        state.is_woken = parked.is_none();
        drop(state);
        // A poll that finds room wakes the next in line, so these calls nest.
        nesting::run(|| contain(|| self.submit(parked)));
    }
}
