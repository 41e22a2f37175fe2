//! Exercise 7: a stealing deque.
//!
//! In a fork-join pool each worker has a queue of its own. The *owner* pushes and pops at the
//! bottom, and any number of *thieves* steal from the top.
//!
//! ```text
//!            top                 bottom
//!             ▼                    ▼
//! steal ◄── [ oldest | ... | newest ] ◄──► push, pop
//! ```
//!
//! As it stands, it is right for one thread. Mend `pop` and `steal`, so that every job is taken
//! exactly once. Use no lock: the owner must never wait for a thief.

use grader::sync::{AtomicIsize, AtomicUsize};

/// A job's number. A real deque holds pointers.
pub type Job = usize;

/// The jobs are those from `top` up to, but not including, `bottom`.
pub struct Deque {
    /// The index of the oldest job. It only grows.
    top: AtomicIsize,
    /// The index for the next push. Only the owner writes it.
    bottom: AtomicIsize,
    slots: Vec<AtomicUsize>,
}

impl Deque {
    pub fn new(capacity: usize) -> Self {
        Self {
            top: AtomicIsize::new(0),
            bottom: AtomicIsize::new(0),
            slots: (0..capacity).map(|_| AtomicUsize::new(0)).collect(),
        }
    }

    /// For the owner: adds a job, or hands it back if the deque is full.
    pub fn push(&self, job: Job) -> Result<(), Job> {
        let bottom = self.bottom.load();
        if bottom - self.top.load() >= self.slots.len() as isize {
            return Err(job);
        }
        // The job is in its slot before a thief can hear of it.
        self.slot(bottom).store(job);
        self.bottom.store(bottom + 1);
        Ok(())
    }

    /// For the owner: takes the newest job. `None` means that there is none left for it.
    pub fn pop(&self) -> Option<Job> {
        let newest = self.bottom.load() - 1;
        if self.top.load() > newest {
            return None;
        }
        self.bottom.store(newest);
        Some(self.slot(newest).load())
    }

    /// For any thread: takes the oldest job. `None` means that there is none left for it.
    pub fn steal(&self) -> Option<Job> {
        let top = self.top.load();
        if top >= self.bottom.load() {
            return None;
        }
        self.top.store(top + 1);
        Some(self.slot(top).load())
    }

    fn slot(&self, index: isize) -> &AtomicUsize {
        &self.slots[index as usize % self.slots.len()]
    }
}
