//! Waiting for items that come due: the leader and its followers. Not a stable interface.
//!
//! If every idle consumer set an alarm for the first deadline, all would wake for one item. So
//! one, the *leader*, sets the alarm, and the others sleep until they are summoned.
//!
//! The invariant, restored under the queue's lock after every change: if there is an item, then
//! the leader's alarm is no later than its deadline, or a summoned consumer is on its way, or
//! nobody is waiting.

use super::TakeError;
use super::locked::{Locked, Store};
use executor_core::runtime::{Moment, Wait};
use std::task::Waker;

/// A store whose items can be taken only from a certain time.
pub trait Timetable: Store {
    /// The earliest deadline.
    fn next_due(&self) -> Option<Moment>;

    /// Who is waiting. [`Store::after_change`] must call [`Takers::summon`].
    fn takers(&mut self) -> &mut Takers;
}

/// The consumers that are waiting. Their wakers are threads, which run no user code.
#[derive(Debug, Default)]
pub struct Takers {
    leader: Option<(Waker, Moment)>,
    followers: Vec<Waker>,
    /// Those that have been woken, and have not looked at the queue yet.
    summoned: usize,
}

impl Takers {
    /// Restores the invariant. Returns the wake-up, if one is needed, to do after unlocking.
    #[inline]
    pub fn summon(&mut self, next_due: Option<Moment>, is_closed: bool) -> impl FnOnce() + use<> {
        // The end of a closed queue is news that is due at once, and each hearer passes it on.
        let due = next_due.or(is_closed.then_some(Moment::ORIGIN));
        let chosen = match due {
            Some(due) if self.summoned == 0 && !self.has_alarm_by(due) => {
                (self.leader.take().map(|(leader, _)| leader)).or_else(|| self.followers.pop())
            }
            _ => None,
        };
        self.summoned += usize::from(chosen.is_some());
        || chosen.into_iter().for_each(Waker::wake)
    }

    #[inline]
    fn has_alarm_by(&self, due: Moment) -> bool {
        (self.leader.as_ref()).is_some_and(|&(_, alarm)| alarm <= due)
    }

    /// Adds a consumer, and returns the alarm that it must set.
    fn enlist(&mut self, taker: Waker, next_due: Option<Moment>) -> Moment {
        match next_due {
            Some(due) if !self.has_alarm_by(due) => {
                let deposed = self.leader.replace((taker, due));
                self.followers.extend(deposed.map(|(leader, _)| leader));
                due
            }
            _ => {
                self.followers.push(taker);
                Moment::NEVER
            }
        }
    }

    fn delist(&mut self, taker: &Waker) {
        let is_taker = |other: &Waker| other.data() == taker.data();
        if self
            .leader
            .take_if(|(leader, _)| is_taker(leader))
            .is_some()
        {
            return;
        }
        match self.followers.iter().rposition(is_taker) {
            Some(index) => drop(self.followers.remove(index)),
            None => self.summoned -= 1,
        }
    }
}

enum Turn<T> {
    Leave(Result<T, TakeError>),
    SleepUntil(Moment),
}

/// Waits for the first item to come due. `wait` must be on the store's clock.
pub fn take_when_due<S: Timetable>(
    queue: &Locked<S>,
    wait: &mut Wait<'_>,
) -> Result<S::Item, TakeError> {
    let taker = wait.waker();
    let mut slept = None;
    loop {
        // Whoever leaves summons the next leader, as the last thing that `edit` does.
        let turn = queue.edit(|state| {
            if slept.is_some() {
                state.store.takers().delist(&taker);
            }
            if let Some(item) = state.store.pop() {
                return Turn::Leave(Ok(item));
            }
            match (state.store.next_due(), slept) {
                (None, _) if state.is_closed() => Turn::Leave(Err(TakeError::Closed)),
                (_, Some(Err(over))) => Turn::Leave(Err(TakeError::from(over))),
                (due, _) => Turn::SleepUntil(state.store.takers().enlist(taker.clone(), due)),
            }
        });
        match turn {
            Turn::Leave(result) => return result,
            Turn::SleepUntil(alarm) => slept = Some(wait.park_until(alarm)),
        }
    }
}
