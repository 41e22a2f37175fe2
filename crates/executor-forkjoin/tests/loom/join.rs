//! Jobs, thieves and joiners.

use crate::{await_set, builder, pool};
use executor_core::runtime::Latch;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{Arc, AtomicU32, Model, ThreadBuilder, stop_exploring};
use executor_forkjoin::{join, prelude::*};
use std::io;
use std::sync::atomic::AtomicBool;

/// A join that ends only if another thread takes its second closure.
fn join_that_needs_a_thief() {
    let stolen = Latch::new();
    join(|| await_set(&stolen), || stolen.set());
}

/// The second job is pushed just as the first one's thief goes to sleep.
///
/// Caught: no fence in `signal_job`.
#[test]
fn a_push_against_going_to_sleep() {
    Model::preemptions(1, 1).check(|| {
        let twice = || (0..2).for_each(|_| join_that_needs_a_thief());
        pool(2).invoke(twice).unwrap();
    });
}

/// Caught: the owner does not wait when it finds its deque empty.
#[test]
fn a_steal_against_taking_back() {
    Model::preemptions(2, 2).check(|| {
        let (pool, runs) = (pool(2), AtomicU32::new(0));
        let results = pool.invoke(|| join(|| 'a', || runs.fetch_add(1, Relaxed)));
        assert_eq!((results.unwrap(), runs.load(Relaxed)), (('a', 0), 1));
    });
}

/// Caught: the thief reads the owner's parker after setting `DONE`; `DONE` is set with `Relaxed`;
/// the thief does not wake the owner.
#[test]
fn a_latch_set_against_its_owner_returning() {
    Model::preemptions(2, 2).check(|| {
        let (pool, stolen, written) = (pool(2), Latch::new(), AtomicU32::new(0));
        let thief = || {
            stolen.set();
            written.store(7, Relaxed);
        };
        let owner = || {
            join(|| await_set(&stolen), thief);
            written.load(Relaxed)
        };
        assert_eq!(pool.invoke(owner).unwrap(), 7);
    });
}

/// No other thread can start, so only the waiting joiner can take its thief's job.
///
/// Caught: no fence in `sleep_until_needed`; no `wake_helper`.
#[test]
fn a_thiefs_push_against_its_joiner_going_to_sleep() {
    Model::preemptions(1, 2).check(|| {
        let is_first = AtomicBool::new(true);
        let one_thread =
            builder(2).thread_factory(move |worker| match is_first.swap(false, Relaxed) {
                true => ThreadBuilder::new().spawn(|| worker.run()),
                false => Err(io::Error::other("no more threads")),
            });
        let (pool, stolen) = (one_thread.build().unwrap(), Latch::new());
        let thief = || {
            stolen.set();
            join_that_needs_a_thief();
        };
        pool.invoke(|| join(|| await_set(&stolen), thief)).unwrap();
    });
}

/// The thief ends only when a task has run, for which the joiner's permit is the only one.
///
/// Caught: a joiner that goes to sleep does not signal.
#[test]
fn a_submit_against_a_joiner_going_to_sleep() {
    Model::preemptions(1, 2).check(|| {
        let pool = builder(2).max_spare_threads(1).build().unwrap();
        let (stolen, has_run) = (Latch::new(), Arc::new(Latch::new()));
        let thief = || {
            stolen.set();
            let latch = Arc::clone(&has_run);
            pool.execute(move || latch.set()).unwrap();
            await_set(&has_run);
            stop_exploring();
        };
        pool.invoke(|| join(|| await_set(&stolen), thief)).unwrap();
    });
}
