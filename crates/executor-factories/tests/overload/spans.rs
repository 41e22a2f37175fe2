//! `propagate_span`, where a task or a stage runs inside somebody else's work.

use crate::rig::result;
use executor_factories::prelude::*;
use executor_factories::{CompletableFuture, SerialExecutor, ThreadPoolExecutor};
use executor_testkit::{Events, Gate, Log};
use tracing::{Span, info_span};

fn name() -> Option<&'static str> {
    Span::current().metadata().map(|it| it.name())
}

fn pool() -> (ThreadPoolExecutor, Events) {
    let builder = ThreadPoolExecutor::builder()
        .threads(1)
        .propagate_span(true);
    (builder.build().unwrap(), Events::of_pool("spans"))
}

#[test]
fn a_stage_logs_under_whoever_added_it_and_not_whoever_completed_its_input() {
    let ((pool, _subscriber), gate, log) = (pool(), Gate::new(), Log::new());
    let note = || {
        let log = log.clone();
        move |()| log.push(name())
    };
    let input =
        info_span!("input").in_scope(|| CompletableFuture::supply_async(&pool, gate.task()));
    let stage = info_span!("inline").in_scope(|| input.then_apply(note()));
    let stage = stage.then_apply(note());
    let stage = info_span!("async").in_scope(|| stage.then_apply_async(&pool.handle(), note()));
    let stage = stage.then_apply_async(&pool.handle(), note());
    gate.open();
    stage.join().unwrap();
    assert_eq!(log.entries(), [Some("inline"), None, Some("async"), None]);
}

#[test]
fn each_serial_task_logs_under_its_own_submitter() {
    let ((pool, _subscriber), gate) = (pool(), Gate::new());
    let serial = SerialExecutor::new(pool.handle());
    info_span!("first")
        .in_scope(|| serial.execute(gate.task()))
        .unwrap();
    let later = [
        info_span!("second").in_scope(|| serial.submit(name)),
        serial.submit(name),
    ];
    gate.open();
    assert_eq!(
        later.map(|it| result(it.unwrap()).unwrap()),
        [Some("second"), None]
    );
}

#[test]
fn a_helped_task_that_has_no_span_does_not_log_under_its_joiners() {
    let (pool, _subscriber) = pool();
    let inner = pool.handle();
    let parent = pool.submit(move || {
        let child = inner.submit(name).unwrap();
        let _outer = info_span!("outer").entered();
        let innermost = info_span!("inner").in_scope(|| (child.join().unwrap(), name()));
        (innermost, name())
    });
    assert_eq!(
        result(parent.unwrap()).unwrap(),
        ((None, Some("inner")), Some("outer"))
    );
}
