//! The waiting tasks, in a lane for each key. All of this is used under one lock.
//!
//! A lane exists while it has a task that is waiting or running. It is then either in the `ready`
//! line, once, or one runner has its turn: that is why its tasks never overlap. What a method
//! returns holds keys or tasks, whose destructors are user code, so drop it after the lock.

use crate::Task;
use crate::future::RawTask;
use crate::runtime::contain;
use crate::sync::Arc;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// The tables give memory back when they are mostly empty, but not below this many places.
const SMALL: usize = 64;

pub(super) struct Lanes<K> {
    by_key: HashMap<Arc<K>, Lane<K>>,
    /// The lanes that are waiting for a turn, longest first.
    ready: VecDeque<Arc<K>>,
    admitted: u64,
    pub(super) runners: Runners,
    /// The executor underneath has said that it is shut down.
    pub(super) is_closed: bool,
}

pub(super) struct Lane<K> {
    /// The copy that the tables hold, so that theirs is never the last.
    key: Arc<K>,
    tasks: VecDeque<(TaskId, Task)>,
    /// Whether a runner has been accepted for the lane. Until then its tasks may yet be refused.
    is_confirmed: bool,
}

impl<K> Lane<K> {
    /// Drops the tasks one by one, so that two destructors that panic do not abort the process.
    pub(super) fn cancel(self) {
        (self.tasks.into_iter()).for_each(|task| contain(|| drop(task)));
        contain(|| drop(self.key));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct TaskId(u64);

/// The counts by which [`dispatch`](super::dispatch) knows that the ready lanes will be served.
#[derive(Default)]
pub(super) struct Runners {
    /// Made, and neither started nor dropped.
    pub(super) unstarted: usize,
    /// Offers in progress. Each begins with its runner, and ends after a refused one is dropped.
    pub(super) offers: usize,
    /// Started, and bound to look at the ready line again.
    pub(super) active: usize,
}

impl Runners {
    /// How many unstarted runners have been accepted. It can be too low, never too high.
    pub(super) fn queued(&self) -> usize {
        self.unstarted.saturating_sub(self.offers)
    }
}

impl<K: Hash + Eq> Lanes<K> {
    pub(super) fn new() -> Self {
        Self {
            by_key: HashMap::new(),
            ready: VecDeque::new(),
            admitted: 0,
            runners: Runners::default(),
            is_closed: false,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.by_key.len()
    }

    pub(super) fn ready(&self) -> usize {
        self.ready.len()
    }

    pub(super) fn queued(&self, key: &K) -> usize {
        self.by_key.get(key).map_or(0, |lane| lane.tasks.len())
    }

    pub(super) fn holds(&self, key: &K, wanted: &RawTask) -> bool {
        let mut tasks = self
            .by_key
            .get(key)
            .into_iter()
            .flat_map(|lane| &lane.tasks);
        tasks.any(|(_, task)| task.has_raw(wanted))
    }

    /// Appends the task, unless its lane is full. With `Ok(Some)` the lane is not confirmed, and
    /// the caller must [`confirm`](Self::confirm) or [`withdraw`](Self::withdraw) the task.
    pub(super) fn push(
        &mut self,
        key: &Arc<K>,
        task: Task,
        capacity: usize,
    ) -> Result<Option<TaskId>, Task> {
        let lane = self.by_key.entry(Arc::clone(key)).or_insert_with(|| {
            self.ready.push_back(Arc::clone(key));
            Lane {
                key: Arc::clone(key),
                tasks: VecDeque::new(),
                is_confirmed: false,
            }
        });
        if lane.tasks.len() >= capacity {
            return Err(task);
        }
        self.admitted += 1;
        let id = TaskId(self.admitted);
        lane.tasks.push_back((id, task));
        Ok((!lane.is_confirmed).then_some(id))
    }

    /// The unconfirmed lane that holds the task, and its place there.
    fn find(&mut self, key: &K, id: TaskId) -> Option<(&mut Lane<K>, usize)> {
        let lane = self.by_key.get_mut(key).filter(|lane| !lane.is_confirmed)?;
        let place = lane.tasks.iter().position(|(other, _)| *other == id)?;
        Some((lane, place))
    }

    pub(super) fn confirm(&mut self, key: &K, id: TaskId) {
        if let Some((lane, _)) = self.find(key, id) {
            lane.is_confirmed = true;
        }
    }

    /// Takes a task back, unless another runner has reached or confirmed its lane meanwhile.
    pub(super) fn withdraw(&mut self, key: &K, id: TaskId) -> Option<(Task, Option<Lane<K>>)> {
        let (lane, place) = self.find(key, id)?;
        let (_, task) = lane.tasks.remove(place)?;
        let emptied = lane.tasks.is_empty().then(|| self.remove(key)).flatten();
        if let Some(lane) = &emptied {
            let place = self
                .ready
                .iter()
                .rposition(|key| Arc::ptr_eq(key, &lane.key));
            self.ready
                .remove(place.expect("an unconfirmed lane is ready"));
        }
        Some((task, emptied))
    }

    /// Gives the caller the turn of the lane that has waited longest.
    pub(super) fn begin_turn(&mut self) -> Option<(Arc<K>, Task)> {
        let key = self.ready.pop_front()?;
        let lane = self.by_key.get_mut(&key).expect("a ready lane exists");
        lane.is_confirmed = true;
        let (_, task) = lane.tasks.pop_front().expect("a ready lane has a task");
        Some((key, task))
    }

    /// Sends the lane to the back of the line, or removes it if it is empty.
    pub(super) fn end_turn(&mut self, key: &Arc<K>) -> Option<Lane<K>> {
        if self.queued(key) == 0 {
            return self.remove(key);
        }
        self.ready.push_back(Arc::clone(key));
        None
    }

    /// Removes every lane that is waiting for a turn.
    pub(super) fn abandon_ready(&mut self) -> Vec<Lane<K>> {
        let ready = std::mem::take(&mut self.ready);
        ready.iter().filter_map(|key| self.remove(key)).collect()
    }

    fn remove(&mut self, key: &K) -> Option<Lane<K>> {
        let lane = self.by_key.remove(key);
        let ample = (2 * self.by_key.len()).max(SMALL);
        if self.by_key.capacity() > 4 * ample {
            self.by_key.shrink_to(ample);
            self.ready.shrink_to(ample);
        }
        lane
    }
}
