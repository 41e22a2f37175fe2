//! Polling a future in its cell, with a waker that is a reference to that cell.
#![allow(unsafe_code)]

use super::state::VirtualThread;
use executor_core::runtime::{Body, RawTask};
use std::mem::{self, ManuallyDrop};
use std::pin::Pin;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};

/// A future as the body of a task: each step is one poll.
pub(super) struct Polled<F>(F);

impl<F> Polled<F> {
    pub(super) fn new(future: F) -> Self {
        Self(future)
    }
}

impl<F: Future<Output: Send> + Send> Body for Polled<F> {
    type Output = F::Output;
    type Shared = VirtualThread;

    fn step(self: Pin<&mut Self>, raw: &RawTask<VirtualThread>) -> Option<F::Output> {
        // SAFETY: the future is never moved out of its wrapper, which has no destructor, and which
        // is `Unpin` only if the future is.
        let future = unsafe { self.map_unchecked_mut(|this| &mut this.0) };
        // SAFETY: the waker stands in for `raw`, which outlives it, and it is never dropped. Raw tasks
        // and `VirtualThread` are `Send + Sync`, as a waker must be.
        let waker = ManuallyDrop::new(unsafe { Waker::new(raw.as_ptr(), &VTABLE) });
        match future.poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    }

    fn cancelled(raw: &RawTask<VirtualThread>) {
        raw.shared().wake();
    }
}

/// A waker's pointer stands for one `RawTask<VirtualThread>`, which `wake` and `release` use up.
static VTABLE: RawWakerVTable = RawWakerVTable::new(clone, wake, wake_by_ref, release);

/// # Safety
///
/// For this and the functions below: `cell` is the pointer of a live waker with [`VTABLE`].
unsafe fn borrow(cell: *const ()) -> ManuallyDrop<RawTask<VirtualThread>> {
    // SAFETY: the waker keeps its reference, since this copy is not dropped.
    ManuallyDrop::new(unsafe { RawTask::from_ptr(cell) })
}

unsafe fn clone(cell: *const ()) -> RawWaker {
    // SAFETY: as required. The new waker stands for the reference that is forgotten.
    let raw = unsafe { borrow(cell) };
    raw.shared().add_waker();
    mem::forget(RawTask::clone(&raw));
    RawWaker::new(cell, &VTABLE)
}

unsafe fn wake(cell: *const ()) {
    // SAFETY: the waker gives up its reference.
    let raw = unsafe { RawTask::<VirtualThread>::from_ptr(cell) };
    raw.shared().wake_and_drop_waker();
}

unsafe fn wake_by_ref(cell: *const ()) {
    // SAFETY: as required.
    unsafe { borrow(cell) }.shared().wake();
}

unsafe fn release(cell: *const ()) {
    // SAFETY: the waker gives up its reference.
    let raw = unsafe { RawTask::<VirtualThread>::from_ptr(cell) };
    raw.shared().drop_waker();
}
