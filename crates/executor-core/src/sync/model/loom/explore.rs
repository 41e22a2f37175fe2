//! Runs a model.

use super::atomic;
use crate::sync::backend::search::is_full_search;
use crate::sync::backend::threads::PanicWatch;
use crate::sync::backend::time;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

// All threads of a model run on one real thread, so these belong to the whole execution.
thread_local! {
    /// The n-th timed wait from now runs out if bit n is set.
    static SCRIPT: Cell<u32> = const { Cell::new(0) };
    static REAL_LOCKS: Cell<bool> = const { Cell::new(false) };
    static RARELY_SET_FLAGS: Cell<bool> = const { Cell::new(false) };
    static POLLS: Cell<bool> = const { Cell::new(false) };
}

/// The limits within which loom explores a test.
#[derive(Debug, Clone)]
#[must_use]
pub struct Model {
    quick: usize,
    full: usize,
    stale_loads: usize,
    timed_waits: u32,
    polls: bool,
    real_locks: bool,
    rarely_set_flags: bool,
}

impl Model {
    /// Explores up to `quick` preemptions, or `full` if `EXECUTOR_MODELS_FULL` is set.
    pub fn preemptions(quick: usize, full: usize) -> Self {
        assert!(quick <= full, "the quick bound is above the full one");
        Self {
            quick,
            full,
            stale_loads: 1,
            timed_waits: 0,
            polls: false,
            real_locks: false,
            rarely_set_flags: false,
        }
    }

    /// Lets up to `count` loads in an execution return an overwritten value. The default is one,
    /// which is enough to lose a wake-up to a missing fence.
    pub fn stale_loads(mut self, count: usize) -> Self {
        self.stale_loads = count;
        self
    }

    /// Tries every way in which the first `count` timed waits can run out or not.
    pub fn timed_waits(mut self, count: u32) -> Self {
        self.timed_waits = count;
        self
    }

    /// For code that polls: each timed wait gives the other threads a turn, and then runs out.
    pub fn every_timed_wait_runs_out(mut self) -> Self {
        self.polls = true;
        self
    }

    /// Runs the code with which threads sleep on the ring's locks. Otherwise loom lets them wait as
    /// it does for a `Mutex`, which takes far fewer executions.
    pub fn real_locks(mut self) -> Self {
        self.real_locks = true;
        self
    }

    /// Lets loom see the flag that says whether an executor has an observer.
    pub fn rarely_set_flags(mut self) -> Self {
        self.rarely_set_flags = true;
        self
    }

    /// Runs `test` in every interleaving within the limits, and prints how many there were.
    ///
    /// Every panic fails the model, even one that an executor contains: it may be an assertion in
    /// a task, or loom's report of a race. A task that is meant to panic calls `resume_unwind`.
    pub fn check(self, test: impl Fn() + Send + Sync + 'static) {
        let (start, panics) = (Instant::now(), PanicWatch::start());
        let (test, executions) = (Arc::new(test), Arc::new(AtomicU64::new(0)));
        let mut builder = loom::model::Builder::new();
        let (quick, full) = (self.quick, self.full);
        let bound = if is_full_search() { full } else { quick };
        builder.preemption_bound = Some(bound);
        builder.max_branches = 20_000;
        // The environment can set these, and a search that they cut short would pass.
        (builder.max_duration, builder.max_permutations) = (None, None);
        builder.checkpoint_file = None;
        POLLS.set(self.polls);
        REAL_LOCKS.set(self.real_locks);
        RARELY_SET_FLAGS.set(self.rarely_set_flags);
        for script in 0..1 << self.timed_waits {
            let (test, executions) = (Arc::clone(&test), Arc::clone(&executions));
            builder.check(move || {
                panics.assert_none();
                atomic::restart(self.stale_loads);
                time::restart();
                SCRIPT.set(script);
                executions.fetch_add(1, Relaxed);
                test();
            });
        }
        panics.assert_none();
        atomic::restart(0);
        SCRIPT.set(0);
        POLLS.set(false);
        REAL_LOCKS.set(false);
        RARELY_SET_FLAGS.set(false);
        // `cargo xtask loom` reads this line.
        println!(
            "{}: {} executions at preemption bound {bound} (quick {quick}, full {full}) in {:.1?}",
            thread::current().name().unwrap_or("model"),
            executions.load(Relaxed),
            start.elapsed(),
        );
    }
}

/// Whether a contended lock is left to loom: see [`Model::real_locks`].
pub(crate) fn abstracts_locks() -> bool {
    !REAL_LOCKS.get()
}

/// See [`Model::rarely_set_flags`].
pub(super) fn sees_rarely_set_flags() -> bool {
    RARELY_SET_FLAGS.get()
}

/// Whether a timed wait that begins now runs out. Loom's own never do, so a script decides.
pub(in crate::sync) fn runs_out() -> bool {
    if POLLS.get() {
        loom::thread::yield_now();
    }
    POLLS.get() || SCRIPT.replace(SCRIPT.get() >> 1) & 1 == 1
}

/// Runs `setup` in one interleaving only.
pub fn unexplored<R>(setup: impl FnOnce() -> R) -> R {
    loom::stop_exploring();
    let result = setup();
    loom::explore();
    result
}

/// Runs the rest of this execution, such as the drop of a pool, in one interleaving only.
pub fn stop_exploring() {
    loom::skip_branch();
}
