//! The runners of serial executors and shares.

use crate::scope::{Racy, Threads};
use executor_core::kit::RoomWatch;
use executor_core::runtime::{Latch, Subscribers};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, Mutex, stop_exploring};
use executor_core::{Executor, FutureTask, RejectReason, Rejected, Task};
use executor_core::{
    ExecutorExt, KeyedSerialExecutor, ManualExecutor, SerialExecutor, Shares, SharesBuilder,
};
use std::sync::Arc;
use std::task::Waker;

/// The second task arrives before, during or after the first one's turn, and the second offer to
/// the executor is accepted or refused.
///
/// Catches: a runner leaving although its successor was refused.
#[test]
fn serial_hand_over_against_a_submit() {
    for refusals in [0, 0b10] {
        Model::preemptions(2, 3).check(move || {
            let (threads, racy) = (Arc::new(Threads::refusing(refusals)), Arc::new(Racy::new()));
            let serial = SerialExecutor::new(Arc::clone(&threads));
            let tasks = [Arc::clone(&racy), racy].map(|racy| serial.submit(move || racy.bump()));
            for (turn, task) in (0..).zip(tasks.into_iter().flatten()) {
                assert_eq!(task.join().unwrap(), turn);
            }
            stop_exploring();
            threads.join();
        });
    }
}

/// Whichever offer comes first is refused. Each task is refused or runs, and never beside the other.
///
/// Catches: a new queue counting as confirmed; `State::accepted` counting offers in progress.
#[test]
fn serial_submitters_against_a_refusal() {
    for (keys, refusals) in [([1, 1], 0b1), ([1, 1], 0b10), ([1, 2], 0b10)] {
        Model::preemptions(2, 3).check(move || {
            let threads = Arc::new(Threads::refusing(refusals));
            let (keyed, racy) = (
                KeyedSerialExecutor::new(Arc::clone(&threads)),
                Arc::new(Racy::new()),
            );
            let [first, second] = keys.map(|key| {
                let (keyed, racy) = (keyed.clone(), Arc::clone(&racy));
                move || {
                    keyed
                        .submit(key, move || (key == 1).then(|| racy.bump()))
                        .ok()
                }
            });
            let first = spawn(first);
            for accepted in [second(), first.join().unwrap()].into_iter().flatten() {
                accepted.join().unwrap();
            }
            threads.join();
            assert_eq!(keyed.active_keys(), 0);
        });
    }
}

/// The executor refuses the second share's runner while the first share's comes and goes.
///
/// Catches: a share's task being accepted on the strength of its own refused runner.
#[test]
fn share_without_a_runner_against_the_last_runner_leaving() {
    Model::preemptions(2, 3).check(|| {
        let threads = Arc::new(Threads::refusing(0b10));
        let shares = Shares::new(Arc::clone(&threads));
        let tasks = [1, 2].map(|key| shares.for_key(key).submit(|| ()));
        for accepted in tasks.into_iter().flatten() {
            accepted.join().unwrap();
        }
        threads.join();
        assert!(shares.list().is_empty());
    });
}

/// The first task waits for the second, which can start only once the limit has been raised.
///
/// Catches: a raise of the limit offering no runner.
#[test]
fn share_raise_of_the_limit_against_a_start() {
    Model::preemptions(2, 3).check(|| {
        let (threads, second) = (Arc::new(Threads::refusing(0)), Arc::new(Latch::new()));
        let shares = SharesBuilder::new()
            .max_running(1)
            .build(Arc::clone(&threads));
        let (share, awaited) = (shares.unwrap().share(1), Arc::clone(&second));
        let first = share.submit(move || crate::pass(&awaited)).unwrap();
        share.execute(move || second.set()).unwrap();
        share.set_max_running(2).unwrap();
        first.join().unwrap();
        threads.join();
    });
}

/// Catches: a task that was cancelled just before it was queued keeping its place.
#[test]
fn share_cancel_against_a_submit() {
    Model::preemptions(3, 4).check(|| {
        let share = Shares::new(ManualExecutor::new()).share(1);
        let (task, handle) = FutureTask::new(|| ()).split();
        let canceller = spawn(move || handle.cancel());
        share.execute_task(task).unwrap();
        assert!(canceller.join().unwrap());
        assert_eq!(share.stats().queued, 0);
    });
}

/// Keeps its tasks for whoever runs them, and takes only as many as it has been given places.
#[derive(Default)]
struct Places {
    tasks: ManualExecutor,
    free: Mutex<usize>,
    room: Subscribers,
}

impl Places {
    fn add(&self) {
        *self.free.lock() += 1;
        self.room.wake_all();
    }
}

impl Executor for Places {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let mut free = self.free.lock();
        let had_room = *free > 0;
        *free -= usize::from(had_room);
        drop(free);
        match had_room {
            true => self.tasks.execute_task(task),
            false => Err(Rejected::new(task, RejectReason::Saturated)),
        }
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }

    fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
        Some(RoomWatch::new(self.room.subscribe(waker.clone())))
    }
}

/// Room comes at any point of a submit, while the only runner stays inside its task.
///
/// Catches: no offer being made after the watch for room has begun.
#[test]
fn share_refused_runner_against_room_being_made() {
    Model::preemptions(2, 4).check(|| {
        let places = Arc::<Places>::default();
        places.add();
        let shares = Shares::new(Arc::clone(&places));
        let (other, inner) = (shares.for_key(2), Arc::clone(&places));
        let long = shares.for_key(1).submit(move || {
            let opened = Arc::clone(&inner);
            let opening = spawn(move || opened.add());
            other.execute(|| ()).unwrap();
            opening.join().unwrap();
            inner.tasks.queued()
        });
        places.tasks.run_until_idle();
        assert_eq!(long.unwrap().join().unwrap(), 1);
    });
}
