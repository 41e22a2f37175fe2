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
use rig::Rig;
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
    let groups = [
        endings::CLAUSES,
        lifecycle::CLAUSES,
        interrupts::CLAUSES,
        panics::CLAUSES,
        batches::CLAUSES,
        room::CLAUSES,
        nesting::CLAUSES,
    ];
    for clause in groups.into_iter().flatten() {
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
