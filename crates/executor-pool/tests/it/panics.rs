//! A panic is contained and seen, wherever it comes from.

use crate::support::*;
use executor_pool::queue::PriorityBlockingQueue;
use executor_pool::{
    Builder, Hooks, Panic, RejectionPolicy, RunOutcome, Task, TaskError, TaskInfo,
    ThreadPoolExecutor,
};
use executor_testkit::{Call, Events, Recorder};
use std::panic::panic_any;
use tracing::Level;

fn recorded(builder: Builder) -> (ThreadPoolExecutor, Recorder) {
    let recorder = Recorder::new();
    (
        builder.threads(1).hooks(recorder.clone()).build().unwrap(),
        recorder,
    )
}

fn bomb(message: &'static str) -> OnDrop {
    OnDrop::new(move || panic_any(message))
}

/// The pool's first worker still serves, and the hook and the counter have seen just these.
#[track_caller]
fn assert_survived(pool: &ThreadPoolExecutor, recorder: &Recorder, panics: &[&str]) {
    quiesce(pool);
    assert_eq!(value(pool.submit(|| 7).unwrap()), 7);
    assert_eq!(recorder.count(&Call::ThreadStart), 1);
    assert_eq!(recorder.panics(), panics);
    assert_eq!(pool.stats().panicked, panics.len() as u64);
}

#[test]
fn a_panic_that_the_handle_takes_is_counted_and_not_reported() {
    let events = Events::of_pool("taken");
    let (pool, recorder) = recorded(builder().name("taken"));
    let result = outcome::<()>(pool.submit(|| panic!("oops")).unwrap());
    let Err(TaskError::Panicked(panic)) = result else {
        panic!("{result:?}")
    };
    assert_eq!(panic.message(), Some("oops"));
    drop(panic);
    finish(&pool);
    assert_eq!((pool.stats().panicked, pool.completed_task_count()), (1, 1));
    assert!(recorder.panics().is_empty() && events.messages(Level::ERROR).is_empty());
}

#[test]
fn a_panic_without_a_handle_goes_to_the_hook_the_counter_and_the_log() {
    let events = Events::of_pool("untaken");
    let (pool, recorder) = recorded(builder().name("untaken"));
    pool.execute_task(Task::new(|| panic!("oops")).with_name("backup"))
        .unwrap();
    assert_survived(&pool, &recorder, &["oops"]);
    let errors = events.messages(Level::ERROR);
    assert_eq!(errors.len(), 1);
    assert_mentions(&errors[0], &["oops", "backup"]);
}

#[test]
fn so_does_one_whose_handle_is_dropped_or_cancelled_at_any_time() {
    let ((pool, recorder), gate) = (recorded(builder()), Gate::new());
    let pass = gate.task();
    let running = pool.submit(|| {
        pass();
        panic!("cancelled");
    });
    drop(pool.submit(|| panic!("dropped before")));
    let kept = pool.submit(|| panic!("dropped after"));
    gate.await_arrivals(1);
    assert!(running.as_ref().unwrap().cancel());
    gate.open();
    quiesce(&pool);
    drop(kept);
    assert_survived(
        &pool,
        &recorder,
        &["cancelled", "dropped before", "dropped after"],
    );
}

#[test]
fn a_handle_that_outlives_its_pool_still_reports() {
    let (pool, recorder) = recorded(builder());
    let handle = pool.submit(|| panic!("late"));
    drop(pool);
    drop(handle);
    assert_eq!(recorder.panics(), ["late"]);
}

#[test]
fn a_panic_in_a_callback_or_an_unclaimed_results_destructor_is_contained() {
    let (pool, recorder) = recorded(builder());
    let gate = occupy(&pool, 1);
    drop(pool.submit(|| bomb("result")));
    pool.submit(|| ())
        .unwrap()
        .on_complete(|_| panic!("callback"));
    gate.open();
    assert_survived(&pool, &recorder, &["result", "callback"]);
}

#[test]
fn a_panic_in_a_payloads_destructor_is_contained_however_deep() {
    fn nested() -> OnDrop {
        OnDrop::new(|| panic_any(nested()))
    }
    let (pool, recorder) = recorded(builder());
    pool.execute(|| panic_any(bomb("payload"))).unwrap();
    pool.execute(|| panic_any(nested())).unwrap();
    assert_survived(&pool, &recorder, &["", "payload", "", ""]);
}

#[test]
fn a_panic_in_the_destructor_of_a_task_that_a_policy_drops_is_contained() {
    for policy in [RejectionPolicy::Discard, RejectionPolicy::DiscardOldest] {
        let (pool, recorder) = recorded(builder().queue_capacity(1).rejection_policy(policy));
        let gate = occupy(&pool, 1);
        pool.execute(bomb("capture").captured()).unwrap();
        pool.submit(bomb("capture").captured()).map(drop).unwrap();
        assert_eq!(recorder.panics(), ["capture"]);
        gate.open();
        assert_survived(&pool, &recorder, &["capture"; 2]);
    }
}

#[test]
fn a_panic_in_the_destructor_of_a_cancelled_task_goes_to_its_pool_and_not_the_canceller() {
    let recorder = Recorder::new();
    let (pool, gate) = busy(builder().hooks(recorder.clone()));
    assert!(pool.submit(bomb("capture").captured()).unwrap().cancel());
    assert_eq!(recorder.panics(), ["capture"]);
    assert_eq!(pool.stats().panicked, 1);
    gate.open();
    finish(&pool);
}

#[test]
fn drained_tasks_whose_destructors_panic_are_all_cancelled() {
    let (pool, gate) = busy(builder());
    let handles = [(); 3].map(|()| {
        pool.execute(bomb("plain").captured()).unwrap();
        pool.submit(bomb("with a handle").captured()).unwrap()
    });
    drop(pool.shutdown_now());
    handles.into_iter().for_each(assert_cancelled);
    gate.open();
}

#[test]
fn a_panic_in_the_predicate_or_the_comparator_leaves_the_queue_whole() {
    let queue = PriorityBlockingQueue::bounded(8, |_: &Task, _: &Task| panic!("no order"));
    let builders = Kind::STORING.map(|kind| kind.builder(8));
    for builder in builders.into_iter().chain([builder().queue(queue)]) {
        let (pool, gate) = busy(builder);
        let handles = ["a", "b", "c"].map(|name| submit_named(&pool, name));
        let matches = |task: &Task| task.name() == Some("a") || panic!("no verdict");
        assert!(std::panic::catch_unwind(|| pool.remove_if(matches)).is_err());
        gate.open();
        handles.into_iter().for_each(value);
        quiesce(&pool);
    }
}

struct Faulty;

impl Hooks for Faulty {
    fn before_task(&self, _: &TaskInfo) {
        panic!("before");
    }

    fn after_task(&self, _: &TaskInfo, _: RunOutcome) {
        panic!("after");
    }

    fn on_panic(&self, _: &Panic) {
        panic_any(bomb("the panic hook's payload"));
    }

    fn on_thread_start(&self) {
        panic!("start");
    }

    fn on_thread_stop(&self) {
        panic!("stop");
    }

    fn on_terminated(&self) {
        panic!("terminated");
    }
}

#[test]
fn a_panic_in_any_hook_costs_no_task_no_worker_and_no_other_hook() {
    let (pool, recorder) = recorded(builder().hooks(Faulty));
    assert_eq!(
        [1, 2].map(|n| value(pool.submit(move || n).unwrap())),
        [1, 2]
    );
    finish(&pool);
    let panics = [
        "start",
        "before",
        "after",
        "before",
        "after",
        "stop",
        "terminated",
    ];
    assert_eq!(recorder.panics(), panics);
    assert_eq!(
        [Call::ThreadStart, Call::Terminated].map(|call| recorder.count(&call)),
        [1, 1]
    );
    assert_eq!(pool.stats().panicked, 2 * panics.len() as u64);
}
