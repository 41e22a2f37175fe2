//! A comparator's panic is reported with no lock held.

use crate::support::*;
use executor_pool::queue::PriorityBlockingQueue;
use executor_pool::{Hooks, Panic, PoolHandle, RunOutcome, Task, TaskInfo};
use executor_testkit::watchdog;
use std::sync::{Arc, Mutex};

/// Holds the workers after their results, and submits a task at the first panic.
struct Resubmit {
    first_worker: Gate,
    other_workers: Gate,
    pool: Arc<Mutex<Option<PoolHandle>>>,
    has_submitted: Gate,
}

impl Hooks for Resubmit {
    fn after_task(&self, task: &TaskInfo, _: RunOutcome) {
        match task.name() {
            Some("first") => self.first_worker.pass(),
            _ => self.other_workers.pass(),
        }
    }

    fn on_panic(&self, _: &Panic) {
        let pool = self.pool.lock().unwrap().take();
        if let Some(pool) = pool {
            pool.execute(|| ()).unwrap();
            self.has_submitted.open();
        }
    }
}

#[test]
fn the_hook_may_submit_while_a_task_for_a_free_worker_moves_into_the_queue() {
    watchdog(|| {
        let [first_worker, other_workers, has_submitted] = [(); 3].map(|()| Gate::new());
        let handle = Arc::new(Mutex::new(None));
        let hooks = Resubmit {
            first_worker: first_worker.clone(),
            other_workers: other_workers.clone(),
            pool: Arc::clone(&handle),
            has_submitted: has_submitted.clone(),
        };
        let queue = PriorityBlockingQueue::bounded(2, |_: &Task, _: &Task| panic!("no order"));
        let builder = builder().threads(3).queue(queue).hooks(hooks);
        let pool = builder.build().unwrap();
        for name in ["first", "second", "third"] {
            _ = submit_named(&pool, name);
        }
        first_worker.await_arrivals(1);
        other_workers.await_arrivals(2);
        // The last of these finds the queue full.
        (0..3).for_each(|_| pool.execute(|| ()).unwrap());

        *handle.lock().unwrap() = Some(pool.handle());
        first_worker.open();
        has_submitted.pass();
        other_workers.open();
        quiesce(&pool);
        assert_eq!(pool.stats().completed, 7);
    });
}
