//! A task against its handle.
//!
//! Captures and results are clones of a std `Arc`, whose count loom does not see. So counting them
//! orders nothing, and shows that each was dropped exactly once.

use executor_core::runtime::{Body, RawTask, Step, allocate};
use executor_core::sync::loom::thread::{JoinHandle, spawn};
use executor_core::sync::{Model, block_on};
use executor_core::{
    Executor, ExecutorExt, FutureTask, RejectReason, Rejected, RunOutcome, Task, TaskError,
    TaskHandle, WaitError,
};
use std::panic::resume_unwind;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A task that returns a clone of `token`.
fn returning(token: &Arc<()>) -> (Task, TaskHandle<Arc<()>>) {
    let token = Arc::clone(token);
    FutureTask::new(move || token).split()
}

/// Catches: `State::finish` overlooking `CANCELLED`; `State::update` with a relaxed swap.
#[test]
fn complete_against_cancel_against_join() {
    Model::preemptions(2, 2).check(|| {
        let token = Arc::new(());
        let (task, handle) = returning(&token);
        let canceller = handle.canceller();
        let runner = spawn(|| task.run());
        let canceller = spawn(move || canceller.cancel());

        let joined = handle.join().map(drop);
        let (outcome, cancelled) = (runner.join().unwrap(), canceller.join().unwrap());
        match joined {
            Ok(()) => assert!(!cancelled && outcome == RunOutcome::Completed),
            Err(error) => assert!(cancelled && matches!(error, TaskError::Cancelled)),
        }
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

/// Catches: `Listeners::add` reading the state before it sets `LISTENED`.
#[test]
fn a_panic_reaches_an_awaiting_handle() {
    Model::preemptions(2, 3).check(|| {
        let (task, handle) = FutureTask::<()>::new(|| resume_unwind(Box::new("boom"))).split();
        let runner = spawn(|| task.run());
        assert!(matches!(block_on(handle), Err(TaskError::Panicked(_))));
        assert_eq!(runner.join().unwrap(), RunOutcome::Panicked);
    });
}

/// Catches: `RawTask::empty_and_exit` not telling the listeners.
#[test]
fn dropping_a_task_wakes_its_joiner() {
    Model::preemptions(2, 3).check(|| {
        let (task, handle) = FutureTask::new(|| ()).split();
        let dropper = spawn(|| drop(task));
        assert!(matches!(handle.join(), Err(TaskError::Cancelled)));
        dropper.join().unwrap();
    });
}

/// The canceller keeps the cell alive, so the result cannot wait for the cell to be freed.
///
/// Catches: `State::drop_handle` leaving `HANDLE` set.
#[test]
fn handle_drop_against_completion() {
    Model::preemptions(2, 3).check(|| {
        let token = Arc::new(());
        let (task, handle) = returning(&token);
        let _keeps_the_cell = handle.canceller();
        let runner = spawn(|| task.run());
        drop(handle);
        assert_eq!(runner.join().unwrap(), RunOutcome::Completed);
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

/// Catches: `RawTask::wake_when_done` doing nothing for a task that is done already.
#[test]
fn a_callback_runs_once_against_completion_and_cancel() {
    Model::preemptions(2, 3).check(|| {
        let (task, handle) = FutureTask::new(|| ()).split();
        let canceller = handle.canceller();
        let runner = spawn(|| task.run());
        let canceller = spawn(move || canceller.cancel());

        let (send, results) = std::sync::mpsc::channel();
        handle.on_complete(move |result| send.send(result.is_err()).unwrap());
        runner.join().unwrap();
        let cancelled = canceller.join().unwrap();
        assert_eq!(Vec::from_iter(results.try_iter()), [cancelled]);
    });
}

/// Catches: `RawTask::stop_listening` removing another thread's listener.
#[test]
fn a_waiter_that_times_out_leaves_the_other_listening() {
    Model::preemptions(2, 2).timed_waits(1).check(|| {
        let (task, handle) = FutureTask::new(|| ()).split();
        let handle = Arc::new(handle);
        let patient = Arc::clone(&handle);
        let runner = spawn(|| task.run());
        let patient = spawn(move || patient.wait());

        match handle.wait_timeout(Duration::from_secs(1)) {
            Ok(()) => assert!(handle.is_done()),
            Err(error) => assert_eq!(error, WaitError::TimedOut),
        }
        patient.join().unwrap().unwrap();
        runner.join().unwrap();
    });
}

/// Catches: `State::unclaim` overlooking `CANCELLED`.
#[test]
fn a_repeating_body_against_cancel() {
    struct Repeating(#[expect(dead_code, reason = "it is counted")] Arc<()>);

    impl Body for Repeating {
        type Output = ();
        type Shared = ();

        fn step(self: Pin<&mut Self>, _: &RawTask) -> Option<()> {
            None
        }
    }

    Model::preemptions(2, 3).check(|| {
        let token = Arc::new(());
        let (run_ref, join_ref) = allocate(Repeating(Arc::clone(&token)), ());
        let runner = spawn(|| match run_ref.run(None) {
            Step::Again(run_ref, _) => run_ref.run(None),
            last => last,
        });
        assert!(join_ref.raw().cancel());
        let _keeps_the_run_ref = runner.join().unwrap();
        assert_eq!(Arc::strong_count(&token), 1);
    });
}

/// Gives its first task a thread, and is then shut down.
#[derive(Default)]
struct OneShot(Mutex<Option<JoinHandle<RunOutcome>>>);

impl Executor for OneShot {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        if self.0.lock().unwrap().is_some() {
            return Err(Rejected::new(task, RejectReason::Shutdown));
        }
        let thread = spawn(|| task.run());
        *self.0.lock().unwrap() = Some(thread);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

/// Catches: `Loans::drop` waiting for `Done` instead of `Exited`.
#[test]
fn a_refused_batch_returns_only_when_its_borrows_have_ended() {
    Model::preemptions(2, 3).check(|| {
        let (executor, token) = (OneShot::default(), Arc::new(()));
        let tasks = [(); 2].map(|()| {
            let (borrowed, captured) = (&token, Arc::clone(&token));
            move || (Arc::clone(borrowed), captured)
        });
        let escaped = executor.invoke_all(tasks).unwrap_err().into_task();
        assert_eq!(Arc::strong_count(&token), 1);
        assert_eq!(escaped.run(), RunOutcome::Skipped);
        let thread = executor.0.into_inner().unwrap();
        thread.unwrap().join().unwrap();
    });
}
