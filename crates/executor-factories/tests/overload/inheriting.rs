//! Which work sees a deadline, and which work inherits it.

use crate::rig::{Kind, Rig, assert_expired, ms, result};
use executor_factories::prelude::*;
use executor_factories::{
    CompletableFuture, Deadline, DirectExecutor, Factory, ForkJoinPool, FutureTask, ManualClock,
    ScopeError, StageError, Task, TaskError, ThreadPoolExecutor, fork, fork_scope,
};
use executor_testkit::Counter;
use std::sync::Arc;

#[test]
fn a_task_reads_its_deadline_and_passes_it_on_only_if_asked() {
    for mut rig in Rig::each(8) {
        let executor: Arc<dyn Executor> =
            std::mem::replace(&mut rig.executor, Box::new(DirectExecutor)).into();
        let at = rig.clock.now() + ms(50);
        let read = || Deadline::current().map(|it| (it.instant().unwrap(), it.time_left()));
        for inherits in [false, true] {
            let inner = Arc::clone(&executor);
            let parent = move || {
                let with_own = |timeout| Deadline::after(timeout).scope(|| inner.submit(read));
                let without = Deadline::without(|| inner.submit(read));
                let children = [
                    inner.submit(read),
                    with_own(ms(10)),
                    with_own(ms(90)),
                    without,
                ];
                (read(), children.map(Result::unwrap))
            };
            let deadline = Deadline::at(at);
            let deadline = if inherits {
                deadline.inherited()
            } else {
                deadline
            };
            let (own, children) =
                result(deadline.scope(|| executor.submit(parent)).unwrap()).unwrap();
            assert_eq!(own, Some((at, ms(50))));
            let left = children.map(|child| result(child).unwrap().map(|(_, left)| left));
            let expected = match inherits {
                true => [Some(ms(50)), Some(ms(10)), Some(ms(50)), None],
                false => [None, Some(ms(10)), Some(ms(90)), None],
            };
            assert_eq!(left, expected);
        }
    }
}

#[test]
fn a_joiner_does_not_run_an_expired_task_and_a_helped_task_has_no_deadline_of_the_joiners() {
    let clock = ManualClock::new();
    let pool = ThreadPoolExecutor::builder()
        .threads(1)
        .clock(clock.clone())
        .build()
        .unwrap();
    let inner = pool.handle();
    let parent = move || {
        let late = Deadline::after(ms(1))
            .scope(|| inner.submit(|| ()))
            .unwrap();
        let plain = inner.submit(|| Deadline::current().is_none()).unwrap();
        clock.advance(ms(1));
        (late.join(), plain.join().unwrap())
    };
    let parent = Deadline::after(ms(9))
        .scope(|| pool.submit(parent))
        .unwrap();
    assert!(matches!(
        result(parent).unwrap(),
        (Err(TaskError::Expired), true)
    ));
}

#[test]
fn a_wrapped_task_keeps_its_deadline() {
    let rig = Rig::new(Kind::Pool, 8);
    let gate = rig.block();
    let submit = |timeout| {
        let (task, handle) =
            FutureTask::new(|| Deadline::current().map(|it| it.time_left())).split();
        rig.executor
            .execute_task(task.with_deadline(timeout).wrap(Task::run))
            .unwrap();
        handle
    };
    let (late, live) = (submit(ms(1)), submit(ms(3)));
    rig.clock.advance(ms(1));
    assert_expired(late);
    gate.open();
    assert_eq!(result(live).unwrap(), Some(ms(2)));
}

#[test]
fn stages_scopes_and_virtual_threads_report_the_expiry() {
    let clock = ManualClock::new();
    let pool = ForkJoinPool::builder().clock(clock).build().unwrap();
    let handle = pool.handle();
    Deadline::after(ms(0)).scope(|| {
        let supplied = CompletableFuture::supply_async(&pool, || ());
        assert!(matches!(supplied.join(), Err(StageError::Expired)));
        let applied = CompletableFuture::completed(1).then_apply_async(&handle, |n| n + 1);
        assert!(matches!(applied.join(), Err(StageError::Expired)));
        let scoped = pool.try_scope(|scope| Ok(scope.submit(|| Ok::<_, ()>(())).map(drop)?));
        assert!(matches!(scoped, Err(ScopeError::Task(TaskError::Expired))));
        let all = pool.invoke_all([|| ()]).unwrap();
        assert!(matches!(all[..], [Err(TaskError::Expired)]));
        assert_expired(pool.spawn(async {}).unwrap());
    });
    assert_eq!(pool.stats().expired, 5);
}

#[test]
fn the_parts_of_work_that_has_begun_see_the_deadline_but_never_expire() {
    let builder = ForkJoinPool::builder().clock(ManualClock::new());
    let (pool, ran) = (
        builder.queue_timeout(ms(0)).build().unwrap(),
        Counter::new(),
    );
    let parts = || {
        fork_scope(|scope| scope.fork(ran.task()));
        fork(|| Deadline::current().is_some()).join().unwrap()
    };
    assert!(
        Deadline::after(ms(0))
            .inherited()
            .scope(|| pool.invoke(parts))
            .unwrap()
    );
    assert_eq!((ran.get(), pool.stats().expired), (1, 0));
}

#[test]
fn a_timer_is_not_limited_by_the_deadline_of_whoever_set_it() {
    let clock = ManualClock::new();
    let factory = Factory::new().clock(clock.clone()).queue_timeout(ms(1));
    let timers = factory.scheduled_thread_pool(1).unwrap();
    let set = || timers.schedule(ms(10), || Deadline::current().is_none());
    let timer = Deadline::after(ms(1)).inherited().scope(set).unwrap();
    clock.advance(ms(20));
    assert!(timer.join().unwrap());
}

#[test]
fn a_tasks_own_timeout_counts_on_the_executors_clock_beside_a_passed_deadline() {
    let rig = Rig::new(Kind::Pool, 8);
    rig.clock.advance(ms(1_000_000));
    let left = || Deadline::current().map(|it| it.time_left());
    let submit = |own| Deadline::after(ms(20)).scope(|| rig.submit_by(own, left));
    let both = [ms(10), ms(30)].map(|own| result(submit(own)).unwrap());
    assert_eq!(both, [Some(ms(10)), Some(ms(20))]);
}
