//! The tests that every [`ExecutorService`] must pass, for your own executor.
//!
//! Call [`check`] from a test. It needs the feature `contract`, which belongs in
//! `[dev-dependencies]`. The crate's example `fixed_pool` shows how.

mod batches;
mod endings;
mod interrupts;
mod lifecycle;
mod nesting;
mod panics;
mod rig;
mod room;
mod support;

pub use rig::{BOUND, Shape};

use crate::{ExecutorService, Hooks};
use rig::{Clause, Rig};
use std::sync::Arc;
use support::{Background, Recorder};

/// Checks each clause of the contract on a new executor, as its owner and through a handle.
///
/// `make` builds an executor of that `shape` with the hooks that it is given. It returns the owner,
/// whose drop closes the executor, and a handle, which does not keep it open.
///
/// # Panics
///
/// At the first clause that fails, or that hangs for 30 seconds. The last line printed names it.
pub fn check<O, H>(shape: Shape, make: impl Fn(Arc<dyn Hooks>) -> (O, H))
where
    O: ExecutorService + 'static,
    H: ExecutorService + 'static,
{
    for clause in all_clauses() {
        if !(clause.applies)(shape) {
            continue;
        }
        for (view, as_owner) in [("owner", true), ("handle", false)] {
            println!("checking, on the {view}: {}", clause.name);
            let hooks = Arc::<Recorder>::default();
            let (owner, handle) = make(hooks.clone());
            let rig = Rig::new(Arc::new(owner), Arc::new(handle), as_owner, hooks, shape);
            Background::start(|| (clause.check)(rig)).join();
        }
    }
}

/// The clauses that block only in this library's waits, each with how many workers it may count on.
/// With none, a task stays queued until the clause waits.
#[rustfmt::skip]
const WITHOUT_THREADS: &[(&str, usize)] = &[
    ("every_accepted_task_runs_once_and_is_counted", 0),
    ("a_task_that_is_refused_after_a_shutdown_comes_back_whole", 0),
    ("shutdown_now_hands_back_the_backlog_and_dropping_it_cancels_the_handles", 0),
    ("a_cancelled_task_is_freed_at_once_and_never_runs", 0),
    ("the_destructor_of_a_cancelled_or_drained_task_may_submit", 0),
    ("an_executor_without_tasks_starts_no_thread", 0),
    ("a_task_may_close_await_and_drop_its_own_executor", 0),
    ("a_task_may_join_its_child_unless_the_order_is_strict", 0),
    ("a_dropped_wait_gives_back_its_waker", 0),
    ("a_panic_goes_to_the_handle_or_else_to_the_hook", 0),
    ("panics_in_the_destructors_of_results_and_payloads_are_contained", 0),
    ("a_waker_that_panics_costs_nobody_else_a_wake_up", 0),
    ("a_hook_that_panics_costs_no_task_and_no_worker", 1),
    ("batches_fit_any_bound", 0),
    ("a_scoped_task_that_escapes_in_a_refusal_is_empty", 0),
    ("a_scoped_task_that_escapes_through_shutdown_now_is_empty", 0),
    ("a_long_chain_of_joins_does_not_overflow", 1),
];

/// Checks the clauses that need no second thread, on an executor that runs its tasks only while
/// the caller waits. Everything happens on the calling thread.
///
/// `make` builds an executor with the hooks that it is given. Some clauses leave panics to them.
///
/// # Panics
///
/// At the first clause that fails. The last line printed names it.
pub fn check_without_threads<E: ExecutorService + 'static>(make: impl Fn(Arc<dyn Hooks>) -> E) {
    for &(name, workers) in WITHOUT_THREADS {
        println!("checking: {name}");
        let clause = all_clauses().find(|clause| clause.name == name);
        let hooks = Arc::<Recorder>::default();
        let executor = Arc::new(make(hooks.clone()));
        let shape = Shape::with_queue(workers).unbounded();
        let rig = Rig::new(executor.clone(), executor, false, hooks, shape);
        (clause.expect("the list names clauses").check)(rig);
    }
}

fn all_clauses() -> impl Iterator<Item = &'static Clause> {
    let groups = [
        endings::CLAUSES,
        lifecycle::CLAUSES,
        interrupts::CLAUSES,
        panics::CLAUSES,
        batches::CLAUSES,
        room::CLAUSES,
        nesting::CLAUSES,
    ];
    groups.into_iter().flatten()
}
