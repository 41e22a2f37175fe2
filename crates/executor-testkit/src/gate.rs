//! Holding tasks at a known point.

use crate::{Counter, PATIENCE};

/// A place where threads wait until the test opens it. Clones are the same gate.
///
/// An interrupt does not get a task through it.
#[derive(Debug, Clone, Default)]
pub struct Gate {
    arrivals: Counter,
    openings: Counter,
}

impl Gate {
    /// A closed gate.
    pub fn new() -> Self {
        Self::default()
    }

    /// Arrives, and waits until the gate is open.
    #[track_caller]
    pub fn pass(&self) {
        self.arrivals.increment();
        // Longer than the test's own waits, whose failure says more.
        let is_open = self.openings.reaches_within(1, 2 * PATIENCE);
        assert!(is_open, "the gate was never opened");
    }

    /// A closure that does nothing but [`pass`](Self::pass).
    pub fn task(&self) -> impl FnOnce() + Send + use<> {
        let gate = self.clone();
        move || gate.pass()
    }

    /// Lets everybody through, now and later.
    pub fn open(&self) {
        self.openings.increment();
    }

    /// How many have ever arrived.
    pub fn arrivals(&self) -> usize {
        self.arrivals.get()
    }

    /// Waits until `count` have arrived.
    #[track_caller]
    pub fn await_arrivals(&self, count: usize) {
        self.arrivals.await_at_least(count);
    }
}
