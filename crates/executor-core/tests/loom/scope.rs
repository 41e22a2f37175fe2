//! A scope's exit against its tasks.
//!
//! What a task borrows is one of loom's cells, so a use that the exit does not order is a race.
#![allow(unsafe_code)]

use executor_core::kit::RoomWatch;
use executor_core::runtime::{Latch, RawTask};
use executor_core::sync::loom::thread::{JoinHandle, spawn};
use executor_core::sync::{Model, UnsafeCell, stop_exploring};
use executor_core::{DirectExecutor, FutureTask};
use executor_core::{Executor, ExecutorExt, RejectReason, Rejected, ScopeError, Task};
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::Waker;
use std::time::Duration;

/// A count with no synchronisation of its own.
pub(crate) struct Racy(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and fails the model if two accesses are not ordered.
unsafe impl Sync for Racy {}

impl Racy {
    pub(crate) fn new() -> Self {
        Self(UnsafeCell::new(0))
    }

    /// Adds one, and returns the count before.
    pub(crate) fn bump(&self) -> u32 {
        // SAFETY: as above.
        self.0
            .with_mut(|count| unsafe { count.replace(*count + 1) })
    }
}

/// Uses its borrow when it is dropped.
struct Borrow<'a>(&'a Racy);

impl Drop for Borrow<'_> {
    fn drop(&mut self) {
        self.0.bump();
    }
}

/// Starts a thread for each task, except for the offers whose bit is set in `refusals`. Loom does
/// not see its lock, which therefore orders nothing.
pub(crate) struct Threads(Mutex<(u32, Vec<JoinHandle<()>>)>);

impl Threads {
    pub(crate) fn refusing(refusals: u32) -> Self {
        Self(Mutex::new((refusals, Vec::new())))
    }

    pub(crate) fn join(&self) {
        let next = || self.0.lock().unwrap().1.pop();
        while let Some(thread) = next() {
            thread.join().unwrap();
        }
    }
}

impl Executor for Threads {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        let mut state = self.0.lock().unwrap();
        let is_refused = state.0 & 1 == 1;
        state.0 >>= 1;
        drop(state);
        if is_refused {
            return Err(Rejected::new(task, RejectReason::Saturated));
        }
        let thread = spawn(|| _ = task.run());
        self.0.lock().unwrap().1.push(thread);
        Ok(())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.execute_task(task)
    }
}

/// Catches: `Borrows::end` leaving a leaked handle's result alone.
#[test]
fn scope_exit_against_the_result_of_its_last_task() {
    for leaks in [false, true] {
        Model::preemptions(3, 4).check(move || {
            let (threads, racy) = (Threads::refusing(0), Racy::new());
            threads.scope(|scope| {
                let handle = scope.submit(|| (racy.bump(), Borrow(&racy))).unwrap();
                if leaks {
                    mem::forget(handle);
                }
            });
            assert_eq!(racy.bump(), 2);
            stop_exploring();
            threads.join();
        });
    }
}

/// Catches: `await_exits` returning after one task.
#[test]
fn scope_exit_against_a_task_that_submits_another() {
    Model::preemptions(2, 2).check(|| {
        let (threads, racy) = (Threads::refusing(0), Racy::new());
        threads.scope(|scope| _ = scope.submit(|| _ = scope.submit(|| racy.bump())));
        assert_eq!(racy.bump(), 1);
        stop_exploring();
        threads.join();
    });
}

/// The scope can neither wait for this task in the usual way nor keep it from starting.
///
/// Catches: `ErasedBorrow` waiting for `Done` instead of `Exited`.
#[test]
fn scope_exit_against_a_refused_task_that_is_run_anyway() {
    struct TwoFaced(Threads);

    impl Executor for TwoFaced {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.0.execute_task(task)?;
            Err(Rejected::new(Task::new(|| ()), RejectReason::Shutdown))
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }

    Model::preemptions(3, 4).check(|| {
        let (executor, racy) = (TwoFaced(Threads::refusing(0)), Racy::new());
        let borrow = Borrow(&racy);
        executor.scope(|scope| scope.submit(|| borrow).map(drop).unwrap_err());
        assert_eq!(racy.bump(), 1);
        stop_exploring();
        executor.0.join();
    });
}

/// The executor is full until the first task is done, and does not report room.
///
/// Catches: a task's report of its exit waking nobody.
#[test]
fn scope_waits_for_room_against_the_task_that_makes_it() {
    struct OneAtATime(Threads, Mutex<Option<RawTask>>);

    impl Executor for OneAtATime {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            let last = self.1.lock().unwrap().clone();
            if last.is_some_and(|last| !last.is_done()) {
                return Err(Rejected::new(task, RejectReason::Saturated));
            }
            let raw = task.raw().cloned();
            let _last = mem::replace(&mut *self.1.lock().unwrap(), raw);
            self.0.execute_task(task)
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }

    Model::preemptions(2, 2).check(|| {
        let (executor, racy) = (
            OneAtATime(Threads::refusing(0), Mutex::default()),
            Racy::new(),
        );
        executor.scope(|scope| {
            scope.submit(|| ()).unwrap();
            scope.submit(|| racy.bump()).unwrap();
        });
        assert_eq!(racy.bump(), 1);
        stop_exploring();
        executor.0.join();
    });
}

/// The executor is full of other work, so only its report of room can wake the submitter.
///
/// Catches: `Batch::submit` not trying again between watching for room and sleeping.
#[test]
fn scope_waits_for_room_against_the_executors_report() {
    struct Opening(Arc<Latch>);

    impl Executor for Opening {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            match self.0.is_set() {
                true => DirectExecutor.execute_task(task),
                false => Err(Rejected::new(task, RejectReason::Saturated)),
            }
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }

        fn watch_room(&self, waker: &Waker) -> Option<RoomWatch> {
            Some(RoomWatch::new(self.0.subscribe(waker.clone())))
        }
    }

    Model::preemptions(3, 5).check(|| {
        let room = Arc::new(Latch::new());
        let executor = Opening(Arc::clone(&room));
        let opener = spawn(move || room.set());
        let timeout = Duration::from_secs(1);
        executor.scope_timeout(timeout, |scope| {
            scope.submit(|| ()).unwrap().join().unwrap()
        });
        opener.join().unwrap();
    });
}

/// The parent is interrupted before, during or after it submits a child that runs on the spot.
///
/// Catches: a cancel overlooking a task that is running inside the call that submits it.
#[test]
fn scope_interrupt_against_a_submit() {
    Model::preemptions(2, 3).check(|| {
        let (parent, handle) = FutureTask::new(|| {
            let child = || executor_core::interrupt::sleep(Duration::MAX);
            assert!(DirectExecutor.invoke_all([child]).unwrap()[0].is_err());
        })
        .split();
        let interrupter = spawn(move || handle.cancel_and_interrupt());
        parent.run();
        assert!(interrupter.join().unwrap());
    });
}

/// Catches: `TaskGroup::add` overlooking that the scope is cancelled.
#[test]
fn scope_failure_against_a_submit() {
    Model::preemptions(1, 2).check(|| {
        let (threads, racy) = (Threads::refusing(0), Racy::new());
        let borrow = Borrow(&racy);
        let outcome = threads.try_scope(|scope| {
            scope.submit(|| Err::<(), _>("the cause"))?;
            let sleeper = scope.submit(move || {
                let _borrow = borrow;
                executor_core::interrupt::sleep(Duration::MAX).map_err(|_| "an effect")
            })?;
            let slept = sleeper.join();
            stop_exploring();
            Ok(slept?)
        });
        assert!(matches!(outcome, Err(ScopeError::Failed("the cause"))));
        assert_eq!(racy.bump(), 1);
        threads.join();
    });
}

/// A task that is dropped unrun fails its scope, unless its own handle cancelled it.
///
/// Catches: `Fallible::cancelled` not noting the cancel.
#[test]
fn scope_survives_a_cancel_against_the_start_of_its_task() {
    Model::preemptions(3, 4).check(|| {
        let threads = Threads::refusing(0);
        let outcome = threads.try_scope(|scope| Ok(scope.submit(|| Ok::<_, ()>(()))?.cancel()));
        assert!(outcome.is_ok());
        stop_exploring();
        threads.join();
    });
}

/// The deadline passes before, during or after the task, whose borrow must end first all the same.
///
/// Catches: `TryScope::finish` reporting a timeout as a cancel.
#[test]
fn scope_deadline_against_its_task() {
    Model::preemptions(2, 3).timed_waits(1).check(|| {
        let (threads, racy) = (Threads::refusing(0), Racy::new());
        let borrow = Borrow(&racy);
        let outcome = threads.try_scope_timeout(Duration::from_secs(1), |scope| {
            let task = scope.submit(|| Ok::<_, ()>(borrow))?;
            Ok(task.join().map(drop)?)
        });
        assert!(matches!(outcome, Ok(()) | Err(ScopeError::TimedOut)));
        assert_eq!(racy.bump(), 1);
        stop_exploring();
        threads.join();
    });
}
