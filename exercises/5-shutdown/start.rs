//! Exercise 5: shutdown.
//!
//! This is the pool of exercise 4, and it cannot end. Write `shutdown`, `shutdown_now` and
//! `try_terminate`, and change the rest to suit, so that:
//!
//! - after either call, `execute` hands every task back, whatever the policy, and so does one that is blocked;
//! - idle workers leave at once, and busy ones when there is nothing left to run;
//! - the pool terminates when the last of them has left, and no sooner;
//! - a task that is submitted meanwhile is run or handed back: never both, and never neither.
//!
//! `Ctl` has `advance_to` and `begin_tidying` for this. The queue has a `closed` flag, which
//! nothing sets or reads yet. There are no interrupts: a running task runs on.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use grader::sync::{Arc, Condvar, Duration, Instant, Mutex, thread};

use crate::control_word::{Ctl, RunState};
use crate::pool::Task;
use crate::rejection::{Config, Policy};

#[derive(Default)]
struct Contents {
    tasks: VecDeque<Task>,
    /// Under the tasks' own lock, so that a task is either in before the close or refused.
    closed: bool,
}

struct WorkQueue {
    capacity: usize,
    queue: Mutex<Contents>,
    not_empty: Condvar,
    not_full: Condvar,
}

impl WorkQueue {
    /// Queues the task, or hands it back.
    fn offer(&self, task: Task) -> Result<(), Task> {
        let mut queue = self.queue.lock();
        if queue.tasks.len() == self.capacity {
            return Err(task);
        }
        queue.tasks.push_back(task);
        self.not_empty.notify_one();
        Ok(())
    }

    /// Waits for room, and queues the task.
    fn put(&self, task: Task) -> Result<(), Task> {
        let mut queue = self.queue.lock();
        while queue.tasks.len() == self.capacity {
            queue = self.not_full.wait(queue);
        }
        queue.tasks.push_back(task);
        self.not_empty.notify_one();
        Ok(())
    }

    /// Queues the task, and returns the oldest if that had to make room.
    fn displace(&self, task: Task) -> Result<Option<Task>, Task> {
        let mut queue = self.queue.lock();
        queue.tasks.push_back(task);
        self.not_empty.notify_one();
        let is_overfull = queue.tasks.len() > self.capacity;
        Ok(queue.tasks.pop_front_if(|_| is_overfull))
    }

    /// Takes the oldest task. Returns `None` if there is still none after `timeout`.
    fn poll(&self, timeout: Duration) -> Option<Task> {
        let deadline = Instant::now() + timeout;
        let mut queue = self.queue.lock();
        while queue.tasks.is_empty() && Instant::now() < deadline {
            let left = deadline - Instant::now();
            (queue, _) = self.not_empty.wait_timeout(queue, left);
        }
        let task = queue.tasks.pop_front()?;
        self.not_full.notify_one();
        Some(task)
    }

    fn is_empty(&self) -> bool {
        self.queue.lock().tasks.is_empty()
    }
}

pub struct ThreadPool {
    config: Config,
    ctl: Ctl,
    queue: WorkQueue,
    terminated: Mutex<bool>,
    termination: Condvar,
}

impl ThreadPool {
    pub fn new(config: Config) -> Arc<Self> {
        Arc::new(Self {
            config,
            ctl: Ctl::default(),
            queue: WorkQueue {
                capacity: config.capacity,
                queue: Mutex::default(),
                not_empty: Condvar::new(),
                not_full: Condvar::new(),
            },
            terminated: Mutex::new(false),
            termination: Condvar::new(),
        })
    }

    /// Refuses new tasks, and lets the queued ones run. It does not wait.
    pub fn shutdown(&self) {
        todo!()
    }

    /// Refuses new tasks, and returns the queued ones, oldest first. It does not wait.
    pub fn shutdown_now(&self) -> Vec<Task> {
        todo!()
    }

    /// Ends the pool if nothing is left. Nobody knows that they are last, so all who may be call this.
    fn try_terminate(&self) {
        todo!()
    }

    /// Waits until the pool is shut down, and no task is running or will run.
    pub fn await_termination(&self) {
        let mut terminated = self.terminated.lock();
        while !*terminated {
            terminated = self.termination.wait(terminated);
        }
    }

    pub fn is_shutdown(&self) -> bool {
        self.ctl.load().state >= RunState::Shutdown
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

    fn reject(self: &Arc<Self>, task: Task) -> Result<(), Task> {
        match self.config.policy {
            Policy::Abort => return Err(task),
            Policy::CallerRuns => task(),
            Policy::Discard => drop(task),
            Policy::DiscardOldest => {
                let oldest = self.queue.displace(task)?;
                self.recheck();
                drop(oldest);
            }
            Policy::Block => {
                self.queue.put(task)?;
                self.recheck();
            }
        }
        Ok(())
    }

    /// Sees to it that a task which has just been queued has a worker.
    fn recheck(self: &Arc<Self>) {
        if self.reserve_only_worker() {
            self.start_worker(None);
        }
    }

    /// Counts a worker for a new task, if there are fewer than `limit`.
    fn reserve_worker(&self, limit: u32) -> bool {
        self.ctl.add_worker_if(|now| now.workers < limit)
    }

    /// Counts a worker for the queued tasks, if there is none.
    fn reserve_only_worker(&self) -> bool {
        self.ctl.add_worker_if(|now| now.workers == 0)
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

    /// Waits for a task. Returns `None` once this worker has retired, and is no longer counted.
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
                let must_stay = !self.queue.is_empty() && self.reserve_only_worker();
                if !must_stay {
                    return None;
                }
            }
        }
    }
}
