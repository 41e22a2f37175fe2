//! Questions to the worker that this thread is.

use crate::global::with_current_pool;
use executor_forkjoin::fixed::{FixedWorker, with_worker};

/// How many threads this thread's pool has, or outside any pool the global one.
#[inline]
pub fn current_num_threads() -> usize {
    with_current_pool(|pool| pool.thread_count())
}

/// This thread's index in its pool, or `None` outside any.
///
/// It is below [`current_num_threads`], and no other thread of the pool has it at the same time. A
/// pool's own thread keeps its index for life. A caller that computes in the global pool borrows that
/// of an idle thread, until its call returns.
#[inline]
pub fn current_thread_index() -> Option<usize> {
    with_worker(|worker| worker.map(FixedWorker::index))
}

/// Whether work that this thread has queued is still waiting, or `None` outside any pool.
///
/// Thieves may take that work at any moment, so it is only a hint.
#[inline]
pub fn current_thread_has_pending_tasks() -> Option<bool> {
    with_worker(|worker| worker.map(FixedWorker::has_pending))
}

/// Whether [`yield_now`] or [`yield_local`] found work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    /// It ran one piece.
    Executed,
    /// There was none.
    Idle,
}

impl Yield {
    pub(crate) fn by(worker: FixedWorker<'_>, steals: bool) -> Self {
        match worker.run_pending(steals) {
            true => Self::Executed,
            false => Self::Idle,
        }
    }
}

/// Runs one piece of the pool's queued work on this thread. Returns `None` outside any pool.
///
/// That work can be anything, so do not hold a lock across this call.
pub fn yield_now() -> Option<Yield> {
    with_worker(|worker| Some(Yield::by(worker?, true)))
}

/// Like [`yield_now`], but only for what this thread has queued, and for its broadcasts.
pub fn yield_local() -> Option<Yield> {
    with_worker(|worker| Some(Yield::by(worker?, false)))
}
