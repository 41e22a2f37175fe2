//! A pool with a bounded queue, a maximum size, and a policy for what does not fit.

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
    not_full: Condvar,
}

impl WorkQueue {
    fn new(capacity: usize) -> Self {
        Self {
            capacity,
            tasks: Mutex::new(VecDeque::new()),
            not_empty: Condvar::new(),
            not_full: Condvar::new(),
        }
    }

    /// Queues the task, or hands it back if there is no room.
    fn offer(&self, task: Task) -> Result<(), Task> {
        let mut tasks = self.tasks.lock();
        if tasks.len() == self.capacity {
            return Err(task);
        }
        tasks.push_back(task);
        self.not_empty.notify_one();
        Ok(())
    }

    /// Waits for room, and queues the task.
    fn put(&self, task: Task) {
        let mut tasks = self.tasks.lock();
        while tasks.len() == self.capacity {
            tasks = self.not_full.wait(tasks);
        }
        tasks.push_back(task);
        self.not_empty.notify_one();
    }

    /// Queues the task, and returns the oldest if that had to make room. Both happen under one
    /// lock, so no other submitter can take the place.
    fn displace(&self, task: Task) -> Option<Task> {
        let mut tasks = self.tasks.lock();
        tasks.push_back(task);
        self.not_empty.notify_one();
        (tasks.len() > self.capacity).then(|| tasks.pop_front())?
    }

    /// Takes the oldest task. Returns `None` if there is still none after `timeout`.
    fn poll(&self, timeout: Duration) -> Option<Task> {
        let deadline = Instant::now() + timeout;
        let mut tasks = self.tasks.lock();
        while tasks.is_empty() && Instant::now() < deadline {
            let left = deadline - Instant::now();
            (tasks, _) = self.not_empty.wait_timeout(tasks, left);
        }
        let task = tasks.pop_front()?;
        self.not_full.notify_one();
        Some(task)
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
        match self.queue.offer(task) {
            Ok(()) => self.recheck(),
            Err(task) if self.reserve_worker(self.config.max_size) => self.start_worker(Some(task)),
            Err(task) => return self.reject(task),
        }
        Ok(())
    }

    /// Applies the policy. No lock is held, since running or dropping a task may call the pool again.
    fn reject(self: &Arc<Self>, task: Task) -> Result<(), Task> {
        match self.config.policy {
            Policy::Abort => return Err(task),
            Policy::CallerRuns => task(),
            Policy::Discard => drop(task),
            Policy::DiscardOldest => {
                let oldest = self.queue.displace(task);
                self.recheck();
                drop(oldest);
            }
            Policy::Block => {
                self.queue.put(task);
                self.recheck();
            }
        }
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
