//! A pool whose workers start on demand, and retire when they have been idle for too long.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Condvar, Duration, Instant, Mutex, thread};

use crate::control_word::Ctl;
use crate::pool::Task;

/// The queue of exercise 0, as a type of its own.
struct WorkQueue {
    tasks: Mutex<VecDeque<Task>>,
    not_empty: Condvar,
}

impl WorkQueue {
    fn offer(&self, task: Task) {
        self.tasks.lock().push_back(task);
        self.not_empty.notify_one();
    }

    /// Takes the oldest task. Returns `None` if there is still none after `timeout`.
    fn poll(&self, timeout: Duration) -> Option<Task> {
        // Fixed once, so that a wake-up which finds nothing does not start the wait anew.
        let deadline = Instant::now() + timeout;
        let mut tasks = self.tasks.lock();
        while tasks.is_empty() && Instant::now() < deadline {
            let left = deadline - Instant::now();
            (tasks, _) = self.not_empty.wait_timeout(tasks, left);
        }
        tasks.pop_front()
    }

    fn is_empty(&self) -> bool {
        self.tasks.lock().is_empty()
    }
}

pub struct ThreadPool {
    core_size: u32,
    keep_alive: Duration,
    ctl: Ctl,
    queue: WorkQueue,
}

impl ThreadPool {
    /// Starts no thread yet. `core_size` is at least 1.
    pub fn new(core_size: u32, keep_alive: Duration) -> Arc<Self> {
        Arc::new(Self {
            core_size,
            keep_alive,
            ctl: Ctl::default(),
            queue: WorkQueue {
                tasks: Mutex::new(VecDeque::new()),
                not_empty: Condvar::new(),
            },
        })
    }

    pub fn pool_size(&self) -> u32 {
        self.ctl.load().workers
    }

    pub fn execute(self: &Arc<Self>, task: Task) {
        if self.reserve_worker(self.core_size) {
            return self.start_worker(Some(task));
        }
        self.queue.offer(task);
        // The re-check. The workers that we counted may all have retired before the offer.
        if self.reserve_worker(1) {
            self.start_worker(None);
        }
    }

    /// Counts one more worker, if there are fewer than `limit`. The caller must then supply it.
    fn reserve_worker(&self, limit: u32) -> bool {
        self.ctl.add_worker_if(|now| now.workers < limit)
    }

    /// Starts the thread of a worker that has been counted.
    fn start_worker(self: &Arc<Self>, first_task: Option<Task>) {
        let pool = self.clone();
        thread::spawn(move || pool.run_worker(first_task));
    }

    fn run_worker(&self, mut first_task: Option<Task>) {
        while let Some(task) = first_task.take().or_else(|| self.get_task()) {
            let _ = catch_unwind(AssertUnwindSafe(task));
        }
    }

    /// Waits for a task. Returns `None` once this worker has retired, and is no longer counted.
    fn get_task(&self) -> Option<Task> {
        loop {
            if let Some(task) = self.queue.poll(self.keep_alive) {
                return Some(task);
            }
            // Count out first, and look second. `execute` queues first and counts second, so at
            // least one of the two sees what the other did.
            self.ctl.remove_worker_if(|_| true);
            let must_stay = !self.queue.is_empty() && self.reserve_worker(1);
            if !must_stay {
                return None;
            }
        }
    }
}
