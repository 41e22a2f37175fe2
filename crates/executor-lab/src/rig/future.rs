//! The handle of a task, whichever executor gave it out.

use executor_core::{ScheduledHandle, Task, TaskHandle, TaskState};
use std::time::Duration;

pub(crate) enum Future {
    Task(TaskHandle<()>),
    Timer(ScheduledHandle<()>),
}

impl Future {
    pub(super) fn state(&self) -> TaskState {
        match self {
            Self::Task(handle) => handle.state(),
            Self::Timer(handle) => handle.state(),
        }
    }

    pub(super) fn cancel(&self, interrupt: bool) -> bool {
        match (self, interrupt) {
            (Self::Task(handle), false) => handle.cancel(),
            (Self::Task(handle), true) => handle.cancel_and_interrupt(),
            (Self::Timer(handle), false) => handle.cancel(),
            (Self::Timer(handle), true) => handle.cancel_and_interrupt(),
        }
    }

    pub(super) fn belongs_to(&self, task: &Task) -> bool {
        match self {
            Self::Task(handle) => handle.belongs_to(task),
            Self::Timer(handle) => handle.belongs_to(task),
        }
    }

    pub(crate) fn delay(&self) -> Duration {
        match self {
            Self::Task(_) => Duration::ZERO,
            Self::Timer(handle) => handle.delay(),
        }
    }
}
