//! Exercise 4: a bound, and rejection.
//!
//! This is the pool of exercise 3, with more settings. It ignores three of them: `capacity`,
//! `max_size` and `policy`. Bound the queue, and give `execute` the JDK's four rules:
//!
//! 1. Below the core size, start a worker for the task.
//! 2. Otherwise queue it, if there is room.
//! 3. Otherwise start a worker for it, if the pool is below its maximum.
//! 4. Otherwise apply the policy.
//!
//! The core size may now be 0. However a task gets into the queue, the re-check must follow.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Condvar, Duration, Instant, Mutex, thread};

use crate::control_word::Ctl;
use crate::pool::Task;

/// What becomes of a task when the queue is full and the pool cannot grow.
#[derive(Debug, Clone, Copy)]
pub enum Policy {
    /// `execute` hands it back. With the other policies, it returns `Ok`.
    Abort,
    /// The caller runs it.
    CallerRuns,
    /// It is dropped.
    Discard,
    /// The oldest task in the queue is dropped, and this one is queued.
    DiscardOldest,
    /// The caller waits for room in the queue.
    Block,
}

#[derive(Debug, Clone, Copy)]
pub struct Config {
    pub core_size: u32,
    /// At least 1, and at least the core size.
    pub max_size: u32,
    /// How long a worker beyond the core size may be idle.
    pub keep_alive: Duration,
    /// Whether the keep-alive is for the core workers too.
    pub allow_core_thread_time_out: bool,
    /// How many tasks the queue holds. At least 1.
    pub capacity: usize,
    pub policy: Policy,
}

struct WorkQueue {
    capacity: usize,
    tasks: Mutex<VecDeque<Task>>,
    not_empty: Condvar,
}

impl WorkQueue {
    fn new(capacity: usize) -> Self {
        Self {
            capacity,
            tasks: Mutex::new(VecDeque::new()),
            not_empty: Condvar::new(),
        }
    }

    fn offer(&self, task: Task) {
        self.tasks.lock().push_back(task);
        self.not_empty.notify_one();
    }

    /// Takes the oldest task. Returns `None` if there is still none after `timeout`.
    fn poll(&self, timeout: Duration) -> Option<Task> {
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
    config: Config,
    ctl: Ctl,
    queue: WorkQueue,
}

impl ThreadPool {
    pub fn new(config: Config) -> Arc<Self> {
        Arc::new(Self {
            config,
            ctl: Ctl::default(),
            queue: WorkQueue::new(config.capacity),
        })
    }

    pub fn pool_size(&self) -> u32 {
        self.ctl.load().workers
    }

    pub fn execute(self: &Arc<Self>, task: Task) -> Result<(), Task> {
        if self.reserve_worker(self.config.core_size) {
            self.start_worker(Some(task));
            return Ok(());
        }
        self.queue.offer(task);
        self.recheck();
        Ok(())
    }

    /// Sees to it that a task which has just been queued has a worker.
    fn recheck(self: &Arc<Self>) {
        if self.reserve_worker(1) {
            self.start_worker(None);
        }
    }

    /// Counts one more worker, if there are fewer than `limit`. The caller must then supply it.
    fn reserve_worker(&self, limit: u32) -> bool {
        self.ctl.add_worker_if(|now| now.workers < limit)
    }

    fn start_worker(self: &Arc<Self>, first_task: Option<Task>) {
        let pool = self.clone();
        thread::spawn(move || pool.run_worker(first_task));
    }

    fn run_worker(&self, mut first_task: Option<Task>) {
        while let Some(task) = first_task.take().or_else(|| self.get_task()) {
            let _ = catch_unwind(AssertUnwindSafe(task));
        }
    }

    /// No worker is marked as core. Any may retire, while there are more than must be kept.
    fn get_task(&self) -> Option<Task> {
        let kept = match self.config.allow_core_thread_time_out {
            true => 0,
            false => self.config.core_size,
        };
        loop {
            let timeout = match self.pool_size() > kept {
                true => self.config.keep_alive,
                false => Duration::MAX,
            };
            if let Some(task) = self.queue.poll(timeout) {
                return Some(task);
            }
            if self.ctl.remove_worker_if(|now| now.workers > kept) {
                let must_stay = !self.queue.is_empty() && self.reserve_worker(1);
                if !must_stay {
                    return None;
                }
            }
        }
    }
}
