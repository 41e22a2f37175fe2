//! Exercise 2: the control word.
//!
//! Your pool's threads start with it and never end. To start them on demand and to shut down, it
//! must know its run state and count its workers. The next exercises use this `Ctl` for that.
//!
//! As it stands, it is right for one thread and wrong for two: each method looks, and then acts on
//! what may no longer be true. Make each a single atomic step, with no lock. Put both fields in
//! one atomic word, and change that by compare-and-swap.
//!
//! The atomics of `grader::sync` take no `Ordering`: as in Java, they are sequentially consistent.

use grader::sync::AtomicU32;

/// A pool goes through these in order, though it may skip `Shutdown` or `Stop`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RunState {
    Running,
    /// No new tasks are accepted. The queued ones still run.
    Shutdown,
    /// The queued ones do not run either.
    Stop,
    /// No worker is left, and one thread is ending the pool.
    Tidying,
    Terminated,
}

/// `STATES[state as usize] == state`.
const STATES: [RunState; 5] = [
    RunState::Running,
    RunState::Shutdown,
    RunState::Stop,
    RunState::Tidying,
    RunState::Terminated,
];

/// The run state and the worker count, at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word {
    pub state: RunState,
    pub workers: u32,
}

pub struct Ctl {
    state: AtomicU32,
    workers: AtomicU32,
}

impl Default for Ctl {
    /// `Running`, with no workers.
    fn default() -> Self {
        Self {
            state: AtomicU32::new(0),
            workers: AtomicU32::new(0),
        }
    }
}

impl Ctl {
    pub fn load(&self) -> Word {
        Word {
            state: STATES[self.state.load() as usize],
            workers: self.workers.load(),
        }
    }

    /// Counts one more worker if `allowed` holds at that very moment. Returns whether it did.
    pub fn add_worker_if(&self, allowed: impl Fn(Word) -> bool) -> bool {
        let is_allowed = allowed(self.load());
        if is_allowed {
            self.workers.fetch_add(1);
        }
        is_allowed
    }

    /// Counts one worker fewer if `allowed` holds at that very moment. Returns whether it did.
    pub fn remove_worker_if(&self, allowed: impl Fn(Word) -> bool) -> bool {
        let is_allowed = allowed(self.load());
        if is_allowed {
            self.workers.fetch_sub(1);
        }
        is_allowed
    }

    /// Moves on to `state`, unless the pool is there or beyond already.
    pub fn advance_to(&self, state: RunState) {
        if self.load().state < state {
            self.state.store(state as u32);
        }
    }

    /// Moves from `Shutdown` or `Stop` to `Tidying`, if there is no worker. Returns whether it did,
    /// so only one caller ever gets `true`.
    pub fn begin_tidying(&self) -> bool {
        let now = self.load();
        let is_over = matches!(now.state, RunState::Shutdown | RunState::Stop) && now.workers == 0;
        if is_over {
            self.state.store(RunState::Tidying as u32);
        }
        is_over
    }
}
