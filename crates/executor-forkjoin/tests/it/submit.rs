//! Submissions, their bound, hooks and counts.

use crate::{builder, meet, occupy, pool, waiting};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{
    ForkJoinHandle, ForkJoinPool, RejectReason, RunOutcome, Task, TaskHandle, WaitError, WhenFull,
    fork,
};
use executor_testkit::{Background, Call, Counter, Gate, PATIENCE, Recorder};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

#[test]
fn the_default_bound_is_1024_and_a_refusal_names_the_pool() {
    let pool = builder(1).name("crunch").build().unwrap();
    let gate = occupy(&pool);
    (0..1024).for_each(|_| pool.try_execute(|| ()).unwrap());
    let refused = pool.execute(|| ()).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Saturated);
    let message = refused.to_string();
    assert!(message.contains("crunch") && message.contains("queued = 1024"));
    gate.open();
}

#[test]
fn a_submitter_waits_for_room_until_there_is_some_or_it_is_interrupted() {
    let pool = waiting(1).queue_capacity(1).build().unwrap();
    let (gate, runs) = (occupy(&pool), Counter::new());
    pool.execute(runs.task()).unwrap();
    let [patient, impatient] = [(); 2].map(|()| {
        let (handle, task) = (pool.handle(), runs.task());
        Background::blocked(move || handle.execute(task))
    });
    impatient.interrupt();
    let refused = impatient.join().unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Interrupted);
    gate.open();
    patient.join().unwrap();
    pool.close();
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_submitter_with_a_time_limit_is_refused_and_try_execute_never_waits() {
    for limit in [Duration::ZERO, Duration::from_millis(2), Duration::MAX] {
        let pool = builder(1).when_full(WhenFull::BlockFor(limit));
        let pool = pool.queue_capacity(1).build().unwrap();
        let gate = occupy(&pool);
        pool.execute(|| ()).unwrap();
        let refused = match limit {
            Duration::MAX => pool.try_execute(|| ()),
            _ => pool.execute(|| ()),
        };
        assert_eq!(refused.unwrap_err().reason(), RejectReason::Saturated);
        gate.open();
    }
}

#[test]
fn a_full_pool_refuses_outsiders_but_never_limits_its_own_tasks() {
    let pool = builder(1).queue_capacity(1).build().unwrap();
    let gate = occupy(&pool);
    let handle = pool.handle();
    let parent = pool.submit(move || (0..100).try_for_each(|_| handle.execute(|| ())));
    let refused = pool.execute(|| ()).unwrap_err();
    assert_eq!(refused.reason(), RejectReason::Saturated);
    gate.open();
    parent.unwrap().join().unwrap().unwrap();
}

#[test]
fn an_invoke_never_takes_a_submissions_room() {
    // The workers are held back and the submitter runs each task, so no round has to sleep.
    let (gate, is_over) = (Gate::new(), AtomicBool::new(false));
    let held = gate.clone();
    let pool = builder(2).queue_capacity(1).thread_factory(move |worker| {
        let wait = held.task();
        thread::Builder::new().spawn(|| (wait(), worker.run()).1)
    });
    let pool = pool.build().unwrap();
    let refusals = thread::scope(|threads| {
        threads.spawn(|| {
            while !is_over.load(Relaxed) {
                pool.invoke(|| ()).unwrap();
            }
        });
        let run = |task: TaskHandle<()>| pool.invoke(|| task.join());
        let is_refused = |_: &u32| pool.submit(|| ()).and_then(run).is_err();
        let refusals = (0..20_000).filter(is_refused).count();
        is_over.store(true, Relaxed);
        refusals
    });
    gate.open();
    assert_eq!(refusals, 0);
}

#[test]
fn a_batch_fits_any_bound_from_outside_and_inside() {
    let pool = builder(2).queue_capacity(1).build().unwrap();
    let sum = || -> u32 {
        let results = pool.invoke_all((1..=100).map(|n| move || n)).unwrap();
        results.into_iter().map(Result::unwrap).sum()
    };
    assert_eq!((sum(), pool.invoke(sum).unwrap()), (5050, 5050));
}

#[test]
fn a_burst_reaches_every_worker_whether_new_or_asleep() {
    let pool = pool(8);
    for _ in 0..50 {
        let arrivals = Counter::new();
        let all = pool.invoke_all([|| meet(&arrivals, 8); 8]).unwrap();
        assert!(all.iter().all(Result::is_ok));
    }
    assert_eq!(pool.stats().largest_pool_size, 8);
}

#[test]
fn a_task_that_keeps_forking_does_not_starve_submissions() {
    fn chain(done: Counter) {
        if done.get() == 0 {
            fork(|| chain(done));
        }
    }
    let (pool, done) = (pool(1), Counter::new());
    let seen = done.clone();
    pool.execute(|| chain(seen)).unwrap();
    pool.execute(done.task()).unwrap();
    done.await_at_least(1);
}

#[test]
fn hooks_surround_each_task_and_each_thread() {
    let hooks = Recorder::new();
    let pool = builder(1).hooks(hooks.clone()).build().unwrap();
    let task = Task::new(|| panic!("oops")).with_name("doomed");
    pool.execute_task(task).unwrap();
    pool.close();
    let expected = [
        Call::ThreadStart,
        Call::Before("doomed".into()),
        Call::Panic("oops".into()),
        Call::After("doomed".into(), RunOutcome::Panicked),
        Call::ThreadStop,
        Call::Terminated,
    ];
    assert_eq!(hooks.calls(), expected);
}

#[test]
fn the_counts_are_exact_at_rest() {
    let pool = pool(2);
    let gate = occupy(&pool);
    pool.execute(|| _ = fork(|| panic!("counted"))).unwrap();
    pool.submit(|| ()).unwrap().cancel();
    let busy = pool.stats();
    assert_eq!((busy.active, busy.queued, busy.submitted), (2, 1, 4));
    assert_eq!(
        pool.await_quiescence(Duration::ZERO),
        Err(WaitError::TimedOut)
    );
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    let rest = pool.stats();
    assert_eq!((rest.active, rest.queued, rest.pool_size), (0, 0, 2));
    assert_eq!((rest.submitted, rest.completed, rest.panicked), (5, 4, 1));
    assert!(pool.is_quiescent() && !pool.is_shutdown());
}

#[test]
fn pools_and_handles_can_be_shared() {
    fn is_shareable<T: Send + Sync + Unpin + ExecutorService + 'static>(it: T) -> String {
        it.run_state().to_string()
    }
    assert_eq!(is_shareable::<ForkJoinPool>(pool(1)), "running");
    let orphan = pool(1).handle();
    assert_eq!(is_shareable::<ForkJoinHandle>(orphan), "terminated");
}
