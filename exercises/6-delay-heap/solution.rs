//! A delay queue: a heap of timers, and a leader that waits for the first.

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
        (other.deadline, other.id).cmp(&(self.deadline, self.id))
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
    has_leader: bool,
}

pub struct DelayQueue<T> {
    state: Mutex<State<T>>,
    /// Where the leader sleeps, until the first deadline.
    leader: Condvar,
    /// Where the others sleep, until one is needed to lead.
    followers: Condvar,
}

impl<T> Default for DelayQueue<T> {
    fn default() -> Self {
        Self {
            state: Mutex::new(State {
                heap: BinaryHeap::new(),
                next_id: 0,
                has_leader: false,
            }),
            leader: Condvar::new(),
            followers: Condvar::new(),
        }
    }
}

impl<T> DelayQueue<T> {
    /// Adds an item that is due at `deadline`.
    pub fn offer(&self, deadline: Instant, item: T) -> TimerId {
        let mut state = self.state.lock();
        let id = TimerId(state.next_id);
        state.next_id += 1;
        state.heap.push(Timer { deadline, id, item });
        // Only a new first deadline changes how long anybody should sleep.
        if state.heap.peek().is_some_and(|first| first.id == id) {
            self.signal(&state);
        }
        id
    }

    /// Waits until an item is due, and takes it.
    pub fn take(&self) -> T {
        let mut state = self.state.lock();
        loop {
            let now = Instant::now();
            match state.heap.peek().map(|first| first.deadline) {
                Some(deadline) if deadline <= now => break,
                Some(deadline) if !state.has_leader => {
                    state.has_leader = true;
                    (state, _) = self.leader.wait_timeout(state, deadline - now);
                    state.has_leader = false;
                }
                _ => state = self.followers.wait(state),
            }
        }
        let first = state.heap.pop().expect("the first timer is due");
        // This thread is leaving, so another must wait for the next timer.
        if !state.heap.is_empty() {
            self.signal(&state);
        }
        first.item
    }

    /// Removes a timer. Returns `false` if it has been taken or cancelled already.
    pub fn cancel(&self, id: TimerId) -> bool {
        // This searches. The real heap keeps each timer's index, and removes it in O(log n).
        // The leader is left alone: at worst it wakes early, and sleeps again.
        let heap = &mut self.state.lock().heap;
        let before = heap.len();
        heap.retain(|timer| timer.id != id);
        heap.len() < before
    }

    /// Has one thread look at the first deadline: the leader, or else a follower, which then leads.
    fn signal(&self, state: &State<T>) {
        match state.has_leader {
            true => self.leader.notify_one(),
            false => self.followers.notify_one(),
        }
    }
}
