//! An interrupt against the task that it is meant for.

use crate::pass;
use executor_core::runtime::{Body, Latch, RawTask, Step, allocate};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, AtomicBool, JoinHandle, Model};
use executor_core::{FutureTask, Interrupted, RunOutcome, Task, interrupt};
use std::pin::Pin;
use std::time::Duration;

/// Runs `body` as a task and interrupts it at any moment. The thread's next task must not notice.
fn interrupt_during(body: impl FnOnce() + Send + 'static) {
    let (task, handle) = FutureTask::new(body).split();
    let interrupter = spawn(move || handle.cancel_and_interrupt());
    task.run();
    Task::new(|| assert!(!interrupt::is_requested())).run();
    interrupter.join().unwrap();
}

/// Catches: `Wait::prepare_to_sleep` checking before it starts the watch.
#[test]
fn interrupt_against_a_wait() {
    Model::preemptions(2, 3).check(|| {
        interrupt_during(|| assert_eq!(interrupt::sleep(Duration::MAX), Err(Interrupted)));
    });
}

/// Catches: `with_unblocker` not looking for an interrupt that came before its watch.
#[test]
fn an_unblocker_is_called_whenever_the_interrupt_comes() {
    Model::preemptions(2, 3).check(|| {
        interrupt_during(|| {
            let socket = Arc::new(Latch::new());
            let twin = Arc::clone(&socket);
            interrupt::with_unblocker(move || twin.set(), || pass(&socket));
        });
    });
}

/// Catches: `Retire::drop` not waiting for an unblocker that is running.
#[test]
fn interrupt_against_an_unblockers_exit() {
    Model::preemptions(2, 3).check(|| {
        interrupt_during(|| {
            let is_reused = Arc::new(AtomicBool::new(false));
            let twin = Arc::clone(&is_reused);
            interrupt::with_unblocker(move || assert!(!twin.swap(false, Relaxed)), || ());
            is_reused.swap(true, Relaxed);
        });
    });
}

/// Catches: `RawTask::interrupt` not telling the listeners.
#[test]
fn interrupt_of_a_task_without_a_handle_against_a_wait() {
    Model::preemptions(2, 3).check(|| {
        let mut task = Task::new(|| assert_eq!(interrupt::sleep(Duration::MAX), Err(Interrupted)));
        let raw = task.interrupter();
        let interrupter = spawn(move || raw.interrupt());
        assert_eq!(task.run(), RunOutcome::Completed);
        assert!(interrupter.join().unwrap());
    });
}

/// Catches: `Listeners::notify` reading the state before it has the lock.
#[test]
fn an_interrupt_of_one_run_against_the_next_runs_unblocker() {
    struct TwoRuns(Option<JoinHandle<bool>>);

    impl Body for TwoRuns {
        type Output = ();
        type Shared = ();

        fn step(mut self: Pin<&mut Self>, raw: &RawTask) -> Option<()> {
            let Some(interrupter) = self.0.take() else {
                // Once anybody has listened, an interrupter looks at the listeners.
                interrupt::with_unblocker(|| (), || ());
                let raw = raw.clone();
                self.0 = Some(spawn(move || raw.interrupt()));
                return None;
            };
            let socket = Arc::new(Latch::new());
            let twin = Arc::clone(&socket);
            interrupt::with_unblocker(move || twin.set(), || interrupter.join().unwrap());
            assert_eq!(socket.is_set(), interrupt::is_requested());
            Some(())
        }
    }

    Model::preemptions(2, 3).check(|| {
        let (run_ref, _join_ref) = allocate(TwoRuns(None), ());
        let Step::Again(run_ref, _) = run_ref.run(None) else {
            panic!("the body asked for a second run");
        };
        assert!(matches!(
            run_ref.run(None),
            Step::Last(RunOutcome::Completed)
        ));
    });
}
