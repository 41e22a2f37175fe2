//! Driving futures without a runtime.

use crate::Counter;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

/// Runs `future` on this thread. It is polled again only when woken, so a lost wake-up panics.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> F::Output {
    let (mut future, probe) = (pin!(future), Probe::new());
    loop {
        let wakes = probe.wakes().get();
        match probe.poll(&mut future) {
            Poll::Ready(output) => return output,
            Poll::Pending => probe.wakes().await_at_least(wakes + 1),
        }
    }
}

/// Polls futures by hand, with a waker that counts.
#[derive(Debug, Default)]
pub struct Probe(Arc<Wakes>);

#[derive(Debug, Default)]
struct Wakes(Counter);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.increment();
    }
}

impl Probe {
    /// A probe that has not been woken.
    pub fn new() -> Self {
        Self::default()
    }

    /// Polls `future` once.
    pub fn poll<F: Future + Unpin>(&self, future: &mut F) -> Poll<F::Output> {
        let waker = Waker::from(Arc::clone(&self.0));
        Pin::new(future).poll(&mut Context::from_waker(&waker))
    }

    /// How often it has been woken.
    pub fn wakes(&self) -> &Counter {
        &self.0.0
    }
}
