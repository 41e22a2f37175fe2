//! Driving a future in a model.

use crate::sync::parker::Parker;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// Runs `future` on this model thread. It is polled only when woken, so a lost wake-up deadlocks.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, parker) = (pin!(future), Parker::current());
    let waker = Waker::from(parker.clone());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => parker.park(None),
        }
    }
}
