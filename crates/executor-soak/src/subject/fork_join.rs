//! The fork-join pool.

use std::time::Duration;

use executor_forkjoin::{Builder, ForkJoinHandle, ForkJoinPool};

use super::{Subject, when_full};
use crate::dice::Dice;

pub(super) fn builder(dice: &mut Dice) -> Builder {
    (ForkJoinPool::builder().parallelism(dice.threads()))
        .async_mode(dice.flip())
        .queue_capacity(dice.capacity())
        .when_full(when_full(dice))
        .max_spare_threads(dice.pick(&[0, 1, 8]))
        .keep_alive(dice.keep_alive())
}

impl Subject for ForkJoinHandle {
    fn tune(&self, dice: &mut Dice) {
        (self.set_parallelism(dice.threads())).expect("the settings are valid");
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
