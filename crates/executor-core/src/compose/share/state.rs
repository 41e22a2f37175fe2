//! What a scheduler keeps under its lock.

use super::queues::{Key, Queues};
use crate::error::contain;
use crate::service::room::RoomWatch;
use crate::sync::MutexGuard;
use std::mem;
use std::ops::{Deref, DerefMut};

pub(super) struct State<K> {
    pub(super) queues: Queues<K>,
    /// Runners that have been made, and neither started nor dropped.
    pub(super) unstarted: usize,
    /// Offers in progress. Each begins with its runner, and ends after a refused one is dropped.
    pub(super) offers: usize,
    /// Runners that have started, and will look at the ready queues again.
    pub(super) active: usize,
    /// How many tasks have been refused because their queue was full.
    pub(super) overflows: u64,
    /// The executor underneath has said that it is shut down.
    pub(super) is_shut_down: bool,
    /// The number of the watch for room in that executor, and the watch once it has been made.
    pub(super) room_watch: Option<(u64, Option<RoomWatch>)>,
    pub(super) watches_made: u64,
}

impl<K: Key> State<K> {
    /// How many unstarted runners have been accepted. It can be too low, never too high.
    pub(super) fn accepted(&self) -> usize {
        self.unstarted.saturating_sub(self.offers)
    }

    /// Whether each ready queue has an accepted runner of its own.
    pub(super) fn has_enough_runners(&self) -> bool {
        self.queues.ready() <= self.accepted()
    }

    /// Whether a queue is ready, and only the active runners are known to come to it.
    pub(super) fn awaits_room(&self) -> bool {
        self.queues.ready() > 0 && self.active > 0 && self.accepted() == 0
    }
}

/// The lock's guard. It drops the keys of removed queues after unlocking, since that is user code.
pub(super) struct Locked<'a, K>(pub(super) Option<MutexGuard<'a, State<K>>>);

impl<K> Deref for Locked<'_, K> {
    type Target = State<K>;

    fn deref(&self) -> &State<K> {
        self.0.as_ref().expect("only the drop unlocks")
    }
}

impl<K> DerefMut for Locked<'_, K> {
    fn deref_mut(&mut self) -> &mut State<K> {
        self.0.as_mut().expect("only the drop unlocks")
    }
}

impl<K> Drop for Locked<'_, K> {
    fn drop(&mut self) {
        let removed = mem::take(&mut self.queues.removed);
        self.0 = None;
        drop_each(removed);
    }
}

/// Drops values one by one, so that two destructors that panic do not abort the process.
pub(super) fn drop_each<T>(values: impl IntoIterator<Item = T>) {
    values.into_iter().for_each(|value| contain(|| drop(value)));
}
