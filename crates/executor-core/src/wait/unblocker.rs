//! Calling a function on the interrupter's thread, for a task that cannot look for itself.
#![allow(unsafe_code)]

use super::blocking_call::Wait;
use super::interrupt_watch::{InterruptWatch, is_requested};
use crate::error::contain;
use crate::notify::latch::Latch;
use crate::sync::{Arc, Mutex};
use crate::task::frame;
use std::mem;
use std::task::{Wake, Waker};

/// Runs `body`, and calls `callback` if the running task is interrupted meanwhile.
///
/// A parent passes its interrupt to its children with this, also while it is running one of them.
/// The call is made at most once: on the interrupting thread, or on this one before `body` if the
/// interrupt came first. It is over by the time that this function returns.
pub fn forward_interrupt<R>(callback: &(dyn Fn() + Sync), body: impl FnOnce() -> R) -> R {
    // SAFETY: `forward_interrupt_once` neither returns nor unwinds before it has taken the callback
    // back or seen its call end.
    let callback: &'static (dyn Fn() + Sync) = unsafe { mem::transmute(callback) };
    forward_interrupt_once(callback, body)
}

/// The same for a callback that is owned.
pub(crate) fn forward_interrupt_once<R>(
    callback: impl FnOnce() + Send + 'static,
    body: impl FnOnce() -> R,
) -> R {
    if frame::inspect(|_| ()).is_none() {
        return body();
    }
    let unblocker = Retire(Arc::new(Unblocker {
        callback: Mutex::new(Some(callback)),
        returned: Latch::new(),
    }));
    let waker = Waker::from(Arc::clone(&unblocker.0));
    let _watch = InterruptWatch::start(&waker);
    if is_requested() {
        waker.wake_by_ref();
    }
    body()
}

struct Unblocker<F> {
    /// Taken by the interrupter or by the end of the body, whichever comes first.
    callback: Mutex<Option<F>>,
    returned: Latch,
}

impl<F: FnOnce()> Wake for Unblocker<F> {
    fn wake(self: Arc<Self>) {
        let callback = self.callback.lock().take();
        if let Some(callback) = callback {
            contain(callback);
            self.returned.set();
        }
    }
}

/// Keeps a callback from outliving its body, and so from hitting the next user of a resource.
struct Retire<F>(Arc<Unblocker<F>>);

impl<F> Drop for Retire<F> {
    fn drop(&mut self) {
        let unused = self.0.callback.lock().take();
        if unused.is_none() {
            _ = self.0.returned.wait(&mut Wait::uninterruptible());
        }
    }
}
