//! An executor's last step, and waiting for it.

use crate::runtime::{Control, ExecutorContext, Latch, Threads};
use crate::sync::Arc;
use crate::{RunState, Terminated, WaitError};
use std::time::Duration;

/// Tells those who wait that an executor has terminated.
#[derive(Debug, Default)]
pub struct Termination(Arc<Latch>);

impl Termination {
    /// From `Tidying` to `Terminated`, for the one caller that [`Control::begin_tidying`] chose.
    ///
    /// `log` is called after the hook, before anybody can see the new state.
    pub fn finish(&self, control: &Control, context: &Arc<ExecutorContext>, log: impl FnOnce()) {
        context.enter(|| context.call_hooks(|hooks| hooks.on_terminated()));
        log();
        control.advance(RunState::Terminated);
        self.0.set();
    }

    /// The executor's `await_termination`.
    pub fn wait(
        &self,
        control: &Control,
        threads: &Threads,
        timeout: Duration,
    ) -> Result<(), WaitError> {
        // The latch follows the state by a moment, and must not seem to contradict it.
        if control.load().state() == RunState::Terminated {
            self.0.set();
        }
        threads.await_end(&self.0, timeout)
    }

    /// The executor's `terminated`.
    pub fn future(&self) -> Terminated {
        Terminated::new(Arc::clone(&self.0).wait_async())
    }
}
