//! A queue's watch and its alarm's thread, against submitters and workers.

use executor_core::kit::{CommonSettings, Lifecycle};
use executor_core::runtime::{Job, Latch};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, Mutex, stop_exploring};
use executor_core::{Deadline, FutureTask, ManualClock, RunOutcome, Task, TaskError};
use executor_core::{TaskHandle, interrupt};
use std::sync::Arc;
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

fn lifecycle() -> (Lifecycle, ManualClock) {
    let clock = ManualClock::new();
    let settings = CommonSettings::default().clock(clock.clone());
    (Lifecycle::new("model", settings).unwrap(), clock)
}

fn prepared<T: Send + 'static>(
    lifecycle: &Lifecycle,
    deadline: impl Into<Deadline>,
    f: impl FnOnce() -> T + Send + 'static,
) -> (Task, TaskHandle<T>) {
    let (task, handle) = FutureTask::new(f).split();
    (lifecycle.prepare(task.with_deadline(deadline)), handle)
}

/// Catches: `Alarms::stop` not waking the thread.
fn close(lifecycle: &Lifecycle) {
    lifecycle.shutdown();
    lifecycle.try_terminate(|| true);
    lifecycle.await_termination(Duration::MAX).unwrap();
}

/// Catches: an expiry that does not claim the cell, so that the task also runs.
#[test]
fn an_expiry_against_the_start() {
    Model::preemptions(1, 2).check(|| {
        let (lifecycle, clock) = lifecycle();
        let (task, handle) = prepared(&lifecycle, SECOND, || ());
        let worker = spawn(move || task.run());
        clock.advance(SECOND);
        let has_expired = matches!(handle.join(), Err(TaskError::Expired));
        assert_eq!(lifecycle.stats().expired, u64::from(has_expired));
        let expected = match has_expired {
            true => RunOutcome::Expired,
            false => RunOutcome::Completed,
        };
        assert_eq!(worker.join().unwrap(), expected);
        close(&lifecycle);
    });
}

/// Catches: `Alarms::set` not waking a thread that sleeps for a later alarm, and `ring` not setting
/// the next one.
#[test]
fn an_earlier_deadline_against_the_sleeping_thread() {
    Model::preemptions(1, 2).check(|| {
        let (lifecycle, clock) = lifecycle();
        let (_queued, later) = prepared(&lifecycle, 2 * SECOND, || ());
        let (_queued, sooner) = prepared(&lifecycle, SECOND, || ());
        for handle in [sooner, later] {
            clock.advance(SECOND);
            assert!(matches!(handle.join(), Err(TaskError::Expired)));
        }
        close(&lifecycle);
    });
}

/// The whole work of one of the executor's own threads.
struct OneTask(Task);

impl Job for OneTask {
    fn run(self) {
        self.0.run();
    }

    fn abandon(self) {}
}

/// Catches: only interrupting a task that is entered as running. Before its claim that does nothing.
#[test]
fn an_interrupting_deadline_against_the_start() {
    Model::preemptions(1, 2).check(|| {
        let (lifecycle, clock) = lifecycle();
        let deadline = Deadline::after(SECOND).interrupting();
        let (task, handle) = prepared(&lifecycle, deadline, || interrupt::sleep(Duration::MAX));
        let control = lifecycle.control();
        let counted = control.begin_start(|_| true).unwrap();
        assert!(
            lifecycle
                .start_thread(counted, OneTask(task), || false)
                .is_ok()
        );
        clock.advance(SECOND);
        assert!(matches!(
            handle.join(),
            Ok(Err(_)) | Err(TaskError::Expired)
        ));
        stop_exploring();
        control.begin_leaving(|_| true);
        control.finish_leaving();
        close(&lifecycle);
    });
}

/// An executor does not wait for a task that its caller runs, as under `CallerRuns`.
///
/// Catches: such a task relying on its executor's thread for its interrupt.
#[test]
fn an_interrupting_deadline_in_a_caller_against_the_executors_end() {
    Model::preemptions(1, 2).check(|| {
        let (lifecycle, clock) = lifecycle();
        let has_started = Arc::new(Latch::new());
        let latch = Arc::clone(&has_started);
        let deadline = Deadline::after(SECOND).interrupting();
        let (task, handle) = prepared(&lifecycle, deadline, move || {
            latch.set();
            interrupt::sleep(Duration::MAX)
        });
        spawn(move || task.run());
        crate::pass(&has_started);
        close(&lifecycle);
        stop_exploring();
        clock.advance(SECOND);
        assert!(handle.join().unwrap().is_err());
    });
}

/// Catches: `make_room` leaving to the alarm's thread the tasks that it has already ended.
#[test]
fn making_room_against_the_alarm() {
    Model::preemptions(1, 2).check(|| {
        let (lifecycle, clock) = lifecycle();
        let queue = Arc::new(Mutex::new(None));
        let twin = Arc::clone(&queue);
        lifecycle.queue_watch().set_remover(move |_| {
            let _dropped_outside_the_lock = twin.lock().take();
        });
        let (task, handle) = prepared(&lifecycle, SECOND, || ());
        *queue.lock() = Some(task);
        clock.advance(SECOND);
        let watch = Arc::clone(lifecycle.queue_watch());
        let submitter = spawn(move || watch.make_room() && queue.lock().is_none());
        assert!(submitter.join().unwrap());
        assert!(matches!(handle.join(), Err(TaskError::Expired)));
        assert_eq!(lifecycle.stats().expired, 1);
        close(&lifecycle);
    });
}
