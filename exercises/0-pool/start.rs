//! Exercise 0: a naive pool.
//!
//! Some threads, and one queue that they all take from. It runs tasks, and `run_worker` has three
//! faults. Mend them, so that:
//!
//! - two workers can run two tasks at once;
//! - a worker that wakes to an empty queue goes back to sleep;
//! - a task that panics does not cost the pool a worker.
//!
//! Run `cargo xtask exercise` before you change anything, to see how a failure is told.
//!
//! In every exercise you may change whatever is not `pub`. Take locks, atomics, threads and time
//! from `grader::sync`, since loom cannot see std's. Its locks return no `Result` to unwrap.

use std::collections::VecDeque;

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
            let mut queue = self.queue.lock();
            if queue.is_empty() {
                queue = self.not_empty.wait(queue);
            }
            let task = queue.pop_front().unwrap();
            task();
        }
    }
}
