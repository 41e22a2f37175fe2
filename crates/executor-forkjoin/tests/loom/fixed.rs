//! Fixed threads: groups, parked waiters, lent slots and broadcasts.

use crate::{await_set, builder};
use executor_core::runtime::Latch;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{
    Arc, AtomicU32, JoinHandle, Model, ThreadBuilder, stop_exploring, unexplored,
};
use executor_forkjoin::fixed::{FixedPool, Options};
use executor_forkjoin::{ForkJoinHandle, join, prelude::*, worker_index};

/// A pool, and the threads that the model has started for it.
struct Started(ForkJoinHandle, Vec<JoinHandle<()>>);

impl Started {
    fn new(threads: usize, lends_slots: bool) -> Self {
        unexplored(|| {
            let options = Options {
                lends_slots,
                ..Options::default()
            };
            let handle = builder(threads).build_unstarted(options).unwrap();
            let start = |index| {
                let worker = FixedPool::of(&handle).thread(index);
                (ThreadBuilder::new().spawn(|| worker.run(None, None))).unwrap()
            };
            let threads = (0..threads).map(start).collect();
            Self(handle, threads)
        })
    }

    fn pool(&self) -> FixedPool<'_> {
        FixedPool::of(&self.0)
    }

    fn end(self) {
        self.0.shutdown();
        self.1.into_iter().for_each(|it| it.join().unwrap());
    }
}

/// Caught: the last task does not wake the owner.
#[test]
fn a_groups_last_task_against_its_owner_leaving() {
    Model::preemptions(2, 3).check(|| {
        let (started, written) = (Started::new(1, false), AtomicU32::new(0));
        let task = || written.store(7, Relaxed);
        (started.pool().scope(false, |it| it.spawn(|_| task()))).unwrap();
        assert_eq!(written.load(Relaxed), 7);
        stop_exploring();
        started.end();
    });
}

/// Only the waiting joiner can run the task that its thief spawns.
///
/// Caught: the waiter parks without looking at the groups' queues.
#[test]
fn a_thiefs_spawn_against_its_joiner_parking() {
    Model::preemptions(1, 1).check(|| {
        let (started, stolen, has_run) = (Started::new(2, true), Latch::new(), Latch::new());
        let pool = started.pool();
        let thief = || {
            stolen.set();
            let scope = pool.scope(false, |scope| {
                scope.spawn(|_| has_run.set());
                await_set(&has_run);
                stop_exploring();
            });
            scope.unwrap();
        };
        pool.install(|| join(|| await_set(&stolen), thief)).unwrap();
        started.end();
    });
}

/// The task is queued while the only slot is lent, so its thread may be on standby.
///
/// Caught: no signal wakes a thread on standby.
#[test]
fn a_slots_return_against_its_thread_going_on_standby() {
    Model::preemptions(2, 2).check(|| {
        let (started, has_run) = (Started::new(1, true), Arc::new(Latch::new()));
        let (pool, latch) = (started.pool(), Arc::clone(&has_run));
        let spawn = || pool.spawn(false, move || latch.set()).unwrap();
        pool.install(spawn).unwrap();
        await_set(&has_run);
        stop_exploring();
        started.end();
    });
}

/// Caught: a grant does not wake the slot's thread.
#[test]
fn a_borrowers_broadcast_runs_on_the_slots_own_thread() {
    Model::preemptions(2, 2).check(|| {
        let (started, written) = (Started::new(1, true), AtomicU32::new(0));
        let call = |_| (written.fetch_add(1, Relaxed), worker_index());
        let results = started.pool().install(|| started.pool().broadcast(call));
        assert_eq!(results.unwrap().unwrap(), [(0, Some(0))]);
        stop_exploring();
        started.end();
    });
}

/// The broadcast may wake the thread while its slot is still lent.
///
/// Caught: a caller that leaves does not look for a broadcast.
#[test]
fn a_slots_return_against_a_broadcast() {
    Model::preemptions(2, 2).check(|| {
        let (started, has_run) = (Started::new(1, true), Arc::new(Latch::new()));
        let (pool, latch) = (started.pool(), Arc::clone(&has_run));
        let broadcast = || pool.spawn_broadcast(move |_| latch.set()).unwrap();
        pool.install(broadcast).unwrap();
        await_set(&has_run);
        stop_exploring();
        started.end();
    });
}

/// Each pool's only thread calls into the other pool, and neither call descends from the other.
///
/// Caught: a call from another pool does not wake the workers that wait for one.
#[test]
fn two_pools_that_call_each_other() {
    Model::preemptions(1, 1).check(|| {
        let (one, other) = (Started::new(1, false), Started::new(1, false));
        let [has_begun, may_call, called_back] = [(); 3].map(|()| Latch::new());
        let scope = one.pool().scope(false, |scope| {
            scope.spawn(|_| {
                has_begun.set();
                await_set(&may_call);
                other.pool().install(|| await_set(&called_back)).unwrap();
            });
            let call_back = || {
                await_set(&has_begun);
                may_call.set();
                one.pool().install(|| called_back.set()).unwrap();
            };
            other.pool().install(call_back).unwrap();
        });
        scope.unwrap();
        stop_exploring();
        one.end();
        other.end();
    });
}
