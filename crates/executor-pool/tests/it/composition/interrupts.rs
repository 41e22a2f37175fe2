//! An interrupt of a task passes to the tasks that it is waiting for.

use super::sleep_for_ever;
use crate::support::*;
use executor_pool::{
    DirectExecutor, InvokeError, ScopeError, SerialExecutor, Shares, TaskError, WaitError,
};
use executor_testkit::{eventually, watchdog};
use std::sync::{Arc, mpsc};
use std::time::Duration;

type Child = Arc<dyn Fn() + Send + Sync>;
/// Runs three children, and says whether its result claims success.
type Parent = fn(&dyn Executor, Child) -> bool;

fn three(child: &Child) -> [impl FnOnce() -> Result<(), ()> + Send + 'static; 3] {
    [(); 3].map(|()| {
        let child = Arc::clone(child);
        move || {
            child();
            Ok(())
        }
    })
}

const WAITING_FOR_EXITS: [Parent; 8] = [
    |on, child| {
        on.invoke_all(three(&child))
            .unwrap()
            .iter()
            .any(Result::is_ok)
    },
    |on, child| {
        on.scope(|scope| {
            let handles = three(&child).map(|task| scope.submit(task).unwrap());
            handles.into_iter().any(|handle| handle.join().is_ok())
        })
    },
    |on, child| {
        on.scope_timeout(MINUTE, |scope| {
            let handles = three(&child).map(|task| scope.submit(task).unwrap());
            handles.into_iter().any(|handle| handle.join().is_ok())
        })
    },
    |on, child| {
        let outcome = on.try_scope(|scope| {
            for task in three(&child) {
                scope.submit(task)?;
            }
            Ok(())
        });
        !matches!(outcome, Err(ScopeError::Task(TaskError::Cancelled)))
    },
    |on, child| {
        on.map_ordered(0.., 3, move |_: u64| child())
            .any(|it| it.is_ok())
    },
    |on, child| {
        on.map_unordered(0.., 3, move |_: u64| child())
            .any(|it| it.is_ok())
    },
    |on, child| {
        on.scope(|it| {
            it.map_ordered(0.., 3, |_: u64| child())
                .any(|it| it.is_ok())
        })
    },
    |on, child| {
        on.scope(|it| {
            it.map_unordered(0.., 3, |_: u64| child())
                .any(|it| it.is_ok())
        })
    },
];

const RETURNING_AT_ONCE: [Parent; 3] = [
    |on, child| (on.invoke_all_timeout(three(&child), MINUTE).unwrap().iter()).any(Result::is_ok),
    |on, child| {
        let outcome = on.invoke_any(three(&child));
        !matches!(outcome, Err(InvokeError::Wait(WaitError::Interrupted)))
    },
    |on, child| on.invoke_any_timeout(three(&child), MINUTE).is_ok(),
];

/// Each runs one task at a time.
fn executors() -> [Arc<dyn Executor>; 4] {
    [
        Arc::new(fixed(1)),
        Arc::new(DirectExecutor),
        Arc::new(SerialExecutor::new(fixed(2))),
        Arc::new(Shares::new(fixed(1)).share("only")),
    ]
}

fn sleeper(started: &Counter) -> Child {
    let started = started.clone();
    Arc::new(move || _ = sleep_for_ever(&started))
}

#[test]
fn a_cancel_or_a_shutdown_now_stops_the_running_child_and_starts_no_other() {
    for parent in WAITING_FOR_EXITS.into_iter().chain(RETURNING_AT_ONCE) {
        for shuts_down in [false, true] {
            for inner in executors() {
                let (outer, started) = (fixed(1), Counter::new());
                let (child, (send, claims_success)) = (sleeper(&started), mpsc::channel());
                let on = Arc::clone(&inner);
                let task = outer
                    .submit(move || send.send(parent(&*on, child)))
                    .unwrap();
                started.await_at_least(1);
                match shuts_down {
                    true => drop(outer.shutdown_now()),
                    false => assert!(task.cancel_and_interrupt()),
                }
                assert_eq!(claims_success.recv_timeout(PATIENCE), Ok(false));
                value(inner.submit(|| ()).unwrap());
                assert_eq!(started.get(), 1);
            }
        }
    }
}

#[test]
fn it_reaches_a_child_that_the_parent_is_running_itself() {
    for parent in [0, 1, 3, 4, 5, 6, 7].map(|untimed| WAITING_FOR_EXITS[untimed]) {
        let (pool, started) = (fixed(1), Counter::new());
        let (on, child) = (pool.handle(), sleeper(&started));
        let task = pool.submit(move || parent(&on, child)).unwrap();
        started.await_at_least(1);
        task.cancel_and_interrupt();
        finish(&pool);
        assert_eq!(started.get(), 1);
    }
}

#[test]
fn the_parent_still_waits_for_a_child_that_is_slow_to_stop() {
    for parent in WAITING_FOR_EXITS {
        let (pool, started, stopping) = (fixed(1), Counter::new(), Gate::new());
        let (on, sleep, gate) = (pool.handle(), sleeper(&started), stopping.clone());
        let exited = Counter::new();
        let (on_exit, seen) = (exited.clone(), exited.clone());
        let child = Arc::new(move || {
            sleep();
            gate.pass();
            on_exit.increment();
        });
        let caller = Background::start(move || (parent(&on, child), seen.get()));
        started.await_at_least(1);
        caller.interrupt();
        stopping.await_arrivals(1);
        assert!(pool.await_quiescence(BRIEFLY).is_err());
        stopping.open();
        assert_eq!(caller.join(), (false, 1));
    }
}

#[test]
fn it_passes_down_any_depth() {
    fn nest(depth: usize, started: &Counter) -> bool {
        let child = || match depth {
            0 => sleep_for_ever(started).is_ok(),
            _ => nest(depth - 1, started),
        };
        matches!(DirectExecutor.invoke_all([child]).unwrap()[0], Ok(true))
    }

    let started = Counter::new();
    let theirs = started.clone();
    let root = Background::start(move || nest(5_000, &theirs));
    started.await_at_least(1);
    root.interrupt();
    assert!(!root.join());
}

#[test]
fn a_map_in_an_interrupted_task_of_a_scope_leaves_the_rest_of_the_scope_alone() {
    watchdog(|| {
        let (pool, started) = (fixed(2), Counter::new());
        pool.scope(|scope| {
            let mapper = || {
                scope
                    .map_ordered(0.., 2, |_: u64| sleep_for_ever(&started))
                    .count()
            };
            let mapper = scope.submit(mapper).unwrap();
            started.await_at_least(1);
            mapper.cancel_and_interrupt();
            assert_eq!(scope.submit(|| 42).unwrap().join().unwrap(), 42);
        });
    });
}

#[test]
fn a_cancelled_map_takes_no_more_input_and_ends_with_an_error() {
    let taken = Counter::new();
    DirectExecutor.scope(|scope| {
        let mut map = scope.map_ordered((0..).inspect(|_| taken.increment()), 2, |n: u64| n);
        assert_eq!(map.next().unwrap().unwrap(), 0);
        scope.cancel_all();
        assert_eq!(Vec::from_iter(map.map(Result::ok)), [Some(1), None]);
    });
    assert_eq!(taken.get(), 2);
}

#[test]
fn a_canceller_reaches_a_scope_from_outside_and_outlives_it() {
    let (pool, started, (send, cancellers)) = (fixed(1), Counter::new(), mpsc::channel());
    let (on, sleeper) = (pool.handle(), started.clone());
    let owner = Background::start(move || {
        on.try_scope(|scope| {
            send.send(scope.canceller()).unwrap();
            scope.submit(|| sleep_for_ever(&sleeper))?;
            Ok(())
        })
    });
    started.await_at_least(1);
    let canceller = cancellers.recv().unwrap();
    canceller.cancel();
    assert!(matches!(
        owner.join(),
        Err(ScopeError::Task(TaskError::Cancelled))
    ));
    canceller.cancel();
}

/// The pool is full, so one runner runs all three tasks.
#[test]
fn an_observer_can_interrupt_each_task_of_one_serial_runner() {
    use executor_core::runtime::{CurrentWorker, Help, Latch, RawTask, worker};
    use executor_pool::{ManualExecutor, Task, interrupt};

    struct Observed(Latch, mpsc::Sender<RawTask>);

    impl CurrentWorker for Observed {
        fn executor(&self) -> u32 {
            u32::MAX
        }

        fn stop(&self) -> &Latch {
            &self.0
        }

        fn help(&self, _: &RawTask) -> Help {
            Help::Unable
        }

        fn run_nested(&self, mut task: Task) {
            self.1.send(task.interrupter()).unwrap();
            task.run();
        }
    }

    let (threads, started, (send, flags)) =
        (ManualExecutor::bounded(1), Counter::new(), mpsc::channel());
    let serial = SerialExecutor::new(threads.clone());
    let tasks = [(); 3].map(|()| {
        let started = started.clone();
        let task = move || {
            let was_clear = !interrupt::is_requested();
            started.increment();
            was_clear && interrupt::sleep(Duration::MAX).is_err()
        };
        serial.submit(task).unwrap()
    });
    let runner = threads.drain().remove(0);
    threads.execute(|| ()).unwrap();
    let worker = Background::start(move || {
        let observed = std::rc::Rc::new(Observed(Latch::new(), send));
        worker::enter(observed.clone(), || observed.run_nested(runner));
    });
    for (before, task) in tasks.into_iter().enumerate() {
        eventually("the next task runs", || started.get() == before + 1);
        assert!(flags.recv_timeout(PATIENCE).unwrap().interrupt());
        assert!(value(task));
    }
    worker.join();
}
