//! `join`: two closures, in parallel if another thread has time.
//!
//! Putting a closure where a thief can find it costs two fences, ten times as much as a call. So a
//! thread keeps only a few on offer, and calls the rest in turn. The oldest offers are the largest,
//! and each steal makes room for a new one. Nothing needs a timer or a heartbeat.

mod offer;

pub(crate) use offer::{Board, Offers, Stolen};

use crate::common::on_current_pool;
use crate::pool::Mode;
use crate::worker::{Worker, current};
use executor_core::Panic;
use executor_core::runtime::{TaskFrame, contain};
use executor_core::sync::Backoff;
use offer::Offer;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// How many closures a thread keeps on offer when no other is idle.
const RESERVE: usize = 2;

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
/// run. If both do, `a`'s panic resumes and `b`'s goes to the pool's hooks.
#[inline]
#[doc(alias = "invokeAll")]
pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if current::has_enough_on_offer() {
        (a(), b())
    } else {
        join_with_offer(a, b)
    }
}

#[cold]
#[inline(never)]
fn join_with_offer<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    on_current_pool(|worker| {
        let (mut a, mut b) = (Some(a), Some(b));
        let (mut from_a, mut from_b) = (None, None);
        TaskFrame::with_current(|task| {
            worker.offer_during(
                &mut || {
                    from_b = (b.take()).map(|b| catch_unwind(AssertUnwindSafe(|| task.enter(b))))
                },
                &mut || from_a = a.take().map(|a| catch_unwind(AssertUnwindSafe(a))),
            );
        });
        match (from_a.expect("`a` always runs"), from_b) {
            (Ok(a), None) => (a, b.expect("nobody took `b`")()),
            (Ok(a), Some(Ok(b))) => (a, b),
            (Ok(a), Some(Err(panic))) => {
                contain(|| drop(a));
                resume_unwind(panic)
            }
            (Err(panic), from_b) => {
                // Before the unwinding starts, when a second panic would abort.
                contain(|| drop(b));
                contain(|| drop(from_b.map(|b| b.map_err(|second| Panic::caught(second, None)))));
                resume_unwind(panic)
            }
        }
    })
}

impl Worker {
    /// Runs `a` with `b` on offer, and waits for `b` if it is stolen. Neither may unwind.
    fn offer_during(&self, b: &mut (dyn FnMut() + Send), a: &mut dyn FnMut()) {
        let (mode, mut backoff) = (self.mode(), Backoff::new());
        let meanwhile = || {
            self.announce_offer();
            a();
        };
        let help = |awaited: &Offer<'_>| self.help_thief(awaited, &mut backoff);
        (self.offers()).offer_during(&self.parker, b, meanwhile, help);
        self.set_mode(mode);
    }

    /// Tells those who could take the new offer, and decides whether the next `join` makes one.
    ///
    /// A reserve alone would starve a wide pool: a descent passes sixty joins before the first
    /// sleeper is awake. So there must also be an offer for every idle thread. A thief counts as
    /// running only after its steal, and we read the two in the opposite order, so a race can
    /// only make us offer too much.
    fn announce_offer(&self) {
        contain(|| self.pool.signal());
        let idle = self.pool.seats.not_running();
        self.offers().open_if_fewer_than(idle.max(RESERVE));
        if idle > 0 {
            self.offers().wake_a_helper();
        }
    }

    /// Runs a part of the stolen `awaited`, or else lets a little time pass.
    #[cold]
    fn help_thief(&self, awaited: &Offer<'_>, backoff: &mut Backoff) {
        self.set_mode(Mode::Waiting);
        let look = || self.search_desks(|desk| desk.board.steal_for(awaited));
        let found = match backoff.snooze() {
            true => look(),
            false => awaited.sleep(look),
        };
        if let Some(part) = found {
            self.run_stolen(part, Mode::Waiting);
            *backoff = Backoff::new();
        }
    }

    /// The mode changes before the owner is released, so that its next `join` sees us as idle.
    pub(crate) fn run_stolen(&self, offer: Stolen, afterwards: Mode) {
        self.desk().steals.increment();
        self.set_mode(Mode::Running);
        self.offers().run(offer, || self.set_mode(afterwards));
    }
}
