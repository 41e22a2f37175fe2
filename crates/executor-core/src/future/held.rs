//! Tasks that wait inside a timer, which hands them to an executor when it fires.
//!
//! A scheduler's worker that joins such a task may be the only thread that can fire the timer, so
//! it must be able to find that. The task's executor id says that it is held, and its position is
//! the key in a directory.

use crate::sync::{Arc, Registry};
use crate::task::RawTask;
// Not the facade's: it orders nothing.
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The executor id of a held task. Like any id it is only a hint.
const HELD: u32 = u32::MAX;

static HELD_TASKS: Registry<HeldTask> = Registry::new();
static NEXT_KEY: AtomicU32 = AtomicU32::new(0);

/// Leads from a task to the timer that holds it.
#[derive(Debug)]
pub struct HeldTask {
    key: u32,
    task: RawTask,
    timer: RawTask,
}

impl HeldTask {
    /// Call it before the timer is scheduled, and give a queue notice of the task after that.
    pub fn new(task: &RawTask, timer: &RawTask) -> Arc<Self> {
        let (key, task, timer) = (NEXT_KEY.fetch_add(1, Relaxed), task.clone(), timer.clone());
        task.set_executor_id(HELD);
        task.set_position(key);
        let held = Arc::new(Self { key, task, timer });
        HELD_TASKS.insert(key, &held);
        held
    }

    /// Call it before the task is handed on or back.
    pub fn release(self: Arc<Self>) {
        self.task.set_executor_id(0);
    }

    /// What must run next for `task` to end: the timer that holds it, or else the task itself.
    pub fn timer_or(task: RawTask) -> RawTask {
        let held = (task.executor_id() == HELD).then(|| HELD_TASKS.get(task.position()));
        match held.flatten() {
            Some(held) if held.task.is(&task) => held.timer.clone(),
            _ => task,
        }
    }
}

impl Drop for HeldTask {
    fn drop(&mut self) {
        HELD_TASKS.remove(self.key);
    }
}
