//! Handing tasks to a full executor from a thread that must not wait.

use executor_core::kit::RoomWatch;
use executor_core::runtime::{Backlog, Subscribers};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, Mutex};
use executor_core::{Executor, FutureTask, RejectReason, Rejected, Task};
use std::sync::Arc;
use std::task::Waker;

/// Is full until it is opened. Its policy is to wait, which an interrupt ends.
#[derive(Default)]
struct Full {
    is_open: Mutex<bool>,
    room: Subscribers,
}

impl Executor for Full {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        Err(Rejected::new(task, RejectReason::Interrupted))
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        if !*self.is_open.lock() {
            return Err(Rejected::new(task, RejectReason::Saturated));
        }
        task.run();
        Ok(())
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        Some(RoomWatch::new(self.room.subscribe(waker.clone())))
    }
}

/// Catches: `Backlog::drain` stopping although it was woken while it held the task.
#[test]
fn a_backlog_against_room_being_made() {
    Model::preemptions(2, 4).check(|| {
        let executor = Arc::<Full>::default();
        let backlog = Backlog::new(Arc::clone(&executor));
        let opening = spawn(move || {
            *executor.is_open.lock() = true;
            executor.room.wake_all();
        });
        let (task, handle) = FutureTask::new(|| ()).split();
        backlog.push(task);
        opening.join().unwrap();
        assert!(handle.is_done() && !handle.is_cancelled());
    });
}

/// The executor stays full, so only the cancel can end the backlog's watch.
///
/// Catches: a cancel leaving no note for the thread that holds its task.
#[test]
fn a_backlog_against_a_cancel() {
    Model::preemptions(2, 3).check(|| {
        let backlog = Backlog::new(Full::default());
        let (task, handle) = FutureTask::new(|| ()).split();
        let cancelling = spawn(move || handle.cancel());
        backlog.push(task);
        assert!(cancelling.join().unwrap());
        assert_eq!((backlog.waiting(), Arc::strong_count(&backlog)), (0, 1));
    });
}
