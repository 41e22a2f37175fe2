//! A work-stealing deque, after Chase and Lev, in a ring of fixed size.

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
        // Announce first, then look: a thief that comes later will keep off this job.
        self.bottom.store(newest);
        let top = self.top.load();
        if top < newest {
            return Some(self.slot(newest).load());
        }
        // A thief that came earlier may be after the last job. Race for it as thieves do.
        let has_won = top == newest && self.claim(top);
        // Whoever won, the deque is now empty, with `top` at `newest + 1`.
        self.bottom.store(newest + 1);
        has_won.then(|| self.slot(newest).load())
    }

    /// For any thread: takes the oldest job. `None` means that there is none left for it.
    pub fn steal(&self) -> Option<Job> {
        loop {
            // In this order. Otherwise the owner could pop down to `top` between the two unseen.
            let top = self.top.load();
            if top >= self.bottom.load() {
                return None;
            }
            // Read before the claim, since after it the owner may fill the slot again.
            let job = self.slot(top).load();
            if self.claim(top) {
                return Some(job);
            }
        }
    }

    /// Takes the job at `top`, unless another thread has.
    fn claim(&self, top: isize) -> bool {
        self.top.compare_exchange(top, top + 1).is_ok()
    }

    fn slot(&self, index: isize) -> &AtomicUsize {
        &self.slots[index as usize % self.slots.len()]
    }
}
