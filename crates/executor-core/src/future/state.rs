//! The state of a task with a handle: one word, and the transitions on it.
//!
//! ```text
//!            claim                 finish
//! Pending ----------> Running ----------------> Succeeded or Panicked
//!    |    <----------    |
//!    |      unclaim      | cancel
//!    +-------------------+--------------------> Cancelled
//! ```
//!
//! Only a body that runs in several steps, such as a periodic one, is ever unclaimed.
//!
//! The word also says who may touch the *stage*, which holds first the body and then its output:
//!
//! 1. Whoever sets `CLAIMED` owns the stage: a runner, or the canceller of a pending task.
//! 2. The claimer's ownership ends when it clears `CLAIMED` or sets `EXITED`.
//! 3. If `HANDLE` was set when the task succeeded or panicked, the stage passes to the handle.
//!    In every other case the claimer has emptied it before setting `EXITED`.

use crate::sync::AtomicU32;
use crate::sync::Ordering::{AcqRel, Acquire, Relaxed};

const CLAIMED: u32 = 1;
// At most one of these three is ever set, and it stays set.
const SUCCEEDED: u32 = 1 << 1;
const PANICKED: u32 = 1 << 2;
const CANCELLED: u32 = 1 << 3;
/// The body is gone. It trails `CANCELLED` while a cancelled body runs on.
const EXITED: u32 = 1 << 4;
/// Set only while the task is claimed: by a cancel, or alone for the rest of one step.
const INTERRUPTED: u32 = 1 << 5;
/// The handle exists and wants the output.
const HANDLE: u32 = 1 << 6;
/// Somebody may be waiting, so whoever changes the state must look at the listeners.
const LISTENED: u32 = 1 << 7;
/// The remaining bits count references.
const REFERENCE: u32 = 1 << 8;

/// How far a task has got.
///
/// ```
/// use executor_core::{FutureTask, TaskState};
///
/// let (task, handle) = FutureTask::new(|| ()).split();
/// assert_eq!(handle.state(), TaskState::Pending);
/// task.run();
/// assert_eq!(handle.state(), TaskState::Succeeded);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TaskState {
    /// It is waiting to run.
    Pending,
    /// Its body is running.
    Running,
    /// Its body returned.
    Succeeded,
    /// Its body panicked.
    Panicked,
    /// It was cancelled or dropped. A body that had started may still be running.
    Cancelled,
}

pub(super) struct State(AtomicU32);

#[derive(Clone, Copy)]
pub(super) struct Snapshot(u32);

/// What a cancel may do to a body that has started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfRunning {
    Abstain,
    LetItRun,
    Interrupt,
}

#[must_use]
pub(super) enum Cancel {
    TooLate,
    /// The caller has claimed the stage, and must empty it and [`State::exit`].
    Claimed,
    /// The runner will clean up.
    WhileRunning(Snapshot),
}

#[must_use]
pub(super) enum Finish {
    /// The handle has the stage, and the runner's reference is gone: the cell may be freed by now.
    Released,
    /// The handle has the stage. The runner must tell the listeners.
    Listened,
    /// Nobody wants the output. The runner must empty the stage and [`State::exit`].
    Unwanted,
}

impl State {
    /// Pending, with one reference for the runner and one for the handle.
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicU32::new(HANDLE + 2 * REFERENCE))
    }

    #[inline]
    pub(super) fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    /// Applies `change` atomically. Returns the state before, as `Err` if `change` declined.
    #[inline]
    fn update(&self, change: impl Fn(Snapshot) -> Option<u32>) -> Result<Snapshot, Snapshot> {
        let mut seen = self.load();
        while let Some(next) = change(seen) {
            match self.0.compare_exchange(seen.0, next, AcqRel, Acquire) {
                Ok(_) => return Ok(seen),
                Err(actual) => seen = Snapshot(actual),
            }
        }
        Err(seen)
    }

    /// Whether the caller may run the body. A cancel leaves `CLAIMED` set for good.
    #[inline]
    pub(super) fn claim(&self) -> bool {
        self.0.fetch_or(CLAIMED, Acquire) & CLAIMED == 0
    }

    /// Makes a running task pending again, unless it has been cancelled meanwhile.
    pub(super) fn unclaim(&self) -> bool {
        (self.update(|now| (!now.is_cancelled()).then_some(now.0 & !(CLAIMED | INTERRUPTED))))
            .is_ok()
    }

    /// Publishes the output that the runner has put in the stage.
    #[inline]
    pub(super) fn finish(&self, succeeded: bool) -> Finish {
        let outcome = if succeeded { SUCCEEDED } else { PANICKED };
        let before = self.update(|now| match now.0 & (CANCELLED | HANDLE | LISTENED) {
            // The usual case takes one write. The handle's reference keeps the count above zero.
            HANDLE => Some((now.0 | outcome | EXITED) - REFERENCE),
            _ if now.is_cancelled() => None,
            _ if now.has(HANDLE) => Some(now.0 | outcome | EXITED),
            _ => Some(now.0 | outcome),
        });
        match before {
            Ok(before) if before.has(HANDLE) && before.is_listened() => Finish::Listened,
            Ok(before) if before.has(HANDLE) => Finish::Released,
            _ => Finish::Unwanted,
        }
    }

    pub(super) fn cancel(&self, if_running: IfRunning) -> Cancel {
        let before = self.update(|now| match if_running {
            _ if now.is_done() => None,
            _ if !now.has(CLAIMED) => Some(now.0 | CANCELLED | CLAIMED),
            IfRunning::Abstain => None,
            IfRunning::LetItRun => Some(now.0 | CANCELLED),
            IfRunning::Interrupt => Some(now.0 | CANCELLED | INTERRUPTED),
        });
        match before {
            Ok(before) if before.has(CLAIMED) => Cancel::WhileRunning(before),
            Ok(_) => Cancel::Claimed,
            Err(_) => Cancel::TooLate,
        }
    }

    /// Asks a running body to stop. Returns the state before, or `None` if there is nothing to do.
    pub(super) fn interrupt(&self) -> Option<Snapshot> {
        let has_ended = SUCCEEDED | PANICKED | EXITED;
        let is_needed = |now: Snapshot| now.has(CLAIMED) && !now.has(has_ended | INTERRUPTED);
        (self.update(|now| is_needed(now).then_some(now.0 | INTERRUPTED))).ok()
    }

    /// Announces that the claimer has emptied the stage.
    pub(super) fn exit(&self) -> Snapshot {
        Snapshot(self.0.fetch_or(EXITED, AcqRel))
    }

    /// Gives up the handle's interest. Returns whether the stage had already passed to it.
    #[inline]
    pub(super) fn drop_handle(&self) -> bool {
        match self.update(|now| (!now.is_done()).then_some(now.0 & !HANDLE)) {
            Ok(_) => false,
            Err(done) => !done.is_cancelled(),
        }
    }

    pub(super) fn listen(&self) -> Snapshot {
        Snapshot(self.0.fetch_or(LISTENED, AcqRel))
    }

    #[inline]
    pub(super) fn add_reference(&self) {
        // As in `Arc`: an overflow would free the cell early, and the upper half is the margin.
        if self.0.fetch_add(REFERENCE, Relaxed) > u32::MAX / 2 {
            std::process::abort();
        }
    }

    /// Returns whether that was the last one.
    #[inline]
    pub(super) fn drop_reference(&self) -> bool {
        // Nobody can copy the only reference, so its holder need not write.
        self.load().0 / REFERENCE == 1 || self.0.fetch_sub(REFERENCE, AcqRel) / REFERENCE == 1
    }
}

impl Snapshot {
    #[inline]
    fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    #[inline]
    pub(super) fn is_done(self) -> bool {
        self.has(SUCCEEDED | PANICKED | CANCELLED)
    }

    #[inline]
    pub(super) fn is_cancelled(self) -> bool {
        self.has(CANCELLED)
    }

    pub(super) fn has_exited(self) -> bool {
        self.has(EXITED)
    }

    #[inline]
    pub(super) fn is_interrupted(self) -> bool {
        self.has(INTERRUPTED)
    }

    #[inline]
    pub(super) fn is_listened(self) -> bool {
        self.has(LISTENED)
    }

    #[inline]
    pub(super) fn task_state(self) -> TaskState {
        match self.0 & (SUCCEEDED | PANICKED | CANCELLED) {
            SUCCEEDED => TaskState::Succeeded,
            PANICKED => TaskState::Panicked,
            CANCELLED => TaskState::Cancelled,
            _ if self.has(CLAIMED) => TaskState::Running,
            _ => TaskState::Pending,
        }
    }
}
