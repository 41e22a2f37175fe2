//! A panic is contained and seen, and the worker lives on.

use super::rig::{Clause, Rig, clauses};
use super::support::{OnDrop, Probe, throw};
use crate::TaskError;
use crate::prelude::*;

pub(super) const CLAUSES: &[Clause] = clauses![
    a_panic_goes_to_the_handle_or_else_to_the_hook,
    panics_in_the_destructors_of_results_and_payloads_are_contained,
    a_waker_that_panics_costs_nobody_else_a_wake_up,
    a_hook_that_panics_costs_no_task_and_no_worker,
];

fn a_panic_goes_to_the_handle_or_else_to_the_hook(rig: Rig) {
    let Err(TaskError::Panicked(panic)) = rig.insist(|| throw("joined")).join() else {
        panic!("the handle has no panic");
    };
    assert_eq!(panic.message(), Some("joined"));
    rig.execute(|| throw("executed")).unwrap();
    drop(rig.insist(|| throw("detached")));
    assert_eq!(rig.insist(|| 7).join().unwrap(), 7);
    rig.close();

    let mut unclaimed = rig.hooks.panics();
    unclaimed.sort();
    assert_eq!(unclaimed, ["detached", "executed"]);
    assert_eq!((rig.stats().panicked, rig.stats().completed), (3, 4));
}

fn panics_in_the_destructors_of_results_and_payloads_are_contained(rig: Rig) {
    let bomb = |message: &'static str| OnDrop::new(move || throw(message));
    let payload = bomb("payload");
    rig.execute(|| throw(payload)).unwrap();
    let result = bomb("result");
    drop(rig.insist(|| result));
    assert_eq!(rig.insist(|| 7).join().unwrap(), 7);
    rig.close();

    let mut unclaimed = rig.hooks.panics();
    unclaimed.sort();
    assert_eq!(unclaimed, ["", "payload", "result"]);
    assert_eq!(rig.stats().panicked, 3);
}

fn a_waker_that_panics_costs_nobody_else_a_wake_up(rig: Rig) {
    let gate = rig.occupy();
    let probes = [Probe::panicking(), Probe::new(), Probe::panicking()];
    let waits = probes.each_ref().map(|probe| {
        let mut terminated = rig.terminated();
        assert!(probe.poll(&mut terminated).is_pending());
        terminated
    });
    let _watch = rig.watch_room(&Probe::panicking().waker());
    rig.shutdown();
    gate.open();
    rig.close();
    probes.iter().for_each(|it| it.wakes().await_at_least(1));
    drop(waits);
}

fn a_hook_that_panics_costs_no_task_and_no_worker(rig: Rig) {
    rig.hooks.panic_from_now_on();
    for n in 0..=rig.shape.workers {
        assert_eq!(rig.insist(move || n).join().unwrap(), n);
    }
    rig.close();
    assert!(rig.is_terminated());
    assert_eq!(rig.stats().panicked, rig.hooks.panics().len() as u64);
    assert!(rig.stats().panicked > 2 * rig.shape.workers as u64);
}
