//! Polling a future in its cell, with a waker that is a link to that cell.
#![allow(unsafe_code)]

use super::Strand;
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
    type Shared = Strand;

    fn step(self: Pin<&mut Self>, raw: &RawTask<Strand>) -> Option<F::Output> {
        // SAFETY: the future is never moved out of its wrapper, which has no destructor, and which
        // is `Unpin` only if the future is.
        let future = unsafe { self.map_unchecked_mut(|this| &mut this.0) };
        // SAFETY: the waker stands in for `raw`, which outlives it, and it is never dropped. Links
        // and strands are `Send + Sync`, as a waker must be.
        let waker = ManuallyDrop::new(unsafe { Waker::new(raw.as_ptr(), &VTABLE) });
        match future.poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => Some(output),
            Poll::Pending => None,
        }
    }

    fn cancelled(raw: &RawTask<Strand>) {
        raw.shared().wake();
    }
}

/// A waker's pointer stands for one `RawTask<Strand>`, which `wake` and `release` use up.
static VTABLE: RawWakerVTable = RawWakerVTable::new(clone, wake, wake_by_ref, release);

/// # Safety
///
/// For this and the functions below: `cell` is the pointer of a live waker with [`VTABLE`].
unsafe fn borrow(cell: *const ()) -> ManuallyDrop<RawTask<Strand>> {
    // SAFETY: the waker keeps its reference, since this link is not dropped.
    ManuallyDrop::new(unsafe { RawTask::from_ptr(cell) })
}

unsafe fn clone(cell: *const ()) -> RawWaker {
    // SAFETY: as required. The new waker stands for the link that is forgotten.
    mem::forget(RawTask::clone(&*unsafe { borrow(cell) }));
    RawWaker::new(cell, &VTABLE)
}

unsafe fn wake(cell: *const ()) {
    // SAFETY: the waker gives up its reference.
    unsafe { RawTask::<Strand>::from_ptr(cell) }.shared().wake();
}

unsafe fn wake_by_ref(cell: *const ()) {
    // SAFETY: as required.
    unsafe { borrow(cell) }.shared().wake();
}

unsafe fn release(cell: *const ()) {
    // SAFETY: the waker gives up its reference.
    drop(unsafe { RawTask::<Strand>::from_ptr(cell) });
}
