//! What a batch does about a full executor, beyond waiting for its own tasks.

use super::{on_tight_executors, pool, strict_pool};
use crate::support::*;
use executor_pool::{
    DirectExecutor, Executor, InvokeError, RejectReason, Rejected, Scope, SerialExecutor, Task,
};
use executor_testkit::watchdog;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Runs tasks on the spot, after refusing the next `refusals` offers.
#[derive(Default)]
struct Reluctant {
    refusals: AtomicUsize,
    offers: Counter,
    policies_applied: Counter,
}

impl Executor for Reluctant {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        (self.try_execute_task(task)).inspect_err(|_| self.policies_applied.increment())
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.offers.increment();
        match (self.refusals).fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) {
            Ok(_) => Err(Rejected::new(task, RejectReason::Saturated)),
            Err(_) => DirectExecutor.execute_task(task),
        }
    }
}

#[test]
fn a_batch_outwaits_the_workers_of_the_one_before_and_applies_the_policy_once() {
    let executor = Reluctant::default();
    executor.invoke_all([|| ()]).unwrap();
    executor.refusals.store(3, SeqCst);
    executor.invoke_all([|| ()]).unwrap();
    executor.refusals.store(3, SeqCst);
    executor.invoke_any([|| Ok::<_, ()>(())]).unwrap();
    assert_eq!(executor.policies_applied.get(), 2);
}

#[test]
fn a_thread_that_has_given_up_once_is_then_refused_at_once() {
    let executor = Reluctant::default();
    executor.invoke_all([|| ()]).unwrap();
    executor.refusals.store(usize::MAX, SeqCst);
    assert_eq!(
        reason(executor.invoke_all([|| ()])),
        RejectReason::Saturated
    );
    let offers = executor.offers.get();
    let any = executor.invoke_any([|| Ok::<_, ()>(())]);
    assert!(matches!(any, Err(InvokeError::Rejected(_))));
    assert_eq!(executor.offers.get(), offers + 1);
}

#[test]
fn a_batch_on_one_executor_earns_no_patience_on_another() {
    let (full, other) = (Reluctant::default(), Reluctant::default());
    full.refusals.store(usize::MAX, SeqCst);
    other.invoke_all([|| ()]).unwrap();
    assert_eq!(reason(full.invoke_all([|| ()])), RejectReason::Saturated);
    assert_eq!(full.offers.get(), 1);
}

#[test]
fn a_crawl_on_a_full_executor_does_not_overflow_the_stack() {
    fn crawl<'scope>(scope: &'scope Scope<'scope, '_>, left: usize, seen: &'scope AtomicUsize) {
        seen.fetch_add(1, SeqCst);
        if left > 1 {
            scope.submit(move || crawl(scope, left - 1, seen)).unwrap();
        }
    }

    watchdog(|| {
        let (pool, seen) = (pool(1, 1), AtomicUsize::new(0));
        pool.scope(|scope| {
            let first = || {
                pool.execute(|| ()).unwrap();
                crawl(scope, 20_000, &seen);
            };
            scope.submit(first).unwrap();
        });
        assert_eq!(seen.into_inner(), 20_000);
    });
}

#[test]
fn a_task_that_is_still_being_submitted_runs_its_own_child() {
    let executor = Reluctant::default();
    let child = executor.scope(|scope| {
        let parent = scope.submit(|| {
            executor.refusals.store(usize::MAX, SeqCst);
            scope.submit(|| 42).unwrap().join()
        });
        parent.unwrap().join()
    });
    assert_eq!(child.unwrap().unwrap(), 42);
}

#[test]
fn a_child_that_its_parent_runs_is_counted_in_as_well_as_out() {
    watchdog(|| {
        let pool = pool(1, 1);
        pool.scope(|scope| {
            let parent = || {
                pool.execute(|| ()).unwrap();
                assert!(scope.submit(|| ()).unwrap().is_done());
            };
            scope.submit(parent).unwrap().join().unwrap();
        });
        quiesce(&pool);
        assert_eq!((pool.stats().submitted, pool.stats().completed), (3, 3));
    });
}

#[test]
fn no_task_runs_its_child_ahead_of_others_in_strict_order() {
    let executors: [Box<dyn Executor>; 2] = [
        Box::new(strict_pool()),
        Box::new(SerialExecutor::bounded(fixed(1), 1)),
    ];
    for executor in executors {
        let refusal = watchdog(move || {
            executor.scope(|scope| {
                let parent = scope.submit(|| {
                    while executor.try_execute(|| ()).is_ok() {}
                    reason(scope.submit(|| ()))
                });
                parent.unwrap().join().unwrap()
            })
        });
        assert_eq!(refusal, RejectReason::WouldDeadlock);
    }
}

#[test]
fn a_worker_still_runs_the_task_that_a_worker_of_another_pool_could_not() {
    on_worker(&pool(1, 1), |own| {
        let (other, runs) = (fixed(1), Counter::new());
        own.scope(|scope| {
            scope.submit(runs.task()).unwrap();
            other.scope(|inner| {
                inner.submit(|| scope.submit(runs.task()).unwrap()).unwrap();
                // The second refusal comes after it has tried to help.
                executor_testkit::eventually("it waits", || own.stats().rejected > 1);
                scope.submit(runs.task()).unwrap().join().unwrap();
            });
        });
        assert_eq!(runs.get(), 3);
    });
}

/// Has its scope count a run when it is dropped.
struct SubmitsOnDrop<'scope, 'env>(&'scope Scope<'scope, 'env>, Counter);

impl Drop for SubmitsOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.0.submit(self.1.task()).unwrap();
    }
}

#[test]
fn the_destructor_of_an_unclaimed_result_submits_to_a_full_executor() {
    on_tight_executors(|executor| {
        let (detached, runs) = (Gate::new(), Counter::new());
        executor.scope(|scope| {
            let task = scope.submit(|| {
                detached.pass();
                _ = executor.try_execute(|| ());
                SubmitsOnDrop(scope, runs.clone())
            });
            drop(task.unwrap());
            detached.open();
        });
        assert_eq!(runs.get(), 1);
    });
}

#[test]
fn the_destructor_of_a_cancelled_task_submits_to_the_queue_that_it_fills() {
    let (pool, runs) = (pool(1, 1), Counter::new());
    let counted = runs.clone();
    on_worker(&pool, |pool| {
        pool.scope(|scope| {
            let capture = SubmitsOnDrop(scope, counted);
            assert!(scope.submit(|| drop(capture)).unwrap().cancel());
        });
    });
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_batch_on_a_new_pool_at_the_same_address_is_refused_at_once() {
    let (mut pool, gate) = saturated(builder().queue_capacity(1));
    let full = std::mem::replace(&mut pool, fixed(1));
    let busy = occupy(&pool, 1);
    pool.scope(|scope| (scope.submit(|| ()).unwrap(), scope.cancel_all()).1);
    busy.open();
    pool = full;
    let before = pool.stats().rejected;
    assert_eq!(reason(pool.invoke_all([|| ()])), RejectReason::Saturated);
    // A batch that waits for room tries again first.
    assert_eq!(pool.stats().rejected - before, 1);
    gate.open();
}
