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

use crate::future::{Event, RawTask};
use crate::runtime::{Latch, Subscription, Wait, waker_calling};
use crate::sync::{Arc, Mutex};
use crate::task::frame;
use crate::{Interrupted, WaitError, error::contain};
use std::task::Waker;
use std::time::Duration;

/// Whether the running task has been asked to stop.
#[doc(alias = "isInterrupted")]
pub fn is_requested() -> bool {
    frame::inspect(|raw| {
        let mut is_requested = raw.is_some_and(|raw| raw.has_seen(Event::Interrupted));
        frame::for_each_stop(|stop| is_requested |= stop.is_set());
        is_requested
    })
    .unwrap_or(false)
}

/// [`is_requested`] as an error, for `?`.
pub fn check() -> Result<(), Interrupted> {
    match is_requested() {
        true => Err(Interrupted),
        false => Ok(()),
    }
}

/// Sleeps for `duration` of real time, or until the running task is interrupted.
pub fn sleep(duration: Duration) -> Result<(), Interrupted> {
    match Wait::interruptible(duration).until(|| false) {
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
    let unblocker = Arc::new(Unblocker {
        unblock: Mutex::new(Some(unblock)),
        returned: Latch::new(),
    });
    let _retire = Retire(Arc::clone(&unblocker));
    let waker = waker_calling(move || unblocker.call());
    let _watch = Watch::start(&waker);
    if is_requested() {
        waker.wake_by_ref();
    }
    body()
}

struct Unblocker<F> {
    /// Taken by the interrupter or by the end of the body, whichever comes first.
    unblock: Mutex<Option<F>>,
    returned: Latch,
}

impl<F: FnOnce()> Unblocker<F> {
    fn call(&self) {
        let unblock = self.unblock.lock().take();
        if let Some(unblock) = unblock {
            contain(unblock);
            self.returned.set();
        }
    }
}

/// Keeps an unblocker from outliving its body, and so from hitting the next user of a resource.
struct Retire<F>(Arc<Unblocker<F>>);

impl<F> Drop for Retire<F> {
    fn drop(&mut self) {
        let unused = self.0.unblock.lock().take();
        if unused.is_none() {
            _ = self.0.returned.wait(&mut Wait::uninterruptible());
        }
    }
}

/// While this lives, an interrupt of the running task wakes a waker.
///
/// An earlier interrupt does not, so call [`is_requested`] after starting it.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    cancel: Option<(RawTask, Waker)>,
    _stops: Vec<Subscription>,
}

impl Watch {
    pub(crate) fn start(waker: &Waker) -> Self {
        let watch = frame::inspect(|raw| {
            let mut stops = Vec::new();
            frame::for_each_stop(|stop| stops.push(stop.subscribe(waker.clone())));
            Self {
                cancel: raw
                    .filter(|raw| raw.listen(Event::Interrupted, waker.clone()))
                    .map(|raw| (raw.clone(), waker.clone())),
                _stops: stops,
            }
        });
        watch.unwrap_or_default()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some((raw, waker)) = &self.cancel {
            raw.stop_listening(Event::Interrupted, waker);
        }
    }
}
