//! Where a monitor attaches to an executor that is already running.

use crate::sync::Ordering::Relaxed;
use crate::sync::{Arc, OnceLock, RarelySetBool};
use crate::task::{RunOutcome, Task};
use crate::time::Moment;
use std::any::Any;

/// Times an executor's tasks. Unlike hooks, it can come and go while they flow.
pub trait Observer: Any + Send + Sync {
    /// The time with which a submitted task is [stamped](Task::stamp).
    fn now(&self) -> Moment;

    /// Runs `task` on this thread. Must not unwind.
    fn run(&self, task: Task) -> RunOutcome;

    /// The observer as `Any`, if it wants to be downcast. Rust 1.85 cannot upcast a trait object.
    fn into_any(self: Arc<Self>) -> Option<Arc<dyn Any + Send + Sync>> {
        None
    }
}

/// Holds an executor's observer. While there is none, asking for it is one load.
#[derive(Default)]
pub(super) struct ObserverSlot {
    /// Orders nothing: the `OnceLock` publishes the observer, and may seem empty while this is set.
    is_attached: RarelySetBool,
    /// Kept until the executor goes, so that workers can use it without counting references.
    observer: OnceLock<Arc<dyn Observer>>,
}

impl ObserverSlot {
    #[inline]
    pub(super) fn is_attached(&self) -> bool {
        self.is_attached.load(Relaxed)
    }

    #[inline]
    pub(super) fn observer(&self) -> Option<&dyn Observer> {
        self.is_attached()
            .then(|| self.observer.get())?
            .map(|it| &**it)
    }

    pub(super) fn attach(&self, candidate: Arc<dyn Observer>) -> Option<Arc<dyn Observer>> {
        let observer = self.observer.get_or_init(|| candidate);
        (!self.is_attached.swap(true, Relaxed)).then(|| Arc::clone(observer))
    }

    pub(super) fn detach(&self) {
        self.is_attached.store(false, Relaxed);
    }
}
