//! The thread pool, with each queue and each policy.

use std::time::Duration;

use executor_core::Shedding;
use executor_pool::queue::{
    ArrayBlockingQueue, LinkedBlockingDeque, LinkedBlockingQueue, PriorityBlockingQueue,
    SynchronousQueue, by_priority,
};
use executor_pool::{Builder, Executor, Growth, PoolHandle, RejectionPolicy, ThreadPoolExecutor};

use super::{Kind, Subject};
use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::{Event, dropping_as};

pub(super) fn builder(kind: Kind, is_lossy: bool, dice: &mut Dice) -> Builder {
    let (core, max) = sizes(dice);
    let builder = (ThreadPoolExecutor::builder().core_threads(core))
        .max_threads(max)
        .keep_alive(dice.keep_alive())
        .allow_core_timeout(dice.flip())
        .growth(dice.pick(&[Growth::QueueFirst, Growth::QueueFirst, Growth::ThreadsFirst]))
        .strict_order(dice.one_in(8))
        .remove_on_cancel(dice.flip())
        .rejection_policy(policy(is_lossy, dice));
    let capacity = dice.capacity();
    match kind {
        Kind::ArrayPool => builder.queue(ArrayBlockingQueue::new(capacity)),
        Kind::LinkedPool => builder.queue(LinkedBlockingQueue::bounded(capacity)),
        Kind::DequePool => builder.queue(LinkedBlockingDeque::bounded(capacity)),
        Kind::PriorityPool => builder.queue(PriorityBlockingQueue::bounded(capacity, by_priority)),
        _ => builder.queue(SynchronousQueue::new()),
    }
}

fn sizes(dice: &mut Dice) -> (usize, usize) {
    let max = dice.threads();
    let some = dice.roll(0..=max);
    (dice.pick(&[0, some, max]), max)
}

fn policy(is_lossy: bool, dice: &mut Dice) -> RejectionPolicy {
    match dice.roll(0..=if is_lossy { 10 } else { 4 }) {
        0 => RejectionPolicy::Abort,
        1 => RejectionPolicy::CallerRuns,
        2 => RejectionPolicy::Block,
        3 => RejectionPolicy::BlockFor(dice.moment()),
        4 => RejectionPolicy::custom(|task, pool| pool.try_execute_task(task)),
        5..=7 => RejectionPolicy::Discard,
        _ => RejectionPolicy::DiscardOldest,
    }
}

impl Subject for PoolHandle {
    fn tune(&self, dice: &mut Dice) {
        let is_lossy = Condition::Lossy.holds();
        let mut tuned = Ok(());
        match dice.roll(0..=8) {
            0 => tuned = self.set_keep_alive(dice.keep_alive()),
            1 => tuned = self.set_allow_core_timeout(dice.flip()),
            2 if self.queue_capacity() > 0 => tuned = self.set_queue_capacity(dice.capacity()),
            3 => self.set_rejection_policy(policy(is_lossy, dice)),
            4 => _ = self.prestart_core_thread(),
            5 => _ = self.purge(),
            6 if is_lossy => {
                let mut dice = dice.fork();
                // A scope's tasks are emptied within the call.
                dropping_as(Event::HandedBack, || {
                    drop(self.remove_if(|_| dice.one_in(3)))
                });
            }
            _ => {
                let (core, max) = sizes(dice);
                tuned = self.resize(core, max);
            }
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
            "{self}, core {}, max {}, capacity {}, keep-alive {:?}, core timeout {}, strict {}, {:?}, {:?}",
            self.core_threads(),
            self.max_threads(),
            self.queue_capacity(),
            self.keep_alive(),
            self.allows_core_timeout(),
            self.has_strict_order(),
            self.growth(),
            self.rejection_policy(),
        )
    }
}
