//! Any number of forks that borrow.
#![allow(unsafe_code)]

use crate::common::on_current_pool;
use crate::pool::Pool;
use crate::worker::Worker;
use executor_core::TaskError;
use executor_core::runtime::{Host, Loan, TaskFrame, contain};
use executor_core::sync::{Arc, Mutex};
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Runs `body`, which can fork tasks that borrow, and returns when all of them have ended.
///
/// It uses the current pool, as [`join`](crate::join()) does. A fork is never refused or
/// cancelled, not even by `shutdown_now`, and it sees the calling task's
/// [interrupt](crate::interrupt). For a handle to each task, use the `scope` that every executor has.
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
    on_current_pool(|worker| {
        TaskFrame::with_current(|task| {
            let forks = Mutex::default();
            let scope = ForkScope {
                pool: &worker.pool,
                task,
                forks: &forks,
                _invariant: PhantomData,
            };
            let outcome = catch_unwind(AssertUnwindSafe(|| body(&scope)));
            match outcome {
                Ok(result) => match join_all(worker, &forks, None) {
                    None => result,
                    Some(panic) => {
                        contain(|| drop(result));
                        resume_unwind(panic)
                    }
                },
                Err(panic) => {
                    resume_unwind(join_all(worker, &forks, Some(panic)).expect("it is kept"))
                }
            }
        })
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
    /// If `'scope` could shrink, a fork could borrow from the body's own locals.
    _invariant: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

type Forks = Mutex<Vec<Loan<()>>>;
type Payload = Box<dyn Any + Send>;

impl<'scope> ForkScope<'scope, '_> {
    /// Queues `f`. It has ended by the time that [`fork_scope`] returns.
    pub fn fork(&'scope self, f: impl FnOnce() + Send + 'scope) {
        let owner = self.task;
        // SAFETY: the loan goes into `forks`, which `join_all` empties within `'scope`. Only the
        // body and unfinished forks can get here, so none is added after it has found the last.
        let (task, loan) = unsafe { Loan::new(move || owner.enter(f)) };
        let task = self.pool.adopt(task);
        self.forks.lock().push(loan);
        self.pool.add_part(task);
    }
}

/// Waits for every fork, and returns `panic` or else the first that it meets. Never unwinds.
fn join_all(worker: &Worker, forks: &Forks, mut panic: Option<Payload>) -> Option<Payload> {
    let mut elsewhere = Vec::new();
    loop {
        // Help with all before waiting for any: one that runs may be waiting for one that is queued.
        let newest = forks.lock().pop();
        let fork = match newest {
            Some(fork) => {
                contain(|| _ = worker.help(fork.raw()));
                if !fork.raw().is_done() {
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
        contain(|| {
            if panic.is_some() {
                fork.discard();
            } else if let Err(TaskError::Panicked(first)) = fork.join() {
                panic = Some(first.into_payload());
            }
        });
    }
}

impl fmt::Debug for ForkScope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ForkScope").field("pool", &self.pool.name())).finish_non_exhaustive()
    }
}
