//! The fork-join pool.

use std::time::Duration;

use executor_core::Shedding;
use executor_forkjoin::{Builder, ForkJoinHandle, ForkJoinPool};

use super::{Kind, Subject, when_full};
use crate::conditions::Condition;
use crate::dice::Dice;

pub(super) fn builder(kind: Kind, dice: &mut Dice) -> Builder {
    (ForkJoinPool::builder().parallelism(dice.threads()))
        .fixed_threads(kind == Kind::FixedForkJoin)
        .async_mode(dice.flip())
        .queue_capacity(dice.capacity())
        .when_full(when_full(dice))
        .max_spare_threads(dice.pick(&[0, 1, 8]))
        .keep_alive(dice.keep_alive())
}

impl Subject for ForkJoinHandle {
    fn tune(&self, dice: &mut Dice) {
        let tuned = match Condition::HasFixedThreads.holds() || dice.one_in(4) {
            true => self.set_queue_capacity(dice.capacity()),
            false => self.set_parallelism(dice.threads()),
        };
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
            "{self}, parallelism {}, capacity {}, running {}, virtual threads {}",
            self.parallelism(),
            self.queue_capacity(),
            self.running_count(),
            self.virtual_thread_count(),
        )
    }

    fn as_fork_join(&self) -> Option<&ForkJoinHandle> {
        Some(self)
    }
}
