//! What every `ExecutorService` promises, checked on all the [`subjects`].
//!
//! Most clauses are in `executor_core::kit::contract`. Those here need more than core has.

mod faults;
mod rig;
mod stages;
mod subjects;

use executor_testkit::watchdog;
use rig::Rig;

/// Checks `clause` on a new executor of each kind. The last line of a failure's output names it.
fn for_all(clause: fn(Rig)) {
    for_those(|_| true, clause);
}

/// The same for the kinds to which the clause `applies`.
fn for_those(applies: fn(&Rig) -> bool, clause: fn(Rig)) {
    let mut checked = 0;
    for (name, make) in subjects::SUBJECTS {
        for (view, as_owner) in [("owner", true), ("handle", false)] {
            let rig = make(as_owner);
            if applies(&rig) {
                println!("subject: the {view} of {name}");
                watchdog(move || clause(rig));
                checked += 1;
            }
        }
    }
    assert!(checked > 0, "the clause applies to no executor");
}
