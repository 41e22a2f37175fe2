//! A context and a scoped value follow work wherever it goes, and leave no trace.

use crate::rig::{ms, result};
use executor_factories::prelude::*;
use executor_factories::scheduled::trigger::Series;
use executor_factories::{
    CompletableFuture, DelayedExecutor, DirectExecutor, Factory, ForkJoinPool, ManualClock,
    Periodic, RateLimit, RejectionPolicy, RetryPolicy, ScopedValue, SerialExecutor, Shares, Task,
    TaskContext, ThreadPoolExecutor, TokioRuntime, fork, fork_scope, join, yield_now,
};
use executor_testkit::{Counter, Gate, Log, Recorder, block_on};
use std::cell::Cell;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::Arc;

thread_local!(static REQUEST: Cell<Option<u32>> = const { Cell::new(None) });
static VALUE: ScopedValue<u32> = ScopedValue::new();

/// It has no guard, so a panic that got through would leave the thread-local set.
struct RequestId(Option<u32>);

impl TaskContext for RequestId {
    fn capture() -> Self {
        Self(REQUEST.get())
    }

    fn scope(&self, task: impl FnOnce()) {
        let previous = REQUEST.replace(self.0);
        task();
        REQUEST.set(previous);
    }
}

fn within<R>(id: u32, body: impl FnOnce() -> R) -> R {
    let previous = REQUEST.replace(Some(id));
    let result = VALUE.scope(id, body);
    REQUEST.set(previous);
    result
}

#[track_caller]
fn seen() -> Option<u32> {
    assert_eq!(REQUEST.get(), VALUE.get());
    VALUE.get()
}

fn factory() -> Factory {
    Factory::new().propagate::<RequestId>()
}

fn pool() -> executor_factories::pool::Builder {
    ThreadPoolExecutor::builder()
        .threads(1)
        .propagate::<RequestId>()
}

#[test]
fn each_task_has_its_own_submitters_on_every_executor_also_after_a_panic() {
    let (pool, timers) = (
        pool().build().unwrap(),
        factory().scheduled_thread_pool(1).unwrap(),
    );
    let limited = RateLimit::per_second(1000)
        .burst(1)
        .build(timers.handle(), pool.handle());
    let executors: [Box<dyn Executor>; 10] = [
        Box::new(pool.handle()),
        Box::new(timers.handle()),
        Box::new(factory().work_stealing_pool_with(1).unwrap()),
        Box::new(factory().thread_per_task_executor().unwrap()),
        Box::new(factory().virtual_thread_per_task_executor().unwrap()),
        Box::new(SerialExecutor::new(pool.handle())),
        Box::new(Shares::new(pool.handle()).share("tenant")),
        Box::new(DelayedExecutor::new(timers.handle(), ms(1), pool.handle())),
        Box::new(limited.unwrap()),
        Box::new(DirectExecutor),
    ];
    for executor in executors {
        let first = within(1, || executor.submit(seen)).unwrap();
        let failed = within(2, || executor.submit(|| resume_unwind(Box::new(())))).unwrap();
        let (none, last) = (executor.submit(seen), within(3, || executor.submit(seen)));
        assert!(result::<()>(failed).is_err());
        let all = [first, none.unwrap(), last.unwrap()].map(|it| result(it).unwrap());
        assert_eq!(all, [Some(1), None, Some(3)]);
    }
}

#[test]
fn a_helped_task_has_its_own_and_the_joiners_is_back_afterwards_even_on_a_panic() {
    let fork_join = ForkJoinPool::builder()
        .parallelism(1)
        .propagate::<RequestId>();
    let executors: [Arc<dyn Executor>; 2] = [
        Arc::new(pool().build().unwrap()),
        Arc::new(fork_join.build().unwrap()),
    ];
    for executor in &executors {
        let inner = Arc::clone(executor);
        let parent = executor.submit(move || {
            let (none, other) = (inner.submit(seen), within(2, || inner.submit(seen)));
            let failed = within(3, || inner.submit(|| resume_unwind(Box::new(()))));
            within(1, || {
                let _: Result<(), _> = failed.unwrap().join();
                [
                    none.unwrap().join().unwrap(),
                    other.unwrap().join().unwrap(),
                    seen(),
                ]
            })
        });
        assert_eq!(result(parent.unwrap()).unwrap(), [None, Some(2), Some(1)]);
    }
}

#[test]
fn a_scoped_value_needs_no_setting_and_does_not_leak_into_a_helped_task_or_fork() {
    let pool = ForkJoinPool::builder().parallelism(1).build().unwrap();
    let inner = pool.handle();
    let parent = pool.submit(move || {
        let unbound = [inner.submit(|| VALUE.get()).unwrap(), fork(|| VALUE.get())];
        let bound = VALUE.scope(2, || fork(|| VALUE.get()));
        let [task, forked] = unbound;
        VALUE.scope(1, || [bound, forked, task].map(|it| it.join().unwrap()))
    });
    assert_eq!(result(parent.unwrap()).unwrap(), [Some(2), None, None]);
}

#[test]
fn under_caller_runs_the_task_cannot_change_the_callers() {
    let builder = pool()
        .queue_capacity(1)
        .rejection_policy(RejectionPolicy::CallerRuns);
    let (pool, gate) = (builder.build().unwrap(), Gate::new());
    pool.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    pool.execute(|| ()).unwrap();
    within(1, || {
        let here = pool.submit(|| (seen(), REQUEST.set(Some(9))).0).unwrap();
        assert!(here.is_done());
        assert_eq!((here.join().unwrap(), seen()), (Some(1), Some(1)));
    });
    gate.open();
}

#[test]
fn a_stage_and_a_callback_have_that_of_whoever_added_them() {
    let (pool, gate, log) = (pool().build().unwrap(), Gate::new(), Log::new());
    let note = || {
        let log = log.clone();
        move |()| log.push(seen())
    };
    let first = within(1, || CompletableFuture::supply_async(&pool, gate.task()));
    let inline = within(2, || first.then_apply(note())).then_apply(note());
    let last = within(3, || inline.then_apply_async(&pool.handle(), note()));
    let last = last.then_apply_async(&pool.handle(), note());
    let other = CompletableFuture::completed(());
    let last = within(4, || last.then_combine(other, |(), ()| seen()));
    gate.open();
    assert_eq!(last.join().unwrap(), Some(4));
    assert_eq!(log.entries(), [Some(2), None, Some(3), None]);

    let (completer, pending) = CompletableFuture::pending();
    let stage = within(5, || pending.then_apply(|()| seen()));
    assert_eq!(within(6, || (completer.complete(()), seen()).1), Some(6));
    assert_eq!(stage.join().unwrap(), Some(5));

    let (gate, (send, receive)) = (Gate::new(), std::sync::mpsc::channel());
    let handle = within(7, || pool.submit(gate.task())).unwrap();
    within(8, || {
        handle.on_complete(move |_| send.send(seen()).unwrap())
    });
    gate.open();
    assert_eq!(receive.recv(), Ok(Some(8)));
}

#[test]
fn every_run_of_a_timer_a_series_and_a_retry_has_it() {
    let clock = ManualClock::new();
    let timers = factory()
        .clock(clock.clone())
        .scheduled_thread_pool(1)
        .unwrap();
    let (log, runs) = (Log::new(), Counter::new());
    let note = || {
        let (log, runs) = (log.clone(), runs.clone());
        move || (log.push(seen()), runs.increment()).0
    };
    let _once = within(1, || timers.schedule(ms(1), note())).unwrap();
    let _rate = within(2, || timers.schedule_at_fixed_rate(ms(2), ms(3), note())).unwrap();
    let series = Series::new(Periodic::fixed_rate(ms(3)));
    let _series = within(3, || timers.schedule_series(series, note())).unwrap();
    for (millis, count) in [(3, 3), (3, 5)] {
        clock.advance(ms(millis));
        runs.await_at_least(count);
    }
    assert_eq!(log.entries(), [1, 2, 3, 2, 3].map(Some));

    let (pool, timers) = (
        pool().build().unwrap(),
        Factory::new().scheduled_thread_pool(1).unwrap(),
    );
    let (policy, log) = (RetryPolicy::new().backoff(ms(0), ms(0)), Log::new());
    let attempts = log.clone();
    let fail = move || Err::<(), _>((attempts.push(seen()), "no").1);
    assert!(
        within(4, || policy.run(&timers.handle(), &pool.handle(), fail))
            .join()
            .is_err()
    );
    assert_eq!(log.entries(), [Some(4); 3]);
}

#[test]
fn forks_stolen_joins_and_each_poll_of_a_virtual_thread_have_it() {
    let pool = factory().work_stealing_pool_with(2).unwrap();
    let parts = || {
        let (stolen, log) = (Counter::new(), Log::new());
        let ((), second) = join(
            || stolen.await_at_least(1),
            || (stolen.increment(), seen()).1,
        );
        fork_scope(|scope| within(2, || scope.fork(|| log.push(seen()))));
        (second, log.entries(), fork(seen).join().unwrap())
    };
    assert_eq!(
        within(1, || pool.invoke(parts)).unwrap(),
        (Some(1), vec![Some(2)], Some(1))
    );

    let polls = || async {
        [
            seen(),
            (yield_now().await, seen()).1,
            (yield_now().await, seen()).1,
        ]
    };
    let threads = [within(3, || pool.spawn(polls())), pool.spawn(polls())];
    assert_eq!(
        threads.map(|it| result(it.unwrap()).unwrap()),
        [[Some(3); 3], [None; 3]]
    );
}

#[test]
fn scopes_maps_batches_async_submitters_and_wrapped_tasks_have_it() {
    let (pool, log) = (pool().build().unwrap(), Log::new());
    let waiting = within(1, || {
        assert_eq!(
            pool.scope(|scope| scope.submit(seen).unwrap().join().unwrap()),
            Some(1)
        );
        assert!(
            pool.map_ordered(0..4, 2, |_| seen())
                .all(|it| it.unwrap() == Some(1))
        );
        assert!(matches!(
            pool.invoke_all([seen]).unwrap()[..],
            [Ok(Some(1))]
        ));
        let log = log.clone();
        pool.execute_task(Task::new(move || log.push(seen())).wrap(Task::run))
            .unwrap();
        pool.submit_async(seen)
    });
    assert_eq!(
        block_on(async { waiting.await.unwrap().await }).unwrap(),
        Some(1)
    );
    assert_eq!(log.entries(), [Some(1)]);
}

#[test]
fn a_context_that_panics_or_forgets_the_task_does_not_lose_it() {
    thread_local!(static FAULT: Cell<&'static str> = const { Cell::new("") });

    struct Faulty(&'static str);

    impl TaskContext for Faulty {
        fn capture() -> Self {
            assert_ne!(FAULT.get(), "capture");
            Self(FAULT.get())
        }

        fn scope(&self, task: impl FnOnce()) {
            assert_ne!(self.0, "before");
            if self.0 != "forget" {
                task();
            }
            assert_ne!(self.0, "after");
        }
    }

    impl Drop for Faulty {
        fn drop(&mut self) {
            assert_ne!(self.0, "drop");
        }
    }

    let recorder = Recorder::new();
    let builder = ThreadPoolExecutor::builder()
        .hooks(recorder.clone())
        .propagate::<Faulty>();
    let pool = builder.propagate::<RequestId>().build().unwrap();
    for fault in ["capture", "before", "forget", "after", "drop", ""] {
        FAULT.set(fault);
        assert_eq!(
            result(within(1, || pool.submit(seen)).unwrap()).unwrap(),
            Some(1)
        );
    }
    pool.close();
    assert_eq!(recorder.panics().len(), 3);
}

#[test]
fn a_task_can_spawn_on_its_submitters_tokio_runtime() {
    let pool = pool().propagate::<TokioRuntime>().build().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    let answer = runtime.block_on(async {
        let spawned = pool
            .submit(|| Some(tokio::spawn(async { 42 })))
            .unwrap()
            .await;
        spawned.unwrap().unwrap().await.unwrap()
    });
    assert_eq!(answer, 42);
    let has_runtime = pool.submit(|| tokio::runtime::Handle::try_current().is_ok());
    assert!(!result(has_runtime.unwrap()).unwrap());
}

#[test]
fn scoped_values_nest_unwind_and_are_dropped_with_their_last_task() {
    static OTHER: ScopedValue<u32> = ScopedValue::new();
    static TOKEN: ScopedValue<Arc<()>> = ScopedValue::new();

    let both = || (VALUE.get(), OTHER.get());
    VALUE.scope(1, || {
        assert_eq!(OTHER.scope(2, || VALUE.scope(3, both)), (Some(3), Some(2)));
        assert!(catch_unwind(|| VALUE.scope(4, || resume_unwind(Box::new(())))).is_err());
        assert_eq!((both(), OTHER.is_bound()), ((Some(1), None), false));
    });
    let polls = async { [VALUE.get(), (yield_now().await, VALUE.get()).1] };
    assert_eq!(block_on(VALUE.scope_async(5, polls)), [Some(5); 2]);

    let (token, executor) = (Arc::new(()), executor_factories::ManualExecutor::new());
    let handle = TOKEN
        .scope(Arc::clone(&token), || executor.submit(|| TOKEN.is_bound()))
        .unwrap();
    assert_eq!(Arc::strong_count(&token), 2);
    executor.run_until_idle();
    assert_eq!(Arc::strong_count(&token), 1);
    assert!(handle.join().unwrap());
}
