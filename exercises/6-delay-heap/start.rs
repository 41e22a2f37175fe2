//! Exercise 6: a delay heap and its leader.
//!
//! A scheduler is your pool with another queue: one that gives an item out only when it is due.
//! Write that queue's `offer`, `take` and `cancel`, so that:
//!
//! - items come out in order of deadline, never early, and those with one deadline in the order offered;
//! - no item that is due waits while a thread sleeps in `take`;
//! - of the threads that wait for a deadline, only one, the *leader*, sleeps with a timeout.
//!
//! Add the fields that you need. `(guard, timed_out) = condvar.wait_timeout(guard, duration)` sleeps
//! with a timeout, and `deadline - Instant::now()` is the time left.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use grader::sync::{Condvar, Instant, Mutex};

/// Names a timer. Those of one queue count upwards.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId(u64);

struct Timer<T> {
    deadline: Instant,
    id: TimerId,
    item: T,
}

impl<T> Ord for Timer<T> {
    /// A `BinaryHeap` gives out its greatest entry first.
    fn cmp(&self, other: &Self) -> Ordering {
        todo!()
    }
}

impl<T> PartialOrd for Timer<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Timer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Timer<T> {}

struct State<T> {
    heap: BinaryHeap<Timer<T>>,
    next_id: u64,
}

pub struct DelayQueue<T> {
    state: Mutex<State<T>>,
    available: Condvar,
}

impl<T> Default for DelayQueue<T> {
    fn default() -> Self {
        Self {
            state: Mutex::new(State {
                heap: BinaryHeap::new(),
                next_id: 0,
            }),
            available: Condvar::new(),
        }
    }
}

impl<T> DelayQueue<T> {
    /// Adds an item that is due at `deadline`.
    pub fn offer(&self, deadline: Instant, item: T) -> TimerId {
        todo!()
    }

    /// Waits until an item is due, and takes it.
    pub fn take(&self) -> T {
        todo!()
    }

    /// Removes a timer. Returns `false` if it has been taken or cancelled already.
    pub fn cancel(&self, id: TimerId) -> bool {
        todo!("`BinaryHeap::retain` will do")
    }
}
