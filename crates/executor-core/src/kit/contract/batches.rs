//! Batches fit any bound, a borrow cannot escape, and a group notices what becomes of its tasks.

use super::rig::{BOUND, Clause, Rig, clauses, has_queue};
use super::support::{Background, Counter, Gate, OnDrop, eventually, throw};
use crate::RunOutcome;
use crate::prelude::*;

const MANY: usize = 4 * BOUND;

pub(super) const CLAUSES: &[Clause] = clauses![
    batches_fit_any_bound,
    a_scoped_task_that_escapes_in_a_refusal_is_empty,
    a_scoped_task_that_escapes_through_shutdown_now_is_empty if has_queue,
    no_panic_ends_a_scope_while_a_borrow_is_in_use,
];

fn batches_fit_any_bound(rig: Rig) {
    let numbers = Vec::from_iter(0..MANY);
    let all = rig.invoke_all(numbers.iter().map(|n| || *n)).unwrap();
    assert!(all.into_iter().map(Result::unwrap).eq(0..MANY));

    let mapped = rig.map_ordered(0..MANY, MANY, |n| n);
    assert!(mapped.map(Result::unwrap).eq(0..MANY));

    let mut written = [0; MANY];
    rig.scope(|scope| {
        for (n, place) in written.iter_mut().enumerate() {
            scope.submit(move || *place = n).unwrap();
        }
    });
    assert_eq!(written[..], numbers);

    let only_the_last = (1..=MANY).map(|n| move || (n == MANY).then_some(n).ok_or(()));
    assert_eq!(rig.invoke_any(only_the_last).unwrap(), MANY);
}

fn a_scoped_task_that_escapes_in_a_refusal_is_empty(rig: Rig) {
    let (mut written, drops) = (false, Counter::new());
    rig.shutdown();
    let (place, token) = (&mut written, drops.drop_token());
    let refused = rig.scope(|scope| scope.submit(move || (*place = true, token)).unwrap_err());
    assert_eq!(drops.get(), 1);
    assert_eq!(refused.into_task().run(), RunOutcome::Skipped);
    assert!(!written);
}

fn a_scoped_task_that_escapes_through_shutdown_now_is_empty(rig: Rig) {
    let (gate, mut written, drops) = (rig.occupy(), false, Counter::new());
    let (place, token) = (&mut written, drops.drop_token());
    let escaped = rig.scope(|scope| {
        scope.submit(move || (*place = true, token)).unwrap();
        let escaped = rig.shutdown_now();
        scope.cancel_all();
        escaped
    });
    assert_eq!(drops.get(), 1);
    assert!(
        escaped
            .into_iter()
            .map(|task| task.run())
            .eq([RunOutcome::Skipped])
    );
    assert!(!written);
    gate.open();
}

fn no_panic_ends_a_scope_while_a_borrow_is_in_use(rig: Rig) {
    let (slow, executor) = (Gate::new(), rig.share());
    let pass = slow.task();
    let caller = Background::start(move || {
        let mut written = false;
        executor.scope(|scope| {
            scope.submit(|| throw("plain")).unwrap();
            scope
                .submit(|| throw(OnDrop::new(|| throw("payload"))))
                .unwrap();
            scope.submit(|| (pass(), written = true)).unwrap();
        });
        written
    });
    slow.await_arrivals(1);
    eventually("both have panicked", || rig.stats().panicked >= 2);
    assert!(!caller.is_finished());
    slow.open();
    assert!(caller.join());
}
