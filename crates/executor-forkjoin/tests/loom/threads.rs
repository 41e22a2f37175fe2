//! Threads that are added, retire or cannot be started.

use crate::{await_set, builder, pool};
use executor_core::runtime::Latch;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, ThreadBuilder, stop_exploring, unexplored};
use executor_forkjoin::{ForkJoinHandle, RejectReason, WorkerThread, managed_block, prelude::*};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The only permit stays taken until the task has run.
///
/// Caught: `set_parallelism` does not signal.
#[test]
fn a_submit_against_a_new_permit() {
    Model::preemptions(1, 2).check(|| {
        let (pool, has_run) = (pool(1), Arc::new(Latch::new()));
        let (handle, latch) = (pool.handle(), Arc::clone(&has_run));
        let occupant = || {
            let tuner = spawn(move || handle.set_parallelism(2).unwrap());
            pool.execute(move || latch.set()).unwrap();
            await_set(&has_run);
            stop_exploring();
            tuner.join().unwrap();
        };
        pool.invoke(occupant).unwrap();
    });
}

/// One submitter counts on the thread that the other is failing to start.
///
/// Caught: a thread that fails to start a worker does not run the stranded tasks.
#[test]
fn a_submit_against_a_failing_start() {
    Model::preemptions(2, 3).check(|| {
        let failing = builder(1).thread_factory(|_| Err(io::Error::other("no more threads")));
        let pool = failing.build().unwrap();
        let handle = pool.handle();
        let rival = spawn(move || handle.submit(|| ()).ok());
        let answers = [pool.submit(|| ()).ok(), rival.join().unwrap()];
        assert!(answers.iter().flatten().all(|accepted| accepted.is_done()));
        stop_exploring();
    });
}

/// The first start fails, with a task accepted meanwhile. The second succeeds.
///
/// Caught: a submitter that has run stranded tasks does not signal.
#[test]
fn a_new_worker_against_a_submitter_that_ran_tasks_leaving() {
    Model::preemptions(2, 2).check(|| {
        let for_first_start = Arc::new(Mutex::new(None::<ForkJoinHandle>));
        let (pending, has_run) = (Arc::clone(&for_first_start), Arc::new(Latch::new()));
        let report = Arc::clone(&has_run);
        let factory = move |worker: WorkerThread| {
            let Some(pool) = pending.lock().unwrap().take() else {
                return ThreadBuilder::new().spawn(|| worker.run());
            };
            let report = Arc::clone(&report);
            pool.execute(move || report.set()).unwrap();
            Err(io::Error::other("no more threads"))
        };
        let pool = builder(1).thread_factory(factory).build().unwrap();
        *for_first_start.lock().unwrap() = Some(pool.handle());
        let handle = pool.handle();
        let refused = spawn(move || handle.execute(|| ()).unwrap_err().reason());
        await_set(&has_run);
        pool.submit(|| ()).unwrap().join().unwrap();
        stop_exploring();
        assert_eq!(refused.join().unwrap(), RejectReason::SpawnFailed);
    });
}

/// Caught: `check_drained` does not wake the watchers.
#[test]
fn quiescence_against_the_end_of_the_last_task() {
    Model::preemptions(2, 3).check(|| {
        let pool = pool(1);
        let task = pool.submit(|| ()).unwrap();
        pool.await_quiescence(Duration::MAX).unwrap();
        assert!(task.is_done());
        stop_exploring();
    });
}

/// The submitter finds neither an idle thread nor room for a new one.
///
/// Caught: a spare that has retired does not signal.
#[test]
fn a_submit_against_a_spare_retiring() {
    Model::preemptions(1, 2).timed_waits(1).check(|| {
        let pool = builder(1).max_spare_threads(1).build().unwrap();
        let (blocked, released) = (Arc::new(Latch::new()), Arc::new(Latch::new()));
        let (report, awaited) = (Arc::clone(&blocked), Arc::clone(&released));
        let blocker = unexplored(|| {
            let blocker = pool.submit(move || {
                managed_block(|| {
                    report.set();
                    await_set(&awaited);
                });
            });
            await_set(&blocked);
            blocker.unwrap()
        });
        pool.submit(|| ()).unwrap().join().unwrap();
        let releaser = move || {
            stop_exploring();
            released.set();
        };
        pool.execute(releaser).unwrap();
        blocker.join().unwrap();
    });
}
