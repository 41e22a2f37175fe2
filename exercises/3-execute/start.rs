//! Exercise 3: execute, keep-alive and the re-check.
//!
//! With the control word of exercise 2, workers can come and go. Write `WorkQueue::poll`,
//! `execute` and `get_task`, so that:
//!
//! - below the core size, a task gets a new worker, and is that worker's first task;
//! - otherwise it is queued;
//! - any worker that has been idle for `keep_alive` retires, as with Java's `allowCoreThreadTimeOut`;
//! - no task is left in the queue of a pool that has no worker.
//!
//! The last is the hard one: the only worker can retire just as a task is queued.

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
        todo!("`(guard, timed_out) = self.not_empty.wait_timeout(guard, duration)` waits")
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
        todo!()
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
        todo!("`self.ctl.remove_worker_if(|_| true)` counts a worker out")
    }
}
