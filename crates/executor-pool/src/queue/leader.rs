//! Waiting for items that come due: the leader and its followers. Not a stable interface.
//!
//! If every idle consumer set an alarm for the first deadline, all would wake for one item. So
//! one, the *leader*, sets the alarm, and the others sleep until they are signalled.
//!
//! The invariant, restored under the queue's lock after every change: if there is an item, then
//! the leader's alarm is no later than its deadline, or a signalled consumer is on its way, or
//! nobody is waiting.
//!
//! Core's waiter list does not fit here: it cannot single out the one waiter that has an alarm, and
//! its waiters search before they sleep, which is wasted when the next deadline is known.

use super::TakeError;
use super::locked::{AfterUnlock, Locked, Store};
use executor_core::runtime::{Moment, Wait};
use std::task::Waker;

/// A store whose items can be taken only from a certain time.
pub trait DelayStore: Store {
    /// The earliest deadline.
    fn next_due(&self) -> Option<Moment>;

    /// Who is waiting. [`Store::after_change`] must call [`Consumers::signal`].
    fn consumers(&mut self) -> &mut Consumers;
}

/// The consumers that are waiting. Their wakers are threads, which run no user code.
#[derive(Debug, Default)]
pub struct Consumers {
    leader: Option<(Waker, Moment)>,
    followers: Vec<Waker>,
    /// Those that have been woken, and have not looked at the queue yet.
    signalled: usize,
}

impl Consumers {
    /// Restores the invariant. Returns the wake-up, if one is needed, to do after unlocking.
    #[inline]
    pub fn signal(&mut self, next_due: Option<Moment>, is_closed: bool) -> AfterUnlock {
        // A closed, empty queue wakes one consumer at once, and each wakes the next as it leaves.
        let due = next_due.or(is_closed.then_some(Moment::ORIGIN));
        let chosen = match due {
            Some(due) if self.signalled == 0 && !self.has_alarm_by(due) => {
                (self.leader.take().map(|(leader, _)| leader)).or_else(|| self.followers.pop())
            }
            _ => None,
        };
        self.signalled += usize::from(chosen.is_some());
        AfterUnlock {
            consumer: chosen,
            panics: Vec::new(),
        }
    }

    #[inline]
    fn has_alarm_by(&self, due: Moment) -> bool {
        (self.leader.as_ref()).is_some_and(|&(_, alarm)| alarm <= due)
    }

    /// Adds a consumer, and returns the alarm that it must set.
    fn add(&mut self, consumer: Waker, next_due: Option<Moment>) -> Moment {
        match next_due {
            Some(due) if !self.has_alarm_by(due) => {
                let former = self.leader.replace((consumer, due));
                self.followers.extend(former.map(|(leader, _)| leader));
                due
            }
            _ => {
                self.followers.push(consumer);
                Moment::NEVER
            }
        }
    }

    fn remove(&mut self, consumer: &Waker) {
        let is_consumer = |other: &Waker| other.data() == consumer.data();
        if self
            .leader
            .take_if(|(leader, _)| is_consumer(leader))
            .is_some()
        {
            return;
        }
        match self.followers.iter().rposition(is_consumer) {
            Some(index) => drop(self.followers.remove(index)),
            None => self.signalled -= 1,
        }
    }
}

enum Next<T> {
    Leave(Result<T, TakeError>),
    SleepUntil(Moment),
}

/// Waits for the first item to come due. `wait` must be on the store's clock.
pub fn take_when_due<S: DelayStore>(
    queue: &Locked<S>,
    wait: &mut Wait<'_>,
) -> Result<S::Item, TakeError> {
    let consumer = wait.waker();
    let mut slept = None;
    loop {
        // Whoever leaves signals the next leader, as the last thing that `edit` does.
        let turn = queue.edit(|state| {
            if slept.is_some() {
                state.store.consumers().remove(&consumer);
            }
            if let Some(item) = state.store.pop() {
                return Next::Leave(Ok(item));
            }
            match (state.store.next_due(), slept) {
                (None, _) if state.is_closed() => Next::Leave(Err(TakeError::Closed)),
                (_, Some(Err(over))) => Next::Leave(Err(TakeError::from(over))),
                (due, _) => Next::SleepUntil(state.store.consumers().add(consumer.clone(), due)),
            }
        });
        match turn {
            Next::Leave(result) => return result,
            Next::SleepUntil(alarm) => slept = Some(wait.park_until(alarm)),
        }
    }
}
