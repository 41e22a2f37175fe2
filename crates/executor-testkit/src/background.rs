//! Making a call that may block, without blocking the test.

use crate::{PATIENCE, eventually};
use executor_core::{Canceller, FutureTask};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{fs, thread};

/// Runs `body` on another thread, and panics if it has not returned within [`PATIENCE`].
#[track_caller]
pub fn watchdog<T: Send + 'static>(body: impl FnOnce() -> T + Send + 'static) -> T {
    Background::start(body).join()
}

/// A call on a thread of its own. It runs as a task, so it can be interrupted.
#[derive(Debug)]
pub struct Background<T> {
    thread: thread::JoinHandle<()>,
    /// The kernel's description of the thread, on Linux.
    status: Option<PathBuf>,
    canceller: Canceller,
    result: mpsc::Receiver<thread::Result<T>>,
}

impl<T: Send + 'static> Background<T> {
    /// Starts `call`, and returns once it is running.
    pub fn start(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let (announce, started) = mpsc::channel();
        let (deliver, result) = mpsc::channel();
        let (task, handle) = FutureTask::new(move || {
            let myself = Path::new("/proc/thread-self").canonicalize();
            _ = announce.send(myself.ok().map(|myself| myself.join("status")));
            _ = deliver.send(catch_unwind(AssertUnwindSafe(call)));
        })
        .split();
        Self {
            thread: thread::spawn(|| _ = task.run()),
            status: started.recv().expect("the task announces itself"),
            canceller: handle.canceller(),
            result,
        }
    }

    /// Starts `call`, and returns once it has blocked. Panics if it returns instead.
    ///
    /// Only Linux tells whether a thread is asleep, and not why. So this makes an order of events
    /// very likely, and a test must still be right in the other order.
    #[track_caller]
    pub fn blocked(call: impl FnOnce() -> T + Send + 'static) -> Self {
        let this = Self::start(call);
        eventually("the call blocks", || this.is_finished() || this.is_asleep());
        assert!(!this.is_finished(), "the call did not block");
        this
    }

    fn is_asleep(&self) -> bool {
        self.status.as_ref().is_none_or(|status| {
            fs::read_to_string(status).is_ok_and(|status| status.contains("State:\tS"))
        })
    }

    /// Whether the call has returned and its thread is ending.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Interrupts the call. Its result can still be joined.
    pub fn interrupt(&self) {
        self.canceller.cancel_and_interrupt();
    }

    /// The call's result. Its panic is resumed here.
    #[track_caller]
    pub fn join(self) -> T {
        let result = self.result.recv_timeout(PATIENCE).expect("the call hangs");
        result.unwrap_or_else(|payload| resume_unwind(payload))
    }
}
