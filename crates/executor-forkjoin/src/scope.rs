//! Any number of forks that borrow.
#![allow(unsafe_code)]

use crate::common::on_current_pool;
use crate::pool::Pool;
use crate::worker::Worker;
use executor_core::runtime::{CurrentWorker, ErasedBorrow, JoinRef, TaskFrame, contain};
use executor_core::sync::{Arc, Mutex};
use executor_core::{Interrupted, TaskError, TaskState, interrupt};
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Runs `body`, which can fork tasks that borrow, and returns when all of them have ended.
///
/// It uses the current pool, as [`join`](crate::join()) does. A fork is never refused or
/// cancelled, not even by `shutdown_now`, and it sees the calling task's
/// [interrupt](crate::interrupt). To skip forks after an interrupt, use [`fork_scope_interruptibly`].
/// For a handle to each task, use the `scope` that every executor has.
///
/// ```
/// let mut rows = vec![vec![3, 1, 2], vec![9, 8]];
/// executor_forkjoin::fork_scope(|scope| {
///     for row in &mut rows {
///         scope.fork(|| row.sort());
///     }
/// });
/// assert_eq!(rows, [vec![1, 2, 3], vec![8, 9]]);
/// ```
///
/// A fork cannot borrow what ends before the scope does:
///
/// ```compile_fail,E0373
/// executor_forkjoin::fork_scope(|scope| {
///     let short_lived = 1;
///     scope.fork(|| println!("{short_lived}"));
/// });
/// ```
///
/// # Panics
///
/// If `body` or a fork panics, one panic resumes here after every fork has ended: `body`'s, if it
/// has one. The others go to the pool's hooks.
#[doc(alias("scope", "CountedCompleter"))]
pub fn fork_scope<'env, R: Send>(
    body: impl for<'scope> FnOnce(&'scope ForkScope<'scope, 'env>) -> R + Send,
) -> R {
    on_current_pool(|worker| run_scope(worker, false, body))
}

/// Like [`fork_scope`], but no fork starts once the calling task is [interrupted](interrupt).
///
/// It then drops the others, waits for those that have started, and fails.
pub fn fork_scope_interruptibly<'env, R: Send>(
    body: impl for<'scope> FnOnce(&'scope ForkScope<'scope, 'env>) -> R + Send,
) -> Result<R, Interrupted> {
    on_current_pool(|worker| {
        let result = run_scope(worker, true, body);
        // An interrupt stays set, so this sees whatever made a fork stop.
        interrupt::check().map(|()| result)
    })
}

fn run_scope<'env, R>(
    worker: &Worker,
    is_interruptible: bool,
    body: impl for<'scope> FnOnce(&'scope ForkScope<'scope, 'env>) -> R,
) -> R {
    TaskFrame::with_current(|task| {
        let forks = Mutex::default();
        let scope = ForkScope {
            pool: &worker.pool,
            task,
            forks: &forks,
            is_interruptible,
            _invariant: PhantomData,
        };
        match catch_unwind(AssertUnwindSafe(|| body(&scope))) {
            Ok(result) => match join_all(worker, &forks, None) {
                None => result,
                Some(panic) => {
                    contain(|| drop(result));
                    resume_unwind(panic)
                }
            },
            Err(panic) => resume_unwind(join_all(worker, &forks, Some(panic)).expect("it is kept")),
        }
    })
}

/// Forks tasks that may borrow. Made by [`fork_scope`].
///
/// Forks can fork in turn, which suits a search whose shape is not known beforehand:
///
/// ```
/// use executor_forkjoin::{ForkScope, fork_scope};
/// use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
///
/// fn visit<'scope>(scope: &'scope ForkScope<'scope, '_>, depth: u32, seen: &'scope AtomicU32) {
///     seen.fetch_add(1, Relaxed);
///     for _ in 0..depth {
///         scope.fork(move || visit(scope, depth - 1, seen));
///     }
/// }
///
/// let seen = AtomicU32::new(0);
/// fork_scope(|scope| visit(scope, 3, &seen));
/// assert_eq!(seen.into_inner(), 16);
/// ```
pub struct ForkScope<'scope, 'env: 'scope> {
    pool: &'scope Arc<Pool>,
    task: TaskFrame<'scope>,
    forks: &'scope Forks,
    /// Whether a fork is dropped unrun once the task is interrupted.
    is_interruptible: bool,
    /// If `'scope` could shrink, a fork could borrow from the body's own locals.
    _invariant: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

type Forks = Mutex<Vec<(ErasedBorrow, JoinRef<()>)>>;
type Payload = Box<dyn Any + Send>;

impl<'scope> ForkScope<'scope, '_> {
    /// Queues `f`. It has ended by the time that [`fork_scope`] returns.
    pub fn fork(&'scope self, f: impl FnOnce() + Send + 'scope) {
        let (owner, is_interruptible) = (self.task, self.is_interruptible);
        let unless_interrupted = move || {
            if !(is_interruptible && interrupt::is_requested()) {
                f();
            }
        };
        // SAFETY: the guard goes into `forks`, which `join_all` empties within `'scope`. Only the
        // body and unfinished forks can get here, so none is added after it has found the last.
        let (task, guard, result) =
            unsafe { ErasedBorrow::new(move || owner.enter(unless_interrupted)) };
        let task = self.pool.lifecycle.prepare_part(task);
        let mut forks = self.forks.lock();
        if forks.len() == forks.capacity() {
            // A long scope must not keep every fork. Dropping these runs no user code.
            forks.retain(|(guard, _)| guard.raw().state() != TaskState::Succeeded);
            let kept = forks.len();
            forks.reserve(kept);
        }
        forks.push((guard, result));
        drop(forks);
        self.pool.submit_scoped(task);
    }
}

/// Waits for every fork, and returns `panic` or else the first that it meets. Never unwinds.
fn join_all(worker: &Worker, forks: &Forks, mut panic: Option<Payload>) -> Option<Payload> {
    let mut elsewhere = Vec::new();
    loop {
        // Help with all before waiting for any: one that runs may be waiting for one that is queued.
        let newest = forks.lock().pop();
        let (_guard, mut result) = match newest {
            Some(fork) => {
                contain(|| _ = worker.help(fork.0.raw()));
                if !fork.0.raw().is_done() {
                    elsewhere.push(fork);
                    continue;
                }
                fork
            }
            None => match elsewhere.pop() {
                Some(fork) => fork,
                None => return panic,
            },
        };
        let panic = &mut panic;
        contain(move || {
            if panic.is_some() {
                // A panic that is left in place reports itself.
                _ = result.help_or_wait();
            } else if let Err(TaskError::Panicked(first)) = result.join() {
                *panic = Some(first.into_payload());
            }
        });
    }
}

impl fmt::Debug for ForkScope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ForkScope")
            .field("pool", &self.pool.lifecycle.name()))
        .finish_non_exhaustive()
    }
}
