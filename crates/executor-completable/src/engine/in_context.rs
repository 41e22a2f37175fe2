//! Running a stage in the context of whoever added it, and not of whoever completed its input.

use super::graph::{Effects, Next, Promise, Step, Trampoline};
use super::outcome::Outcome;
use executor_core::runtime::Captured;

/// Gives `step` the caller's context, if there is any. A step on an executor submits its task from
/// there, so the executor takes what it propagates as it does from any submitter.
#[inline]
pub(super) fn in_current_context(step: Box<dyn Step>) -> Box<dyn Step> {
    match Captured::for_callback() {
        None => step,
        Some(context) => Box::new(InContext { step, context }),
    }
}

struct InContext {
    step: Box<dyn Step>,
    context: Captured,
}

impl Step for InContext {
    fn run(
        self: Box<Self>,
        carried: &mut Option<Outcome>,
        promise: &Promise,
        jobs: &mut Trampoline,
    ) -> Next {
        let Self { step, context } = *self;
        Captured::enter(Some(&context), || step.run(carried, promise, jobs))
    }

    fn effects(&self) -> Effects {
        self.step.effects()
    }
}
