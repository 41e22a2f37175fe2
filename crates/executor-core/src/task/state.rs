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
//! A pending task that is too late is cancelled in the same way, and a further bit says why.
//!
//! Only a body that runs in several steps, such as a periodic one, is ever unclaimed.
//!
//! The word also says who may touch the cell's *slot*, which holds first the body and then its output:
//!
//! 1. Whoever sets `CLAIMED` owns the slot: a runner, or the canceller of a pending task.
//! 2. The claimer's ownership ends when it clears `CLAIMED` or sets `EXITED`.
//! 3. If `HANDLE` was set when the task succeeded or panicked, the slot passes to the handle.
//!    In every other case the claimer has emptied it before setting `EXITED`.

use crate::error::TaskError;
use crate::sync::AtomicU64;
use crate::sync::Ordering::{AcqRel, Acquire, Relaxed};

const CLAIMED: u64 = 1;
// At most one of these three is ever set, and it stays set.
const SUCCEEDED: u64 = 1 << 1;
const PANICKED: u64 = 1 << 2;
const CANCELLED: u64 = 1 << 3;
/// The body is gone. It trails `CANCELLED` while a cancelled body runs on.
const EXITED: u64 = 1 << 4;
/// Set only while the task is claimed: by a cancel, or alone for the rest of one step.
const INTERRUPTED: u64 = 1 << 5;
/// The handle exists and wants the output.
const HANDLE: u64 = 1 << 6;
/// Somebody may be waiting, so whoever changes the state must look at the listeners.
const LISTENED: u64 = 1 << 7;
/// The executor wants to be told if the task is cancelled while it is pending.
const REPORTS_CANCEL: u64 = 1 << 8;
/// A joiner may want to be told when the task is put in a queue.
const ANNOUNCES_QUEUEING: u64 = 1 << 9;
// At most one of these two is set, in the same step as `CANCELLED`.
const EXPIRED: u64 = 1 << 10;
const SHED: u64 = 1 << 11;
/// The remaining 52 bits count references.
const REFERENCE: u64 = 1 << 12;
/// Pending, with one reference for the runner and one for the handle.
const NEW: u64 = HANDLE + 2 * REFERENCE;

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
    /// It [expired](crate::TaskError::Expired) without having started.
    Expired,
    /// It was [shed](crate::TaskError::Shed) without having started.
    Shed,
}

#[cfg(executor_levels)]
impl TaskState {
    /// The state word with these bits, for the player of a level.
    pub fn describe(bits: u64) -> String {
        let flags = [
            (CLAIMED, " +CLAIMED"),
            (INTERRUPTED, " +INTERRUPTED"),
            (LISTENED, " +LISTENED"),
            (EXITED, " +EXITED"),
        ];
        let set = flags.iter().filter(|(flag, _)| bits & flag != 0);
        let state = format!("{:?}", Snapshot(bits).task_state());
        set.fold(state, |text, (_, name)| text + name)
    }
}

/// Why a pending task is too late to start.
#[derive(Clone, Copy)]
pub(super) enum Late {
    Expired,
    Shed,
}

pub(super) struct State(AtomicU64);

#[derive(Clone, Copy)]
pub(super) struct Snapshot(u64);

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
    /// The caller has claimed the slot, and must empty it and [`State::exit`].
    Claimed(Snapshot),
    /// The runner will clean up.
    WhileRunning(Snapshot),
}

#[must_use]
pub(super) enum Finish {
    /// The handle has the slot, and the runner's reference is gone: the cell may be freed by now.
    Released,
    /// The handle has the slot. The runner must tell the listeners.
    Listened,
    /// Nobody wants the output. The runner must empty the slot and [`State::exit`].
    Unwanted,
}

impl State {
    #[inline]
    pub(super) fn new(announces_queueing: bool) -> Self {
        Self(AtomicU64::new(
            NEW + u64::from(announces_queueing) * ANNOUNCES_QUEUEING,
        ))
    }

    #[inline]
    pub(super) fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    /// Applies `change` atomically. Returns the state before, as `Err` if `change` declined.
    #[inline]
    fn update(&self, change: impl Fn(Snapshot) -> Option<u64>) -> Result<Snapshot, Snapshot> {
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

    /// Like [`claim`](Self::claim), for a runner that has the handle to itself. With no third
    /// reference no other thread can reach the word, so a plain store will do.
    #[inline]
    pub(super) fn claim_unshared(&self) -> bool {
        self.store_if(NEW, NEW | CLAIMED)
    }

    /// Like [`finish`](Self::finish) with the answer `Released`, for the same runner. It declines
    /// if the body has left a reference or a listener behind.
    #[inline]
    pub(super) fn finish_unshared(&self, succeeded: bool) -> bool {
        let outcome = if succeeded { SUCCEEDED } else { PANICKED };
        self.store_if(
            NEW | CLAIMED,
            (NEW | CLAIMED | outcome | EXITED) - REFERENCE,
        )
    }

    #[inline]
    fn store_if(&self, expected: u64, next: u64) -> bool {
        let is_expected = self.load().0 == expected;
        if is_expected {
            self.0.store(next, Relaxed);
        }
        is_expected
    }

    /// Makes a running task pending again, unless it has been cancelled meanwhile.
    pub(super) fn unclaim(&self) -> bool {
        (self.update(|now| (!now.is_cancelled()).then_some(now.0 & !(CLAIMED | INTERRUPTED))))
            .is_ok()
    }

    /// Publishes the output that the runner has put in the slot.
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
            Ok(before) => Cancel::Claimed(before),
            Err(_) => Cancel::TooLate,
        }
    }

    /// Ends a task that is pending. If it was, the caller has claimed the slot, as by a cancel.
    pub(super) fn expire(&self, why: Late) -> bool {
        let reason = match why {
            Late::Expired => EXPIRED,
            Late::Shed => SHED,
        };
        (self.update(|now| (!now.has(CLAIMED)).then_some(now.0 | CANCELLED | CLAIMED | reason)))
            .is_ok()
    }

    /// Asks a running body to stop. Returns the state before, or `None` if there is nothing to do.
    pub(super) fn interrupt(&self) -> Option<Snapshot> {
        let has_ended = SUCCEEDED | PANICKED | EXITED;
        let is_needed = |now: Snapshot| now.has(CLAIMED) && !now.has(has_ended | INTERRUPTED);
        (self.update(|now| is_needed(now).then_some(now.0 | INTERRUPTED))).ok()
    }

    /// Announces that the claimer has emptied the slot, which happens once. With `drops_reference`
    /// it also gives up a reference, which must not be its only one.
    pub(super) fn exit(&self, drops_reference: bool) -> Snapshot {
        let change = EXITED.wrapping_sub(u64::from(drops_reference) * REFERENCE);
        Snapshot(self.0.fetch_add(change, AcqRel))
    }

    /// Gives up the handle's interest. Returns whether the slot had already passed to it.
    #[inline]
    pub(super) fn drop_handle(&self) -> bool {
        match self.update(|now| (!now.is_done()).then_some(now.0 & !HANDLE)) {
            Ok(_) => false,
            Err(done) => !done.is_cancelled(),
        }
    }

    #[inline]
    pub(super) fn report_cancel(&self) {
        self.0.fetch_or(REPORTS_CANCEL, AcqRel);
    }

    pub(super) fn announce_queueing(&self) {
        self.0.fetch_or(ANNOUNCES_QUEUEING, AcqRel);
    }

    /// Unlike a load, this is ordered with [`listen`](Self::listen) whichever comes first.
    pub(super) fn read_by_writing(&self) -> Snapshot {
        Snapshot(self.0.fetch_add(0, AcqRel))
    }

    pub(super) fn listen(&self) -> Snapshot {
        Snapshot(self.0.fetch_or(LISTENED, AcqRel))
    }

    #[inline]
    pub(super) fn add_reference(&self) {
        // As in `Arc`: an overflow would free the cell early, and the upper half is the margin.
        if self.0.fetch_add(REFERENCE, Relaxed) > u64::MAX / 2 {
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
    fn has(self, flags: u64) -> bool {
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

    /// What the handle of a cancelled task gets.
    #[cold]
    pub(super) fn cancel_error(self) -> TaskError {
        match self.task_state() {
            TaskState::Expired => TaskError::Expired,
            TaskState::Shed => TaskError::Shed,
            _ => TaskError::Cancelled,
        }
    }

    /// Whether the task has succeeded and only one reference is left.
    #[inline]
    pub(super) fn is_sole_success(self) -> bool {
        self.has(SUCCEEDED) && self.0 / REFERENCE == 1
    }

    pub(super) fn reports_cancel(self) -> bool {
        self.has(REPORTS_CANCEL)
    }

    #[inline]
    pub(super) fn announces_queueing(self) -> bool {
        self.has(ANNOUNCES_QUEUEING)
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
            CANCELLED if self.has(EXPIRED) => TaskState::Expired,
            CANCELLED if self.has(SHED) => TaskState::Shed,
            CANCELLED => TaskState::Cancelled,
            _ if self.has(CLAIMED) => TaskState::Running,
            _ => TaskState::Pending,
        }
    }
}
