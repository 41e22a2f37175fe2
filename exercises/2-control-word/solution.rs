//! The control word: a pool's run state and its worker count, which change together.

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

/// The state lies above the count. The JDK has 29 here; 28 gives the state a hexadecimal digit of its own.
const COUNT_BITS: u32 = 28;

impl Word {
    fn pack(self) -> u32 {
        (self.state as u32) << COUNT_BITS | self.workers
    }

    fn unpack(bits: u32) -> Self {
        Self {
            state: STATES[(bits >> COUNT_BITS) as usize],
            workers: bits & ((1 << COUNT_BITS) - 1),
        }
    }
}

pub struct Ctl {
    ctl: AtomicU32,
}

impl Default for Ctl {
    /// `Running`, with no workers.
    fn default() -> Self {
        Self {
            ctl: AtomicU32::new(0),
        }
    }
}

impl Ctl {
    pub fn load(&self) -> Word {
        Word::unpack(self.ctl.load())
    }

    /// Counts one more worker if `allowed` holds at that very moment. Returns whether it did.
    pub fn add_worker_if(&self, allowed: impl Fn(Word) -> bool) -> bool {
        self.update_if(allowed, |word| word.workers += 1)
    }

    /// Counts one worker fewer if `allowed` holds at that very moment. Returns whether it did.
    pub fn remove_worker_if(&self, allowed: impl Fn(Word) -> bool) -> bool {
        self.update_if(allowed, |word| word.workers -= 1)
    }

    /// Moves on to `state`, unless the pool is there or beyond already.
    pub fn advance_to(&self, state: RunState) {
        self.update_if(|now| now.state < state, |word| word.state = state);
    }

    /// Moves from `Shutdown` or `Stop` to `Tidying`, if there is no worker. Returns whether it did,
    /// so only one caller ever gets `true`.
    pub fn begin_tidying(&self) -> bool {
        let is_over = |now: Word| {
            matches!(now.state, RunState::Shutdown | RunState::Stop) && now.workers == 0
        };
        self.update_if(is_over, |word| word.state = RunState::Tidying)
    }

    /// Reads, decides and swaps. If another thread came first, the decision is stale, and is made anew.
    fn update_if(&self, allowed: impl Fn(Word) -> bool, change: impl Fn(&mut Word)) -> bool {
        loop {
            let old = self.load();
            if !allowed(old) {
                return false;
            }
            let mut new = old;
            change(&mut new);
            if self.ctl.compare_exchange(old.pack(), new.pack()).is_ok() {
                return true;
            }
        }
    }
}
