//! What works on any executor, tried on real threads.

mod bounds;
mod completion_service;
mod escapes;
mod fail_fast;
mod interrupts;
mod maps;
mod pipelines;
mod scope;
mod serial;
mod shares;

use crate::support::builder;
use executor_pool::queue::SynchronousQueue;
use executor_pool::{
    Executor, Interrupted, RejectReason, Rejected, RejectionPolicy, Task, ThreadPerTaskExecutor,
    ThreadPoolExecutor, WhenFull, interrupt,
};
use executor_testkit::{Counter, watchdog};
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{iter, thread};

fn pool(threads: usize, capacity: usize) -> ThreadPoolExecutor {
    let builder = builder().threads(threads).queue_capacity(capacity);
    builder.build().unwrap()
}

fn strict_pool() -> ThreadPoolExecutor {
    builder().threads(1).strict_order(true).build().unwrap()
}

/// A pool as its user might write it: it knows nothing of its workers, and waits when it is full.
struct ThirdParty(SyncSender<Task>);

impl ThirdParty {
    fn new(threads: usize) -> Self {
        let (sender, tasks) = sync_channel::<Task>(1);
        let tasks = Arc::new(Mutex::new(tasks));
        for _ in 0..threads {
            let tasks = Arc::clone(&tasks);
            let next = move || tasks.lock().unwrap().recv().ok();
            thread::spawn(|| iter::from_fn(next).map(Task::run).count());
        }
        Self(sender)
    }
}

impl Executor for ThirdParty {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.0.send(task)).map_err(|unsent| Rejected::new(unsent.0, RejectReason::Shutdown))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_send(task).map_err(|unsent| match unsent {
            TrySendError::Full(task) => Rejected::new(task, RejectReason::Saturated),
            TrySendError::Disconnected(task) => Rejected::new(task, RejectReason::Shutdown),
        })
    }
}

/// Runs `test` under a watchdog on executors that are nearly always full.
fn on_tight_executors(test: fn(&dyn Executor)) {
    let mut executors = Vec::<Box<dyn Executor>>::new();
    for threads in [1, 2] {
        let tight = || builder().threads(threads).queue_capacity(1);
        let pools = [
            tight(),
            tight().queue(SynchronousQueue::new()),
            tight().rejection_policy(RejectionPolicy::Block),
            tight().rejection_policy(RejectionPolicy::CallerRuns),
        ];
        executors.extend(pools.map(|pool| Box::new(pool.build().unwrap()) as _));
        for when_full in [WhenFull::Abort, WhenFull::Block] {
            let per_task = ThreadPerTaskExecutor::builder().max_threads(threads);
            executors.push(Box::new(per_task.when_full(when_full).build().unwrap()));
        }
        executors.push(Box::new(ThirdParty::new(threads)));
    }
    for (index, executor) in executors.into_iter().enumerate() {
        println!("on executor {index}");
        watchdog(move || test(&executor));
    }
}

/// Announces itself, then sleeps until it is interrupted.
fn sleep_for_ever(started: &Counter) -> Result<(), Interrupted> {
    started.increment();
    interrupt::sleep(Duration::MAX)
}
