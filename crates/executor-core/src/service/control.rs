//! The run state and the number of workers, in one word: Java's `ctl`.
//!
//! They share a word so that one compare-and-swap can decide on both. No worker is added to a
//! pool that has just stopped, and no pool terminates that has just gained a worker.

use super::run_state::RunState;
use crate::sync::AtomicU64;
use crate::sync::Ordering::SeqCst;

const COUNT_BITS: u32 = 20;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;
/// The JDK's worker count.
const WORKER: u64 = 1;
/// Of those, the workers whose thread the factory has not delivered yet, and may never.
const STARTING: u64 = 1 << COUNT_BITS;
/// Threads that no longer count as workers, and are running their last hook.
const LEAVING: u64 = 1 << (2 * COUNT_BITS);
const STATE_SHIFT: u32 = 3 * COUNT_BITS;

/// The atomic word. Every change to it is a method here.
#[derive(Debug, Default)]
pub struct Control(AtomicU64);

/// One reading of a [`Control`].
#[derive(Debug, Clone, Copy)]
pub struct ControlWord(u64);

impl ControlWord {
    /// The run state.
    #[inline]
    pub fn state(self) -> RunState {
        match self.0 >> STATE_SHIFT {
            0 => RunState::Running,
            1 => RunState::Shutdown,
            2 => RunState::Stop,
            3 => RunState::Tidying,
            _ => RunState::Terminated,
        }
    }

    #[inline]
    fn count(self, unit: u64) -> usize {
        ((self.0 / unit) & COUNT_MASK) as usize
    }

    /// The workers, including those being started.
    #[inline]
    pub fn workers(self) -> usize {
        self.count(WORKER)
    }

    /// The workers whose thread is known to exist. It can be too low for a moment.
    #[inline]
    pub fn live_workers(self) -> usize {
        self.workers().saturating_sub(self.count(STARTING))
    }

    /// Whether no thread is starting, working or leaving.
    fn has_no_threads(self) -> bool {
        self.0 & ((1 << STATE_SHIFT) - 1) == 0
    }

    fn with_state(self, state: RunState) -> u64 {
        (self.0 & ((1 << STATE_SHIFT) - 1)) | (state as u64) << STATE_SHIFT
    }
}

#[cfg(executor_levels)]
impl ControlWord {
    /// The word with these bits, for the player of a level.
    pub fn describe(bits: u64) -> String {
        let word = Self(bits);
        let mut text = format!("{:?}, workers {}", word.state(), word.workers());
        for (unit, name) in [(STARTING, "starting"), (LEAVING, "leaving")] {
            if word.count(unit) > 0 {
                text += &format!(", {name} {}", word.count(unit));
            }
        }
        text
    }
}

impl Control {
    /// The most workers that one executor can have.
    pub const MAX_WORKERS: usize = COUNT_MASK as usize;

    /// Reads the word.
    #[inline]
    pub fn load(&self) -> ControlWord {
        ControlWord(self.0.load(SeqCst))
    }

    fn update(&self, mut change: impl FnMut(ControlWord) -> Option<u64>) -> Option<ControlWord> {
        let mut seen = self.load();
        loop {
            let next = change(seen)?;
            match self.0.compare_exchange(seen.0, next, SeqCst, SeqCst) {
                Ok(_) => return Some(ControlWord(next)),
                Err(actual) => seen = ControlWord(actual),
            }
        }
    }

    /// Moves on to `state`. Returns `false` if it was there or beyond already.
    pub fn advance(&self, state: RunState) -> bool {
        (self.update(|now| (now.state() < state).then(|| now.with_state(state)))).is_some()
    }

    /// Moves on to `Tidying` if the executor is shut down, has no threads and is drained.
    /// Exactly one caller ever gets `true`.
    pub fn begin_tidying(&self, is_drained: impl Fn() -> bool) -> bool {
        let tidying = self.update(|now| {
            let is_ending = matches!(now.state(), RunState::Shutdown | RunState::Stop);
            (is_ending && now.has_no_threads() && is_drained())
                .then(|| now.with_state(RunState::Tidying))
        });
        tidying.is_some()
    }

    /// Counts a worker whose thread is about to be started, if `is_wanted` agrees. Follow it
    /// with [`confirm_start`](Self::confirm_start) or [`cancel_start`](Self::cancel_start).
    pub fn begin_start(&self, is_wanted: impl Fn(ControlWord) -> bool) -> Option<ControlWord> {
        self.update(|now| {
            let has_room = now.workers() < Self::MAX_WORKERS;
            (has_room && is_wanted(now)).then(|| now.0 + WORKER + STARTING)
        })
    }

    /// The thread exists.
    pub fn confirm_start(&self) {
        self.0.fetch_sub(STARTING, SeqCst);
    }

    /// The thread could not be started.
    pub fn cancel_start(&self) {
        self.0.fetch_sub(WORKER + STARTING, SeqCst);
    }

    /// Stops counting the caller as a worker, if `may_leave` agrees. Follow it with
    /// [`cancel_leaving`](Self::cancel_leaving) or [`finish_leaving`](Self::finish_leaving).
    pub fn begin_leaving(&self, may_leave: impl Fn(ControlWord) -> bool) -> bool {
        (self.update(|now| may_leave(now).then(|| now.0 - WORKER + LEAVING))).is_some()
    }

    /// Counts the caller as a worker again, if `is_wanted` agrees.
    pub fn cancel_leaving(&self, is_wanted: impl Fn(ControlWord) -> bool) -> bool {
        (self.update(|now| is_wanted(now).then(|| now.0 + WORKER - LEAVING))).is_some()
    }

    /// The worker will run no more user code.
    pub fn finish_leaving(&self) {
        self.0.fetch_sub(LEAVING, SeqCst);
    }
}
