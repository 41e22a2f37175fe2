//! The scheduler.

use std::time::Duration;

use executor_core::Shedding;
use executor_scheduled::{Builder, ScheduledThreadPoolExecutor, SchedulerHandle};

use super::Subject;
use crate::dice::Dice;

pub(super) fn builder(dice: &mut Dice) -> Builder {
    (ScheduledThreadPoolExecutor::builder().threads(dice.threads()))
        .queue_capacity(dice.capacity())
        .remove_on_cancel(dice.flip())
        .run_delayed_after_shutdown(dice.flip())
        .run_periodic_after_shutdown(dice.flip())
        .strict_order(dice.one_in(8))
}

impl Subject for SchedulerHandle {
    fn tune(&self, dice: &mut Dice) {
        let mut tuned = Ok(());
        match dice.roll(0..=4) {
            0 => tuned = self.set_queue_capacity(dice.capacity()),
            1 => self.set_remove_on_cancel(dice.flip()),
            2 => _ = self.purge(),
            _ => tuned = self.set_threads(dice.threads()),
        }
        tuned.expect("the settings are valid");
    }

    fn limit(&self, queue_timeout: Duration, shedding: Option<Shedding>) {
        self.set_queue_timeout(queue_timeout);
        self.set_shedding(shedding);
    }

    fn quiesce(&self) {
        (self.await_quiescence(Duration::MAX)).expect("nothing interrupts this");
    }

    fn describe(&self) -> String {
        format!(
            "{self}, threads {}, capacity {}, removes on cancel {}, after a shutdown runs delayed {} and periodic {}",
            self.threads(),
            self.queue_capacity(),
            self.removes_on_cancel(),
            self.runs_delayed_after_shutdown(),
            self.runs_periodic_after_shutdown(),
        )
    }

    fn as_scheduler(&self) -> Option<&SchedulerHandle> {
        Some(self)
    }
}
