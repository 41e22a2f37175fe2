//! Threads. There is no `sleep`: wait on a [`Condvar`](super::Condvar).

use std::panic::Location;
use std::sync::{Arc, Mutex};

use crate::execution::{self, Line, Status, execution};

/// Tells one thread from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ThreadId(usize);

/// The right to wait for a thread. Dropping it lets the thread run on.
pub struct JoinHandle<T> {
    id: usize,
    result: Arc<Mutex<Option<T>>>,
}

/// Starts a thread, which a failure calls "worker 1", "worker 2" and so on.
#[track_caller]
pub fn spawn<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    execution().workers_started += 1;
    let name = format!("worker {}", execution().workers_started);
    JoinHandle::spawn(name, Some(Location::caller()), body)
}

/// The thread that calls this.
pub fn current_id() -> ThreadId {
    ThreadId(execution().current)
}

/// Lets another thread run. A loop that waits for another thread without sleeping must call this.
#[track_caller]
pub fn yield_now() {
    execution().log(Some(Location::caller()), None, "yields".into());
    execution::switching(loom::thread::yield_now);
}

impl<T: Send + 'static> JoinHandle<T> {
    pub(crate) fn spawn(
        name: String,
        at: Option<Line>,
        body: impl FnOnce() -> T + Send + 'static,
    ) -> Self {
        let result = Arc::new(Mutex::new(None));
        let slot = result.clone();
        let run = move || *slot.lock().unwrap() = Some(body());
        let id = execution::spawn(name, at, Box::new(run));
        Self { id, result }
    }

    /// Whether the thread has ended.
    pub fn is_finished(&self) -> bool {
        matches!(execution().threads[self.id].status, Status::Ended)
    }

    /// Waits for the thread to end, and returns its result.
    pub fn join(self) -> T {
        if !self.is_finished() {
            execution::sleep(Status::Joining(self.id));
        }
        let result = self.result.lock().unwrap().take();
        result.expect("a thread that panics fails the check")
    }
}
