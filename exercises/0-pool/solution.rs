//! A naive pool: some threads, and one queue that they all take from.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Condvar, Mutex, thread};

/// Java's `Runnable`.
pub type Task = Box<dyn FnOnce() + Send>;

pub struct Pool {
    queue: Mutex<VecDeque<Task>>,
    not_empty: Condvar,
}

impl Pool {
    pub fn new(workers: usize) -> Arc<Self> {
        let pool = Arc::new(Self {
            queue: Mutex::new(VecDeque::new()),
            not_empty: Condvar::new(),
        });
        for _ in 0..workers {
            let pool = pool.clone();
            thread::spawn(move || pool.run_worker());
        }
        pool
    }

    pub fn execute(&self, task: Task) {
        self.queue.lock().push_back(task);
        self.not_empty.notify_one();
    }

    fn run_worker(&self) {
        loop {
            let task = self.get_task();
            // The panic has been printed by now, and nobody else is waiting to hear of it.
            let _ = catch_unwind(AssertUnwindSafe(task));
        }
    }

    /// Returns with the lock released, so that no task runs under it.
    fn get_task(&self) -> Task {
        let mut queue = self.queue.lock();
        loop {
            if let Some(task) = queue.pop_front() {
                return task;
            }
            // A wake-up means "look again": another worker may have come first.
            queue = self.not_empty.wait(queue);
        }
    }
}
