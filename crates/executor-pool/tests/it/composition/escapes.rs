//! No borrow outlives its scope, wherever the task or its handle ends up.

use super::pool;
use crate::support::*;
use executor_pool::{
    Executor, ManualExecutor, Rejected, RunOutcome, Scope, ScopeError, Task, TaskError,
};
use executor_testkit::{eventually, watchdog};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::Mutex;

/// A borrow that is used when it is dropped.
struct Borrow<'a>(&'a Counter);

impl Drop for Borrow<'_> {
    fn drop(&mut self) {
        self.0.increment();
    }
}

fn holding(drops: &Counter) -> impl FnOnce() + Send {
    let borrow = Borrow(drops);
    move || drop(borrow)
}

#[track_caller]
fn assert_empty(escaped: Task, drops: &Counter) {
    assert!(escaped.is_cancelled());
    assert_eq!(drops.get(), 1);
    assert_eq!(escaped.run(), RunOutcome::Skipped);
    assert_eq!(drops.get(), 1);
}

#[test]
fn a_task_that_escapes_in_a_refusal_is_empty() {
    let (pool, drops) = (fixed(1), Counter::new());
    pool.shutdown();
    let refused = pool.scope(|scope| scope.submit(holding(&drops)).unwrap_err());
    assert_empty(refused.into_task(), &drops);
}

#[test]
fn a_task_that_escapes_through_shutdown_now_or_remove_if_is_empty() {
    for removes in [true, false] {
        watchdog(move || {
            let ((pool, gate), drops) = (busy(builder()), Counter::new());
            let mut escaped = pool.scope(|scope| {
                scope.submit(holding(&drops)).unwrap();
                pool.execute(|| ()).unwrap();
                submit_named(&pool, "not scoped");
                match removes {
                    true => pool.remove_if(|_| true),
                    false => pool.shutdown_now(),
                }
            });
            assert_empty(escaped.remove(0), &drops);
            assert_eq!(
                Vec::from_iter(escaped.into_iter().map(Task::run)),
                [RunOutcome::Completed; 2]
            );
            gate.open();
        });
    }
}

#[test]
fn a_pool_terminates_while_the_tasks_of_its_workers_scope_are_kept() {
    let (pool, gate) = (fixed(1), Gate::new());
    let (executor, submitted) = (pool.handle(), gate.clone());
    let owner = pool.submit(move || {
        executor.try_scope::<_, ()>(|scope| {
            scope.submit(|| Ok(()))?;
            submitted.pass();
            Ok(())
        })
    });
    gate.await_arrivals(1);
    let kept = pool.shutdown_now();
    gate.open();
    finish(&pool);
    assert!(matches!(
        value(owner.unwrap()),
        Err(ScopeError::Task(TaskError::Cancelled))
    ));
    assert_eq!(kept.len(), 1);
}

#[test]
fn the_exit_waits_for_a_task_that_is_run_elsewhere() {
    let (manual, held) = (ManualExecutor::new(), Gate::new());
    let (executor, body) = (manual.clone(), held.task());
    let owner = Background::start(move || {
        let mut has_run = false;
        executor.scope(|scope| _ = scope.submit(|| (body(), has_run = true)));
        has_run
    });
    eventually("it is queued", || manual.queued() == 1);
    let escaped = manual.drain().pop().unwrap();
    let runner = Background::start(|| escaped.run());
    held.await_arrivals(1);
    assert!(!owner.is_finished());
    held.open();
    assert!(owner.join());
    assert_eq!(runner.join(), RunOutcome::Completed);
}

#[test]
fn a_task_that_is_kept_by_an_executor_that_panics_is_empty() {
    struct Hoarder(Mutex<Option<Task>>);

    impl Executor for Hoarder {
        fn execute_task(&self, task: Task) -> Result<(), Rejected> {
            *self.0.lock().unwrap() = Some(task);
            panic!("the executor");
        }

        fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
            self.execute_task(task)
        }
    }

    let (hoarder, drops) = (Hoarder(Mutex::default()), Counter::new());
    let submit = || hoarder.scope(|scope| _ = scope.submit(holding(&drops)));
    assert!(catch_unwind(AssertUnwindSafe(submit)).is_err());
    assert_empty(hoarder.0.into_inner().unwrap().unwrap(), &drops);
}

#[test]
fn the_results_of_leaked_handles_are_dropped_at_the_exit() {
    watchdog(|| {
        let drops = Counter::new();
        pool(2, 4).scope(|scope| {
            (0..300).for_each(|_| mem::forget(scope.submit(|| Borrow(&drops)).unwrap()));
        });
        assert_eq!(drops.get(), 300);
    });
}

#[test]
fn a_task_that_a_leaked_result_submits_during_the_exit_is_dropped_too() {
    struct Resubmit<'scope, 'env>(&'scope Scope<'scope, 'env>, &'scope Counter);

    impl Drop for Resubmit<'_, '_> {
        fn drop(&mut self) {
            mem::forget(self.0.submit(holding(self.1)));
        }
    }

    watchdog(|| {
        let drops = Counter::new();
        fixed(1).scope(|scope| mem::forget(scope.submit(|| Resubmit(scope, &drops))));
        assert_eq!(drops.get(), 1);
    });
}

#[test]
fn a_leaked_map_leaves_no_task_or_result_behind() {
    for is_ordered in [true, false] {
        watchdog(move || {
            let (taken, drops) = (Counter::new(), Counter::new());
            // The pool is so small that the map is left holding a task that it could not send.
            pool(1, 1).scope(|scope| {
                let items = (0..).map(|_| (taken.increment(), Borrow(&drops)));
                let mut map = match is_ordered {
                    true => scope.map_ordered(items, 50, std::convert::identity),
                    false => scope.map_unordered(items, 50, std::convert::identity),
                };
                map.next().unwrap().unwrap();
                mem::forget(map);
            });
            assert!(taken.get() > 1);
            assert_eq!(drops.get(), taken.get());
        });
    }
}

#[test]
fn no_panic_ends_a_scope_while_a_borrow_is_in_use() {
    for (is_fail_fast, body_panics) in [(false, false), (false, true), (true, false), (true, true)]
    {
        let (slow, panics) = (Gate::new(), Counter::new());
        let (gate, unwinding) = (slow.clone(), panics.clone());
        let owner = Background::start(move || {
            let (pool, mut written) = (fixed(3), false);
            let mut write = || (gate.pass(), written = true).0;
            let fail = |payload: OnDrop| {
                let _unwinding = unwinding.drop_token();
                panic_any(payload)
            };
            let plain = || fail(OnDrop::new(|| ()));
            let nasty = || fail(OnDrop::new(|| panic!("the payload")));
            let body_end = || {
                unwinding.await_at_least(2);
                assert!(!body_panics, "the body");
            };
            let unwound = catch_unwind(AssertUnwindSafe(|| match is_fail_fast {
                false => pool.scope(|scope| {
                    scope.submit(write).unwrap();
                    gate.await_arrivals(1);
                    scope.submit(plain).unwrap();
                    scope.submit(nasty).unwrap();
                    body_end();
                }),
                true => drop(pool.try_scope::<(), ()>(|scope| {
                    scope.submit(|| Ok::<_, ()>(()).map(|()| write()))?;
                    gate.await_arrivals(1);
                    scope.as_scope().submit(plain)?.wait().unwrap();
                    scope.submit(|| Ok::<_, ()>(()).map(|()| nasty()))?;
                    body_end();
                    Ok(())
                })),
            }));
            (unwound.is_err(), written)
        });
        panics.await_at_least(2);
        assert!(!owner.is_finished());
        slow.open();
        assert_eq!(owner.join(), (body_panics, true));
    }
}
