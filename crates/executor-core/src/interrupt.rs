//! Asking a running task to stop.
//!
//! [`cancel_and_interrupt`](crate::TaskHandle::cancel_and_interrupt) interrupts one task, and
//! [`shutdown_now`](crate::ExecutorService::shutdown_now) all that an executor is running.
//! Nothing is stopped by force. The task sees the request through this module, or because one of
//! these returns an error: [`sleep`], a wait on a queue, a blocked submit,
//! [`wait`](crate::TaskHandle::wait) and every timed wait.
//!
//! Unlike Java's, the flag belongs to the task and not to the thread. It stays set until the task
//! ends, and never reaches the next one. Outside a task there are no interrupts.
//!
//! ```
//! use executor_core::{FutureTask, interrupt};
//! use std::{sync::mpsc, thread, time::Duration};
//!
//! let (started, has_started) = mpsc::channel();
//! let (task, handle) = FutureTask::new(move || {
//!     started.send(()).unwrap();
//!     interrupt::sleep(Duration::MAX)
//! })
//! .split();
//! let thread = thread::spawn(|| task.run());
//! has_started.recv().unwrap();
//! handle.cancel_and_interrupt();
//! thread.join().unwrap(); // Returns at once.
//! ```

use crate::error::{Interrupted, WaitError};
use crate::wait::blocking_call::Wait;
use crate::wait::unblocker;
use std::time::Duration;

pub use crate::wait::interrupt_watch::is_requested;

/// [`is_requested`] as an error, for `?`.
pub fn check() -> Result<(), Interrupted> {
    match is_requested() {
        true => Err(Interrupted),
        false => Ok(()),
    }
}

/// Sleeps for `duration` of real time, or until the running task is interrupted.
pub fn sleep(duration: Duration) -> Result<(), Interrupted> {
    let mut wait = Wait::interruptible(duration).described_as("the end of its sleep");
    match wait.until(|| false) {
        Err(WaitError::Interrupted) => Err(Interrupted),
        _ => Ok(()),
    }
}

/// Runs `body`, and calls `unblock` if the task is interrupted meanwhile.
///
/// This is how to interrupt a call that knows nothing of this crate: `unblock` shuts the socket
/// or kills the child process. It is called at most once, on the interrupting thread; or on this
/// one, before `body`, if the interrupt came first. It is never running or called after this
/// function has returned.
///
/// ```
/// use executor_core::interrupt;
/// use std::io::{self, Read};
/// use std::net::{Shutdown, TcpStream};
///
/// fn read_all(mut socket: TcpStream) -> io::Result<Vec<u8>> {
///     let (twin, mut bytes) = (socket.try_clone()?, Vec::new());
///     let unblock = move || _ = twin.shutdown(Shutdown::Both);
///     interrupt::with_unblocker(unblock, || socket.read_to_end(&mut bytes))?;
///     interrupt::check()?;
///     Ok(bytes)
/// }
/// ```
pub fn with_unblocker<R>(unblock: impl FnOnce() + Send + 'static, body: impl FnOnce() -> R) -> R {
    unblocker::forward_interrupt_once(unblock, body)
}
