//! `join`: two closures, in parallel if another thread has time.
//!
//! Pushing a closure where a thief can find it costs two fences, ten times as much as a call. So a
//! thread keeps only a few jobs in its deque, and as many more as its [tokens](crate::tokens) pay
//! for. The other closures it just calls. The oldest jobs are the largest, and each steal makes room
//! for a new one.

use crate::common::on_current_pool;
use crate::worker::current;
use executor_core::Panic;
use executor_core::runtime::{Captured, TaskFrame, contain};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Runs `a` and `b`, in parallel if another worker is free, and returns both results.
///
/// It has the signature of `rayon::join`, and mostly costs no more than the two calls, so a
/// recursion needs no cutoff. It uses the current pool: that of the running task or
/// [`invoke`](crate::ForkJoinPool::invoke), and elsewhere the [common pool](crate::common_pool).
///
/// ```
/// fn sum(numbers: &[u64]) -> u64 {
///     if let [] | [_] = numbers {
///         return numbers.iter().sum();
///     }
///     let (left, right) = numbers.split_at(numbers.len() / 2);
///     let (left, right) = executor_forkjoin::join(|| sum(left), || sum(right));
///     left + right
/// }
/// assert_eq!(sum(&[1, 2, 3, 4]), 10);
/// ```
///
/// `b` may run after `a` on the same thread, so `a` must not wait for it. While it waits for a
/// thief, the caller runs only parts of `b`; it is therefore safe to hold a lock across the call.
/// Both closures see the calling task's [interrupt](crate::interrupt).
///
/// # Panics
///
/// A panic in either closure resumes here, once the other has ended. If `a` panics, `b` may not
/// run. If both do, `a`'s panic resumes and `b`'s goes to the pool's hooks. A destructor of
/// `b`'s captures or of `a`'s result that panics during that unwinding may end the process.
#[inline]
#[doc(alias = "invokeAll")]
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if current::has_enough_jobs() {
        (a(), b())
    } else {
        join_slowly(a, b)
    }
}

#[cold]
#[inline(never)]
fn join_slowly<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    push_and_join(Caller::Join, a, |_| b())
}

/// Like [`join()`], but `b` runs even if `a` panics, and is told whether another thread stole it.
///
/// These are the terms of rayon's `join_context`. Use it where the second closure must run for the
/// sake of an invariant, or to split further only what has been stolen.
///
/// ```
/// let (one, migrated) = executor_forkjoin::join_context(|| 1, |migrated| migrated);
/// println!("{one}; the second closure was stolen: {migrated}");
/// ```
///
/// # Panics
///
/// A panic in either closure resumes here, once both have ended. If both panic, `a`'s resumes and
/// `b`'s goes to the pool's hooks.
#[inline]
pub fn join_context<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce(bool) -> B + Send,
) -> (A, B) {
    if !current::has_enough_jobs() {
        return push_and_join(Caller::JoinContext, a, b);
    }
    match catch_unwind(AssertUnwindSafe(a)) {
        Ok(a) => (a, b(false)),
        Err(panic) => resume_first(panic, Some(catch_unwind(AssertUnwindSafe(|| b(false))))),
    }
}

/// On whose behalf a job is pushed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Join,
    JoinContext,
    Loop,
}

/// Runs `a` while `b` can be stolen, and then `b` if it has not been.
#[cold]
#[inline(never)]
pub(crate) fn push_and_join<A: Send, B: Send>(
    caller: Caller,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce(bool) -> B + Send,
) -> (A, B) {
    on_current_pool(|worker| {
        let (mut a, mut b) = (Some(a), Some(b));
        let (mut from_a, mut from_b) = (None, None);
        let context = worker.pool.lifecycle.capture_part();
        TaskFrame::with_current(|task| {
            let owner = worker.local.shared.number;
            let mut run_b = || {
                // A worker that yields may take its own job.
                let migrated =
                    current::with_worker(|it| it.is_none_or(|it| it.local.shared.number != owner));
                from_b = (b.take())
                    .map(|b| catch_unwind(AssertUnwindSafe(|| task.enter(|| b(migrated)))));
            };
            let mut run_stolen = || Captured::enter(context.as_ref(), &mut run_b);
            let mut run_a = || from_a = a.take().map(|a| catch_unwind(AssertUnwindSafe(a)));
            worker.push_during(&mut run_stolen, &mut run_a, caller != Caller::Loop);
        });
        match (from_a.expect("`a` always runs"), from_b) {
            (Ok(a), None) => (a, b.expect("nobody took `b`")(false)),
            (Ok(a), Some(Ok(b))) => (a, b),
            (Ok(a), Some(Err(panic))) => {
                contain(|| drop(a));
                resume_unwind(panic)
            }
            (Err(panic), mut from_b) => {
                if let Some(b) = b.take_if(|_| caller == Caller::JoinContext) {
                    from_b = Some(catch_unwind(AssertUnwindSafe(|| b(false))));
                }
                contain(|| drop(b));
                resume_first(panic, from_b)
            }
        }
    })
}

/// Disposes of the second outcome before the unwinding starts, when a second panic would abort.
#[cold]
fn resume_first<B>(panic: Box<dyn Any + Send>, second: Option<std::thread::Result<B>>) -> ! {
    contain(|| drop(second.map(|it| it.map_err(|panic| Panic::caught(panic, None)))));
    resume_unwind(panic)
}
