//! Hooks, events and spans.

use crate::support::*;
use executor_pool::{Hooks, RunOutcome, RunState, Task, TaskInfo};
use executor_testkit::{Call, Events, Recorder, block_on};
use std::thread::{self, ThreadId};
use tracing::{Level, Span, info_span};

#[test]
fn hooks_see_a_pools_whole_life_in_order() {
    let recorder = Recorder::new();
    let (pool, gate) = busy(builder().hooks(recorder.clone()));
    submit_named(&pool, "cancelled").cancel();
    pool.execute_task(Task::new(|| panic!("oops")).with_name("faulty"))
        .unwrap();
    gate.open();
    finish(&pool);
    pool.shutdown_now();
    let expected = [
        Call::ThreadStart,
        Call::Before("".into()),
        Call::After("".into(), RunOutcome::Completed),
        Call::Before("cancelled".into()),
        Call::After("cancelled".into(), RunOutcome::Skipped),
        Call::Before("faulty".into()),
        Call::Panic("oops".into()),
        Call::After("faulty".into(), RunOutcome::Panicked),
        Call::ThreadStop,
        Call::Terminated,
    ];
    assert_eq!(recorder.calls(), expected);
}

#[test]
fn termination_is_announced_once_and_last_however_many_race_to_it() {
    for workers in (0..5).cycle().take(100) {
        let recorder = Recorder::new();
        let pool = builder()
            .threads(4)
            .hooks(recorder.clone())
            .build()
            .unwrap();
        (0..workers).for_each(|_| pool.execute(|| ()).unwrap());
        thread::scope(|scope| {
            scope.spawn(|| pool.shutdown_now());
            finish(&pool);
        });
        let calls = [Call::ThreadStart, Call::ThreadStop, Call::Terminated];
        assert_eq!(
            calls.map(|call| recorder.count(&call)),
            [workers, workers, 1]
        );
        assert_eq!(recorder.calls().last(), Some(&Call::Terminated));
    }
}

struct Numbered(u8, Log<(u8, ThreadId)>);

impl Hooks for Numbered {
    fn before_task(&self, _: &TaskInfo) {
        self.1.push((self.0, thread::current().id()));
    }
}

#[test]
fn several_hooks_run_on_the_worker_in_the_order_given() {
    let log = Log::new();
    let pool = builder()
        .hooks(Numbered(1, log.clone()))
        .hooks(Numbered(2, log.clone()));
    let worker = on_worker(&pool.build().unwrap(), |_| thread::current().id());
    assert_eq!(log.entries(), [(1, worker), (2, worker)]);
}

struct Slow {
    stop: Gate,
    terminated: Gate,
}

impl Hooks for Slow {
    fn on_thread_stop(&self) {
        self.stop.pass();
    }

    fn on_terminated(&self) {
        self.terminated.pass();
    }
}

#[test]
fn a_pool_is_not_terminated_while_a_hook_runs() {
    let (stop, terminated) = (Gate::new(), Gate::new());
    let hooks = Slow {
        stop: stop.clone(),
        terminated: terminated.clone(),
    };
    let pool = builder().hooks(hooks).build().unwrap();
    pool.prestart_core_thread();
    pool.shutdown();
    for (gate, state) in [(stop, RunState::Shutdown), (terminated, RunState::Tidying)] {
        gate.await_arrivals(1);
        assert_eq!(pool.run_state(), state);
        assert!(pool.await_termination(BRIEFLY).is_err());
        gate.open();
    }
    finish(&pool);
}

#[test]
fn events_tell_a_pools_life() {
    let events = Events::of_pool("eventful");
    let (pool, gate) = saturated(builder().name("eventful").queue_capacity(1));
    pool.execute(|| ()).unwrap_err();
    pool.set_max_threads(3).unwrap();
    pool.shutdown();
    drop(pool.shutdown_now());
    gate.open();
    finish(&pool);
    let life = [
        "pool created",
        "worker started",
        "pool tuned",
        "pool shutting down",
        "pool stopping",
        "worker stopped",
        "pool terminated",
    ];
    assert_eq!(events.messages(Level::DEBUG), life);
    assert_eq!(events.messages(Level::TRACE), ["task rejected"]);
    assert_eq!(events.all().len(), life.len() + 1);
}

#[test]
fn a_thread_that_cannot_start_is_a_warning_with_the_cause() {
    let events = Events::of_pool("threadless");
    let pool = builder()
        .name("threadless")
        .thread_factory(|_| Err(std::io::Error::other("EAGAIN")));
    assert!(!pool.build().unwrap().prestart_core_thread());
    let warning = events
        .all()
        .into_iter()
        .find(|event| event.level == Level::WARN);
    assert_eq!(warning.unwrap().fields["cause"], "EAGAIN");
}

fn span_name() -> Option<&'static str> {
    Span::current().metadata().map(|span| span.name())
}

#[test]
fn the_submitters_span_reaches_the_task_only_if_asked_for() {
    let _subscriber = Events::of_pool("spans");
    for (propagate, expected) in [(true, Some("request")), (false, None)] {
        let pool = builder()
            .threads(1)
            .propagate_span(propagate)
            .build()
            .unwrap();
        let handles = info_span!("request").in_scope(|| {
            let awaited = pool.submit_async(span_name);
            [
                pool.submit(span_name),
                pool.try_submit(span_name),
                block_on(awaited),
            ]
        });
        assert_eq!(handles.map(|it| value(it.unwrap())), [expected; 3]);
        assert_eq!(value(pool.submit(span_name).unwrap()), None);
    }
}

#[test]
fn a_tasks_own_span_wins_and_is_left_after_a_panic() {
    let _subscriber = Events::of_pool("spans");
    let (pool, log) = (
        builder().threads(1).propagate_span(true).build().unwrap(),
        Log::new(),
    );
    let theirs = log.clone();
    let task = Task::new(move || {
        theirs.push(span_name());
        panic!();
    });
    let task = task.with_span(info_span!("own"));
    info_span!("request")
        .in_scope(|| pool.execute_task(task))
        .unwrap();
    assert_eq!(value(pool.submit(span_name).unwrap()), None);
    assert_eq!(log.entries(), [Some("own")]);
}
