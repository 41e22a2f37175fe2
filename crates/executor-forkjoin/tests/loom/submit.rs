//! Submissions, permits and shutdown.

use crate::{await_set, builder, pool};
use executor_core::runtime::Latch;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{FutureTask, TaskState, WhenFull, managed_block};
use std::sync::Arc;
use std::time::Duration;

/// Caught: `check_drained` does not ask whether tasks remain.
#[test]
fn a_submit_against_shutdown() {
    Model::preemptions(2, 2).check(|| {
        let pool = pool(1);
        let handle = pool.handle();
        let closer = spawn(move || handle.close());
        let answer = pool.submit(|| ());
        closer.join().unwrap();
        if let Ok(accepted) = answer {
            assert_eq!(accepted.state(), TaskState::Succeeded);
        }
    });
}

/// Caught: `shutdown_now` does not count what it has removed.
#[test]
fn a_submit_against_shutdown_now() {
    Model::preemptions(2, 3).check(|| {
        let pool = pool(1);
        let handle = pool.handle();
        let submitter = spawn(move || handle.submit(|| ()).ok());
        let returned = pool.shutdown_now();
        pool.await_termination(Duration::MAX).unwrap();
        match submitter.join().unwrap() {
            Some(accepted) => assert_eq!(returned.len(), usize::from(!accepted.is_done())),
            None => assert!(returned.is_empty()),
        }
    });
}

/// One caller finds the only permit taken, and relies on the other to find it a worker.
///
/// Caught: a caller that leaves does not signal.
#[test]
fn an_invoke_against_a_caller_leaving() {
    Model::preemptions(2, 2).check(|| {
        let pool = pool(1);
        let handle = pool.handle();
        let rival = pool.invoke(|| spawn(move || handle.invoke(|| ()).unwrap()));
        rival.unwrap().join().unwrap();
    });
}

/// Caught: a worker that releases its permit does not signal.
#[test]
fn a_submit_against_a_worker_blocking() {
    Model::preemptions(1, 2).check(|| {
        let pool = builder(1).max_spare_threads(1).build().unwrap();
        let released = Arc::new(Latch::new());
        let awaited = Arc::clone(&released);
        let blocker = move || managed_block(|| await_set(&awaited));
        pool.execute(blocker).unwrap();
        pool.execute(move || released.set()).unwrap();
    });
}

/// Caught: `SubmissionQueue::depart` does not notify.
#[test]
fn a_blocked_submitter_against_room_being_made() {
    Model::preemptions(1, 2).check(|| {
        let pool = builder(1).when_full(WhenFull::Block);
        let pool = pool.queue_capacity(1).build().unwrap();
        (0..3).for_each(|_| pool.execute(|| ()).unwrap());
        stop_exploring();
    });
}

/// The permit is released and reacquired once, in either order, so afterwards it serves again.
///
/// Caught: the permit is reacquired twice.
#[test]
fn a_tasks_end_against_its_joiner_releasing_the_permit() {
    Model::preemptions(2, 3).check(|| {
        let (pool, (task, handle)) = (pool(1), FutureTask::new(|| ()).split());
        let runner = pool.invoke(|| {
            let runner = spawn(|| task.run());
            handle.join().unwrap();
            runner
        });
        runner.unwrap().join().unwrap();
        pool.invoke(|| ()).unwrap();
        assert_eq!(pool.pool_size(), 0);
    });
}

/// An `invoke` takes no room, whether its caller runs it or it is queued.
///
/// Caught: `admit_awaited` counts as `admit` does.
#[test]
fn an_execute_against_an_invoke_at_capacity_one() {
    Model::preemptions(1, 2).check(|| {
        let pool = builder(1).when_full(WhenFull::Abort).queue_capacity(1);
        let pool = pool.build().unwrap();
        let handle = pool.handle();
        let invoker = spawn(move || handle.invoke(|| 7).unwrap());
        let has_run = Arc::new(Latch::new());
        let latch = Arc::clone(&has_run);
        pool.execute(move || latch.set()).unwrap();
        await_set(&has_run);
        assert_eq!(invoker.join().unwrap(), 7);
        stop_exploring();
    });
}

/// The worker or the canceller takes the entry, and the pool terminates either way.
///
/// Caught: `Pool::discard` does not check whether the pool is drained.
#[test]
fn a_cancel_against_the_worker_taking_the_task() {
    Model::preemptions(1, 2).check(|| {
        let pool = pool(1);
        let task = pool.submit(|| ()).unwrap();
        pool.shutdown();
        task.cancel();
        pool.await_termination(Duration::MAX).unwrap();
    });
}
