//! A task inside another, which asks before it starts and from which it can be taken back.

use crate::notify::subscribers::waker_calling;
use crate::service::rejected::Rejected;
use crate::sync::{Arc, Mutex};
use crate::task::{Event, RawTask, RunOutcome, Runnable, Task};

/// Holds the inner task until that starts or the outer one is dropped.
#[derive(Clone)]
pub(super) struct Inner(Arc<Mutex<Option<Task>>>);

struct Gated<G> {
    /// `None` once the gate has declined.
    inner: Option<Inner>,
    raw: Option<RawTask>,
    gate: Option<G>,
}

/// Puts `task` behind `gate`. If that returns `false`, the task is left in the [`Inner`].
pub(super) fn gated(task: Task, gate: impl FnOnce() -> bool + Send + 'static) -> (Task, Inner) {
    let (name, priority) = (task.name().map(str::to_owned), task.priority());
    let (raw, deadline) = (task.raw().cloned(), task.deadline().cloned());
    let inner = Inner(Arc::new(Mutex::new(Some(task))));
    let outer = Task::from_runnable(Gated {
        inner: Some(inner.clone()),
        raw,
        gate: Some(gate),
    });
    let outer = name.into_iter().fold(outer, Task::with_name);
    let outer = deadline.into_iter().fold(outer, Task::with_deadline);
    (outer.with_priority(priority), inner)
}

impl Inner {
    pub(super) fn take(&self) -> Option<Task> {
        self.0.lock().take()
    }

    /// Makes a refusal of the outer task into one of the inner task.
    pub(super) fn unwrap(&self, refused: Rejected) -> Rejected {
        self.take().into_iter().fold(refused, Rejected::with_task)
    }
}

impl<G: FnOnce() -> bool + Send + 'static> Runnable for Gated<G> {
    fn run(self, name: Option<&str>) -> RunOutcome {
        self.run_with_flag(name, None)
    }

    fn run_with_flag(mut self, _name: Option<&str>, flag: Option<&RawTask>) -> RunOutcome {
        let is_cancelled = self.raw.as_ref().is_some_and(RawTask::is_cancelled);
        let may_run = is_cancelled || self.gate.take().is_some_and(|gate| gate());
        let Some(mut task) = self
            .inner
            .take()
            .filter(|_| may_run)
            .and_then(|it| it.take())
        else {
            return RunOutcome::Skipped;
        };
        // A monitor interrupts a task without a handle through this flag.
        if let Some(flag) = flag {
            let own = task.interrupter();
            let relay = waker_calling(move || _ = own.interrupt());
            if !flag.listen(Event::Interrupted, relay.clone()) {
                relay.wake();
            }
        }
        task.run()
    }

    fn raw(&self) -> Option<&RawTask> {
        self.raw.as_ref()
    }
}

impl<G> Drop for Gated<G> {
    fn drop(&mut self) {
        drop(self.inner.as_ref().and_then(Inner::take));
    }
}
