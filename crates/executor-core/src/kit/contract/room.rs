//! A free worker is room, new room wakes those who watch for it, and a refusal tells the truth.

use super::rig::{Clause, Rig, clauses, is_bounded};
use super::support::{Counter, Gate, Probe};
use crate::prelude::*;

pub(super) const CLAUSES: &[Clause] = clauses![
    a_caller_with_no_more_handles_than_workers_is_never_refused,
    a_worker_whose_result_has_been_delivered_is_room,
    room_and_a_shutdown_wake_those_who_watch if is_bounded,
    a_refusal_has_the_figures_of_its_moment if is_bounded,
];

fn a_caller_with_no_more_handles_than_workers_is_never_refused(rig: Rig) {
    for _ in 0..20 {
        let burst = Vec::from_iter((0..rig.shape.workers).map(|_| rig.try_submit(|| ()).unwrap()));
        burst.into_iter().for_each(|task| task.join().unwrap());
    }
}

fn a_worker_whose_result_has_been_delivered_is_room(rig: Rig) {
    let (in_hook, running) = (rig.hooks.hold_after_task(), Gate::new());
    let burst =
        || Vec::from_iter((0..rig.shape.workers).map(|_| rig.try_submit(running.task()).unwrap()));
    let first = burst();
    running.await_arrivals(first.len());
    running.open();
    first.into_iter().for_each(|task| task.join().unwrap());
    let second = burst();
    in_hook.open();
    second.into_iter().for_each(|task| task.join().unwrap());
}

fn room_and_a_shutdown_wake_those_who_watch(rig: Rig) {
    let is_woken_by = |event: &dyn Fn(&Gate)| {
        let (gate, probe) = (Gate::new(), Probe::new());
        let mut held = Vec::from_iter((0..rig.shape.workers).map(|_| rig.insist(gate.task())));
        gate.await_arrivals(held.len());
        held.extend(rig.fill(&Counter::new()));
        let watch = rig.watch_room(&probe.waker());
        rig.try_execute(|| ()).unwrap_err();
        event(&gate);
        // An executor that cannot tell has promised nothing.
        probe.wakes().await_at_least(usize::from(watch.is_some()));
        gate.open();
        held.into_iter().for_each(|task| task.join().unwrap());
    };
    is_woken_by(&Gate::open);
    is_woken_by(&|_| rig.shutdown());
}

fn a_refusal_has_the_figures_of_its_moment(rig: Rig) {
    let gate = rig.occupy();
    let (workers, queued) = (rig.shape.workers, rig.fill(&Counter::new()).len());
    let refused = rig.try_execute(|| ()).unwrap_err();
    let figures =
        format!("[running, pool size = {workers}, active = {workers}, queued = {queued}, ");
    let at_once = refused.to_string();
    assert!(at_once.contains("completed = 0, rejected = 1"), "{at_once}");
    gate.open();
    rig.close();
    let later = refused.to_string();
    assert!(later.contains(&figures), "{later}");
}
