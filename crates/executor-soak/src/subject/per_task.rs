//! The thread-per-task executor.

use std::time::Duration;

use executor_core::Shedding;
use executor_pool::{ThreadPerTaskBuilder, ThreadPerTaskExecutor, ThreadPerTaskHandle};

use super::{Subject, when_full};
use crate::dice::Dice;
use crate::round::poll_until;

pub(super) fn builder(dice: &mut Dice) -> ThreadPerTaskBuilder {
    (ThreadPerTaskExecutor::builder().max_threads(dice.threads())).when_full(when_full(dice))
}

impl Subject for ThreadPerTaskHandle {
    /// It has nothing to tune, so this only watches its bound.
    fn tune(&self, _: &mut Dice) {
        assert!(self.thread_count() <= self.max_threads());
    }

    fn limit(&self, queue_timeout: Duration, shedding: Option<Shedding>) {
        self.set_queue_timeout(queue_timeout);
        self.set_shedding(shedding);
    }

    fn quiesce(&self) {
        poll_until(|| self.thread_count() == 0);
    }

    fn describe(&self) -> String {
        format!("{self:?}, max {}", self.max_threads())
    }
}
