//! The kit's lifecycle and worker.

use executor_core::Task;
use executor_core::kit::{CommonSettings, Lifecycle, TaskId, TaskSource, Worker};
use executor_core::runtime::Latch;
use executor_core::sync::Ordering::{Acquire, Release};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{AtomicBool, Model, Mutex, stop_exploring};
use std::io;
use std::sync::Arc;
use std::time::Duration;

fn lifecycle(settings: CommonSettings) -> Lifecycle {
    Lifecycle::new("model", settings).unwrap()
}

/// The worker is busy again at once, so a waiter that looked for itself would stay.
///
/// Catches: `Quiescence::wait` looking at the condition itself.
#[test]
fn a_waiter_sees_a_quiescence_that_has_passed() {
    Model::preemptions(3, 4).check(|| {
        let shared = Arc::new((lifecycle(CommonSettings::default()), AtomicBool::new(false)));
        let has_looked = Arc::new(Latch::new());
        let waiter = {
            let (shared, has_looked) = (Arc::clone(&shared), Arc::clone(&has_looked));
            spawn(move || {
                (shared.0).await_quiescence(Duration::MAX, || {
                    let is_quiescent = shared.1.load(Acquire);
                    has_looked.set();
                    is_quiescent
                })
            })
        };
        // From here on the waiter counts, wherever it is on its way to sleep.
        crate::pass(&has_looked);
        let (lifecycle, is_quiescent) = &*shared;
        is_quiescent.store(true, Release);
        lifecycle.notify_quiescence(|| is_quiescent.load(Acquire));
        is_quiescent.store(false, Release);
        waiter.join().unwrap().unwrap();
    });
}

/// Catches: `Quiescence::look` reading the number after the condition.
#[test]
fn a_waiter_that_has_just_submitted_against_an_earlier_quiescence() {
    Model::preemptions(3, 4).check(|| {
        let shared = Arc::new((lifecycle(CommonSettings::default()), AtomicBool::new(true)));
        let (lifecycle, is_quiescent) = &*shared;
        let rival = {
            let shared = Arc::clone(&shared);
            spawn(move || {
                _ = (shared.0).await_quiescence(Duration::ZERO, || shared.1.load(Acquire))
            })
        };
        is_quiescent.store(false, Release);
        let waited = lifecycle.await_quiescence(Duration::ZERO, || is_quiescent.load(Acquire));
        assert!(
            waited.is_err(),
            "it was released by a quiescence before its task"
        );
        rival.join().unwrap();
    });
}

/// Catches: no fence in `Quiescence::notify`.
#[test]
fn a_new_waiter_against_the_last_task_ending() {
    Model::preemptions(3, 4).check(|| {
        let shared = Arc::new((lifecycle(CommonSettings::default()), AtomicBool::new(false)));
        let (lifecycle, is_quiescent) = &*shared;
        let shared = Arc::clone(&shared);
        spawn(move || {
            shared.1.store(true, Release);
            shared.0.notify_quiescence(|| shared.1.load(Acquire));
        });
        (lifecycle.await_quiescence(Duration::MAX, || is_quiescent.load(Acquire))).unwrap();
    });
}

/// A queue whose workers retire as soon as it is empty.
struct Source(Lifecycle, Mutex<Vec<Task>>);

impl TaskSource for Source {
    fn lifecycle(&self) -> &Lifecycle {
        &self.0
    }

    fn poll(&self) -> Option<Task> {
        self.1.lock().pop()
    }

    fn take(&self) -> Option<Task> {
        self.poll()
    }

    fn remove(&self, _: TaskId) -> Option<Task> {
        None
    }

    fn is_empty(&self) -> bool {
        self.1.lock().is_empty()
    }
}

/// Submits a task to one worker at most, and waits until it has run.
fn run_a_task(source: &Arc<Source>) {
    run_a_task_within(source, 1);
}

fn run_a_task_within(source: &Arc<Source>, max_workers: usize) {
    let has_run = Arc::new(Latch::new());
    let latch = Arc::clone(&has_run);
    source.1.lock().push(Task::new(move || latch.set()));
    Worker::start(source, max_workers);
    crate::pass(&has_run);
}

/// Catches: a worker that leaves without looking at the queue again.
#[test]
fn a_submitter_against_the_only_worker_retiring() {
    Model::preemptions(2, 3).check(|| {
        let source = Arc::new(Source(
            lifecycle(CommonSettings::default()),
            Mutex::default(),
        ));
        run_a_task(&source);
        run_a_task(&source);
        stop_exploring();
    });
}

/// Catches: a worker that stays for a queued task only if it is the last.
#[test]
fn a_submitter_against_a_worker_retiring_beside_a_blocked_one() {
    Model::preemptions(2, 3).check(|| {
        let source = Arc::new(Source(
            lifecycle(CommonSettings::default()),
            Mutex::default(),
        ));
        // The blocked worker is only its count.
        source.0.control().begin_start(|_| true);
        source.0.control().confirm_start();
        run_a_task_within(&source, 2);
        run_a_task_within(&source, 2);
        stop_exploring();
    });
}

/// Catches: `Worker::run_stranded` running only one task.
#[test]
fn a_submitter_against_a_thread_that_cannot_start() {
    Model::preemptions(2, 3).check(|| {
        let settings = CommonSettings::default().thread_factory(|_| Err(io::Error::other("none")));
        let source = Arc::new(Source(lifecycle(settings), Mutex::default()));
        let shared = Arc::clone(&source);
        let rival = spawn(move || run_a_task(&shared));
        run_a_task(&source);
        rival.join().unwrap();
    });
}
