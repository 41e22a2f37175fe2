//! `ThreadPerTaskExecutor`.

use crate::support::*;
use executor_pool::{
    RejectReason, RunOutcome, RunState, ThreadPerTaskBuilder, ThreadPerTaskExecutor, WhenFull,
    interrupt,
};
use executor_testkit::{Call, Recorder, block_on, eventually, watchdog};
use std::cell::RefCell;
use std::collections::HashSet;
use std::panic::catch_unwind;
use std::time::Duration;
use std::{io, thread};

fn up_to(threads: usize, when_full: WhenFull) -> ThreadPerTaskBuilder {
    ThreadPerTaskExecutor::builder()
        .max_threads(threads)
        .when_full(when_full)
}

#[test]
fn each_task_has_its_own_thread_and_the_bound_holds() {
    watchdog(|| {
        let executor = up_to(3, WhenFull::Block).build().unwrap();
        let tasks = Vec::from_iter((0..100).map(|_| executor.submit(|| thread::current().id())));
        let threads: HashSet<_> = tasks.into_iter().map(|task| value(task.unwrap())).collect();
        finish(&executor);
        let stats = executor.stats();
        assert_eq!(
            (threads.len(), stats.submitted, stats.completed),
            (100, 100, 100)
        );
        assert!(
            stats.largest_pool_size <= 3 && stats.pool_size == 0,
            "{stats:?}"
        );
    });
}

#[test]
fn a_full_executor_refuses_at_once_or_after_its_wait() {
    for when_full in [
        WhenFull::Abort,
        WhenFull::BlockFor(Duration::ZERO),
        WhenFull::BlockFor(BRIEFLY),
    ] {
        let executor = up_to(2, when_full).name("calls").build().unwrap();
        let gate = occupy(&executor, 2);
        assert_eq!((executor.thread_count(), executor.stats().active), (2, 2));
        let refused = executor.execute(|| ()).unwrap_err();
        assert_mentions(refused, &["calls", "pool size = 2", "full"]);
        gate.open();
        eventually("the threads end", || executor.thread_count() == 0);
        executor.execute(|| ()).unwrap();
    }
}

#[test]
fn a_waiting_submitter_wakes_for_an_interrupt_and_for_a_shutdown() {
    let executor = up_to(1, WhenFull::Block).build().unwrap();
    let gate = occupy(&executor, 1);
    assert_eq!(reason(executor.try_execute(|| ())), RejectReason::Saturated);
    let [first, second] = [(); 2].map(|()| {
        let handle = executor.handle();
        Background::blocked(move || reason(handle.execute(|| ())))
    });
    first.interrupt();
    assert_eq!(first.join(), RejectReason::Interrupted);
    executor.shutdown();
    assert_eq!(second.join(), RejectReason::Shutdown);
    assert_eq!(executor.run_state(), RunState::Shutdown);
    gate.open();
    block_on(executor.terminated());
}

#[test]
fn submitters_that_race_a_shutdown_are_run_or_refused() {
    watchdog(|| {
        for round in 0..100 {
            let (executor, runs) = (up_to(2, WhenFull::Block).build().unwrap(), Counter::new());
            let submitters = [(); 4].map(|()| {
                let (handle, runs) = (executor.handle(), runs.clone());
                Background::start(move || {
                    (0..)
                        .take_while(|_| handle.execute(runs.task()).is_ok())
                        .count()
                })
            });
            runs.await_at_least(round % 5);
            executor.close();
            let ran = runs.get();
            assert_eq!(submitters.map(Background::join).iter().sum::<usize>(), ran);
        }
    });
}

#[test]
fn a_failing_factory_costs_no_permit_and_hands_the_task_back() {
    let calls = Counter::new();
    let factory = move |worker| match (calls.increment(), calls.get()).1 {
        1 => Err(io::Error::other("no thread")),
        2 => panic!("the factory"),
        _ => start(worker),
    };
    let executor = up_to(1, WhenFull::Abort)
        .thread_factory(factory)
        .build()
        .unwrap();
    for cause in ["no thread", "the factory"] {
        let refused = executor.execute(|| ()).unwrap_err();
        assert_mentions(&refused, &[cause]);
        assert_eq!(refused.reason(), RejectReason::SpawnFailed);
        assert_eq!(refused.into_task().run(), RunOutcome::Completed);
    }
    assert_eq!(value(executor.submit(|| 42).unwrap()), 42);
    assert_eq!(executor.stats().submitted, 1);
}

#[test]
fn a_thread_that_never_runs_its_task_cancels_it() {
    let gate = Gate::new();
    let held = gate.clone();
    let lose = move |worker| {
        let held = held.clone();
        thread::Builder::new().spawn(move || (held.pass(), drop(worker)).0)
    };
    let executor = up_to(1, WhenFull::Abort)
        .thread_factory(lose)
        .build()
        .unwrap();
    let lost = executor.submit(|| ()).unwrap();
    gate.open();
    finish(&executor);
    assert_cancelled(lost);
}

#[test]
fn a_task_runs_its_child_instead_of_waiting_for_its_own_thread() {
    let executor = up_to(1, WhenFull::Block).build().unwrap();
    let handle = executor.handle();
    let parent = executor.submit(move || value(handle.submit(|| 42).unwrap()));
    assert_eq!(value(parent.unwrap()), 42);
}

#[test]
fn a_task_may_drop_its_own_executor() {
    let executor = up_to(1, WhenFull::Abort).build().unwrap();
    let handle = executor.handle();
    value(handle.submit(|| drop(executor)).unwrap());
    assert_eq!(handle.await_termination(PATIENCE), Ok(()));
}

#[test]
fn closing_joins_every_thread() {
    thread_local!(static KEPT: RefCell<Option<OnDrop>> = const { RefCell::new(None) });
    watchdog(|| {
        let (executor, drops) = (up_to(4, WhenFull::Block).build().unwrap(), Counter::new());
        for _ in 0..100 {
            let token = drops.drop_token();
            executor.execute(|| KEPT.set(Some(token))).unwrap();
        }
        drop(executor);
        assert_eq!(drops.get(), 100);
    });
}

#[test]
fn impossible_settings_are_errors_and_the_largest_bound_is_none() {
    assert_mentions(
        up_to(0, WhenFull::Block).build().unwrap_err(),
        &["max_threads is 0"],
    );
    assert_mentions(
        up_to(1, WhenFull::Block).name("a\0b").build().unwrap_err(),
        &["NUL"],
    );
    let executor = up_to(usize::MAX, WhenFull::BlockFor(Duration::MAX))
        .build()
        .unwrap();
    occupy(&executor, 20).open();
}

#[test]
fn hooks_see_the_whole_life_of_a_thread() {
    let recorder = Recorder::new();
    let executor = up_to(1, WhenFull::Abort)
        .hooks(recorder.clone())
        .build()
        .unwrap();
    executor.execute(|| panic!("boom")).unwrap();
    finish(&executor);
    let expected = [
        Call::ThreadStart,
        Call::Before(String::new()),
        Call::Panic("boom".into()),
        Call::After(String::new(), RunOutcome::Panicked),
        Call::ThreadStop,
        Call::Terminated,
    ];
    assert_eq!(
        (recorder.calls(), executor.stats().panicked),
        (expected.into(), 1)
    );
}

#[test]
fn shutdown_now_and_a_panicking_owner_interrupt_but_a_background_shutdown_does_not_wait() {
    let [stopped, unwound, left] = [(); 3].map(|()| up_to(1, WhenFull::Abort).build().unwrap());
    let sleepers = [&stopped, &unwound].map(|e| e.submit(|| interrupt::sleep(Duration::MAX)));
    assert!(stopped.shutdown_now().is_empty());
    catch_unwind(move || panic!("while owning {unwound:?}")).unwrap_err();
    assert!(
        sleepers
            .into_iter()
            .all(|sleeper| value(sleeper.unwrap()).is_err())
    );

    let (gate, handle) = (occupy(&left, 1), left.handle());
    left.shutdown_background();
    assert_eq!(handle.run_state(), RunState::Shutdown);
    gate.open();
    finish(&handle);
}
