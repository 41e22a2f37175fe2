//! A worker that waits for tasks in its own pool, and runs them itself.

use crate::{pool_of, waiter_and_opener};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring};
use executor_pool::{PoolHandle, Rejected, Task, interrupt, prelude::*};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

/// Catches: `Worker::help` not running the task.
#[test]
fn a_joining_worker_against_shutdown_now() {
    Model::preemptions(1, 2).check(|| {
        let pool = pool_of(1).build().unwrap();
        let (handle, (await_child, report)) = (pool.handle(), waiter_and_opener());
        let parent = pool.submit(move || {
            let child = handle.submit(|| ()).unwrap();
            report();
            child.join().is_ok()
        });
        await_child();
        let taken_back = pool.shutdown_now().len();
        let has_run = parent.unwrap().join().unwrap();
        stop_exploring();
        assert_eq!(taken_back + usize::from(has_run), 1);
    });
}

/// The pool's only worker is leaving a scope when a task of that scope, which is running on another
/// thread, adds one more to the pool and waits for it.
///
/// Catches: `Batch::await_exit_or_newcomer` not looking for a newcomer before it sleeps.
#[test]
fn a_scopes_exit_on_a_worker_against_a_newcomer() {
    /// Gives its first task a thread, and the rest to the pool.
    struct FirstElsewhere(AtomicBool, PoolHandle);

    impl Executor for FirstElsewhere {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            if self.0.swap(true, Relaxed) {
                return self.1.execute_task(task);
            }
            spawn(|| task.run());
            Ok(())
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }

    Model::preemptions(2, 2).check(|| {
        let pool = pool_of(1).build().unwrap();
        let executor = FirstElsewhere(AtomicBool::new(false), pool.handle());
        let owner = pool.submit(move || {
            executor
                .scope(|scope| _ = scope.submit(|| scope.submit(stop_exploring).unwrap().join()));
        });
        owner.unwrap().join().unwrap();
    });
}

/// One worker has the winner. The caller, which is the other, may have started on the loser.
///
/// Catches: the winner of an `invoke_any` not interrupting the task that the caller is running.
#[test]
fn a_winner_of_invoke_any_against_its_caller_helping_a_loser() {
    Model::preemptions(1, 1).timed_waits(1).check(|| {
        let pool = pool_of(2).build().unwrap();
        let handle = pool.handle();
        let caller = pool.submit(move || {
            let naps = [Duration::ZERO, Duration::MAX];
            let won = handle.invoke_any(naps.map(|nap| move || interrupt::sleep(nap)));
            stop_exploring();
            won.is_ok()
        });
        assert!(caller.unwrap().join().unwrap());
    });
}
