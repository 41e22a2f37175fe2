//! Virtual threads: futures that take turns on the workers.
//!
//! The future, its result and its [`Strand`] share one allocation, to which the waker points. There
//! is one [`Turn`], the right to poll, and it is always in exactly one place:
//!
//! ```text
//!            taken             pending, not woken
//! queued ----------> running ---------------------> suspended, in its strand
//!   ^ ^   woken meanwhile |                              | woken or cancelled
//!   | +-------------------+                              |
//!   +----------------------------------------------------+
//! ```
//!
//! # Why no wake-up is lost
//!
//! A waker either takes the turn out of the strand or leaves a note there, and a runner either
//! finds the note or puts the turn in. Both happen under the strand's lock.
//!
//! A cancel is a wake-up too. The turn that follows finds the task cancelled, and strikes it from
//! the [`Registry`]. The pool therefore outlasts the turn, and no waker can push to a dead pool.

mod poll;
mod registry;

pub(crate) use registry::Registry;

use crate::pool::Pool;
use crate::worker::current;
use executor_core::runtime::{RawTask, RunRef, Runnable, Step, allocate};
use executor_core::sync::{Arc, Mutex};
use executor_core::{Rejected, RunOutcome, Task, TaskHandle, WhenFull};
use poll::Polled;
use registry::Key;
use std::future::poll_fn;
use std::mem;
use std::task::Poll;

/// Lets the other tasks run before this virtual thread goes on.
///
/// ```
/// use executor_forkjoin::{common_pool, yield_now};
///
/// let polite = common_pool().spawn(async {
///     for _ in 0..100 {
///         yield_now().await;
///     }
/// })?;
/// polite.join()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "yield")]
pub async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// What a virtual thread's wakers can reach.
struct Strand {
    pool: Arc<Pool>,
    slot: Mutex<Slot>,
}

enum Slot {
    /// The turn is queued or running, or the thread has ended.
    Away,
    /// The same, and there has been a wake-up since the last poll began.
    Woken,
    Suspended(Turn),
}

/// The right to poll a virtual thread once.
struct Turn {
    run_ref: RunRef<Strand>,
    /// Its place in the registry, which it enters when it is first pending.
    key: Option<Key>,
}

impl Pool {
    pub(crate) fn spawn<F>(
        self: &Arc<Self>,
        future: F,
        when_full: WhenFull,
    ) -> Result<TaskHandle<F::Output>, Rejected>
    where
        F: Future + Send + 'static,
        F::Output: Send,
    {
        let strand = Strand {
            pool: Arc::clone(self),
            slot: Mutex::new(Slot::Away),
        };
        let (run_ref, join_ref) = allocate(Polled::new(future), strand);
        let handle = TaskHandle::from_join_ref(join_ref.erase());
        let first_turn = Task::from_runnable(Turn { run_ref, key: None });
        (self.submit(first_turn, when_full)).map(|()| handle)
    }
}

impl Strand {
    fn wake(&self) {
        let before = mem::replace(&mut *self.slot.lock(), Slot::Woken);
        if let Slot::Suspended(turn) = before {
            self.pool.resume(Task::from_runnable(turn));
        }
    }

    fn suspend(&self, run_ref: RunRef<Self>, key: Option<Key>) {
        let key = key.or_else(|| self.pool.virtual_threads.enter(run_ref.raw().erased()));
        if key.is_none() {
            // The pool has stopped. Dropping the ticket cancels the thread.
            return;
        }
        current::with_worker_of(&self.pool, |it| it.map(|it| it.will_resume.set(true)));
        let (turn, mut slot) = (Turn { run_ref, key }, self.slot.lock());
        if let Slot::Woken = *slot {
            drop(slot);
            self.pool.resume(Task::from_runnable(turn));
        } else {
            *slot = Slot::Suspended(turn);
        }
    }
}

impl Runnable for Turn {
    fn run(self, name: Option<&str>) -> RunOutcome {
        let raw = self.run_ref.raw().clone();
        let strand = raw.shared();
        // This poll answers all the wake-ups so far.
        *strand.slot.lock() = Slot::Away;
        match self.run_ref.run(name) {
            Step::Again(run_ref, outcome) => {
                strand.suspend(run_ref, self.key);
                outcome
            }
            Step::Last(outcome) => {
                if let Some(key) = self.key {
                    strand.pool.virtual_threads.leave(key);
                }
                outcome
            }
        }
    }

    fn raw(&self) -> Option<&RawTask> {
        Some(self.run_ref.raw().erased())
    }
}
