//! What a task's cell offers to executors.

use executor_core::runtime::worker::{self, CurrentWorker, Help};
use executor_core::runtime::{
    CancelListener, CancelRegistration, Joiner, Latch, RawTask, RunRef, Wait,
};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Model, Mutex, unique_id};
use executor_core::{FutureTask, Task};
use std::cell::Cell;
use std::rc::Rc;

/// A worker whose queue holds the one task that it joins.
struct Forker(Cell<Option<RunRef>>, Latch);

impl CurrentWorker for Forker {
    fn executor(&self) -> u32 {
        1
    }

    fn stop(&self) -> &Latch {
        &self.1
    }

    fn help(&self, _: &RawTask) -> Help {
        Help::Unable
    }

    fn help_join(&self, joiner: Joiner<'_>) -> Help {
        self.0.take().unwrap().run_for(joiner);
        Help::Ran
    }

    fn run_nested(&self, task: Task) {
        task.run();
    }
}

/// Catches: `State::store_if` overlooking a third reference.
#[test]
fn a_joiner_that_runs_its_task_against_a_canceller() {
    for cancels in [false, true] {
        Model::preemptions(2, 3).check(move || {
            let token = std::sync::Arc::new(());
            let captured = std::sync::Arc::clone(&token);
            let (run_ref, handle) = FutureTask::new(move || captured).into_run_ref();
            let canceller = handle.canceller();
            let canceller = spawn(move || cancels && canceller.cancel());

            let forker = Rc::new(Forker(Cell::new(Some(run_ref)), Latch::new()));
            let has_result = worker::enter(forker, || handle.join()).is_ok();
            assert_ne!(has_result, canceller.join().unwrap());
            assert_eq!(std::sync::Arc::strong_count(&token), 1);
        });
    }
}

/// Catches: `QueueNotice` reading the state by a plain load, which orders nothing after the push.
#[test]
fn a_joiner_against_a_task_on_its_way_to_the_queue() {
    use executor_core::sync::AtomicBool;
    use executor_core::sync::Ordering::{Acquire, Release};

    Model::preemptions(2, 3).check(|| {
        let (task, handle) = FutureTask::new(|| ()).split();
        handle.raw().announce_queueing();
        let is_queued = Arc::new(AtomicBool::new(false));
        let queue = Arc::clone(&is_queued);
        let executor = spawn(move || {
            let _notice = task.queue_notice();
            queue.store(true, Release);
            task
        });

        let mut wait = Wait::uninterruptible();
        handle.raw().wake_when_queued(wait.waker());
        wait.until(|| is_queued.load(Acquire)).unwrap();
        drop(executor.join().unwrap());
    });
}

#[derive(Default)]
struct Queue(Mutex<Option<Task>>);

impl CancelListener for Queue {
    fn cancelled(&self, _: &RawTask) {
        let _dropped_after_the_lock = self.0.lock().take();
    }
}

/// Catches: `State::report_cancel` setting no flag.
#[test]
fn a_cancelled_task_never_stays_in_the_queue() {
    Model::preemptions(2, 3).check(|| {
        let (queue, id) = (Arc::new(Queue::default()), unique_id());
        let _registration = CancelRegistration::new(id, Arc::<Queue>::downgrade(&queue));
        let (task, handle) = FutureTask::new(|| ()).split();
        let raw = handle.raw().clone();
        let canceller = spawn(move || handle.cancel());

        raw.set_executor_id(id);
        raw.report_cancel();
        let mut slot = queue.0.lock();
        *slot = Some(task).filter(|task| !task.is_cancelled());
        drop(slot);
        assert!(canceller.join().unwrap());
        assert!(queue.0.lock().is_none());
    });
}
