//! What has been done to this round's executor, and so what it may do to its tasks.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

static IN_FORCE: AtomicU16 = AtomicU16::new(0);

/// Each is imposed before the call that it stands for, and lasts until the next round.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    /// Its policy may discard, and tasks are taken out of its queue.
    Lossy,
    /// Its thread factory returns errors and panics.
    SpawnsFail,
    /// Its thread factory starts threads that never run their worker.
    LosesThreads,
    /// It has hooks, which are told of the panics that no handle takes.
    HasHooks,
    /// It carries the soak's `TaskContext`.
    Propagates,
    HasFixedThreads,
    /// It has a queue timeout or sheds, so every task's handle is joined.
    Overloaded,
    ShutDown,
    Stopped,
}

impl Condition {
    const ALL: [Self; 9] = [
        Self::Lossy,
        Self::SpawnsFail,
        Self::LosesThreads,
        Self::HasHooks,
        Self::Propagates,
        Self::HasFixedThreads,
        Self::Overloaded,
        Self::ShutDown,
        Self::Stopped,
    ];

    pub(crate) fn impose_if(self, imposes: bool) {
        IN_FORCE.fetch_or(u16::from(imposes) << self as u8, Relaxed);
    }

    pub(crate) fn holds(self) -> bool {
        IN_FORCE.load(Relaxed) & 1 << self as u8 != 0
    }

    pub(crate) fn in_force() -> Vec<Self> {
        Self::ALL.into_iter().filter(|it| it.holds()).collect()
    }

    pub(crate) fn lift_all() {
        IN_FORCE.store(0, Relaxed);
    }
}

/// Whether the executor may have dropped a task that it had accepted.
pub(crate) fn tasks_may_vanish() -> bool {
    Condition::Lossy.holds() || Condition::Stopped.holds() || Condition::LosesThreads.holds()
}
