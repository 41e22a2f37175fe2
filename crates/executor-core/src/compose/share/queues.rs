//! The waiting tasks, in a queue for each key, and the choice of the next. It is all under one lock.
//!
//! A queue is *ready* while it has a waiting task and fewer running than its limit. Ready queues are
//! served by start-time fair queuing (Goyal, Vin and Cheng): each start moves a queue's tag on by
//! the time that its tasks take, divided by its weight, and the lowest tag goes next. A queue that
//! has had less than its part is next when it returns from idle, for a few tasks in a row. No tag
//! falls further behind than that, so it saves up no more however long it is idle. One that has had
//! more than its part keeps its tag, so going idle gains it nothing.

use super::settings::Settings;
use crate::service::observer::Observer;
use crate::service::stats::Stats;
use crate::sync::Arc;
use crate::task::{QueueWatch, RawTask, RunOutcome, Task};
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::mem;
use std::time::Duration;

/// The table of queues gives memory back when it is mostly empty, but keeps this many places.
const SMALL: usize = 64;

/// The least that a task is taken to cost. Below it, measuring would add only noise.
const MIN_COST: Duration = Duration::from_micros(20);

/// By how many of its own tasks a queue may fall behind. Light traffic comes in clusters, and with
/// none a flood would get every other start within one.
const MAX_LAG: u128 = 2;

/// What a key must be.
pub(super) trait Key: Hash + Eq + Send + Sync + 'static {}
impl<K: Hash + Eq + Send + Sync + 'static> Key for K {}

/// Numbers tasks, and places among the ready queues, in the order in which they came.
pub(super) type Id = u64;

pub(super) struct Queues<K> {
    by_key: HashMap<Arc<K>, Queue<K>>,
    /// By tag, and then by how long they have been ready.
    ready: BTreeMap<(u128, Id), Arc<K>>,
    /// Where each waiting task with a handle is, by its address: for a join or a cancel.
    by_address: BTreeMap<usize, (Arc<K>, Id)>,
    /// Virtual time: the tag of the last start, or a little later. It never goes back.
    now: u128,
    last_id: Id,
    pub(super) defaults: Settings,
    /// If not, tags stand still, and the queues take turns of one task each.
    is_weighted: bool,
    /// Queues that have been removed. The destructors of their keys must run after the lock.
    pub(super) removed: Vec<Queue<K>>,
}

/// It exists while it has a task that is waiting or running, or a user.
pub(super) struct Queue<K> {
    /// The copy that the tables hold, so that theirs is never the last.
    pub(super) key: Arc<K>,
    pub(super) settings: Settings,
    /// How many `Share`s lead here.
    pub(super) handles: usize,
    /// Whether it stays when it is unused.
    pub(super) is_kept: bool,
    /// Whether a runner is sure to come. Until then, a ready queue's tasks may yet be refused.
    pub(super) is_confirmed: bool,
    /// `active` is the number of running tasks. `queued` is filled in by [`Self::stats`].
    pub(super) counts: Stats,
    /// Times its tasks, for a monitor.
    pub(super) observer: Option<Arc<dyn Observer>>,
    /// Made for its first task that can be too late.
    pub(super) watch: Option<Arc<QueueWatch>>,
    tasks: BTreeMap<Id, Task>,
    /// Its key in `ready`.
    place: Option<(u128, Id)>,
    tag: u128,
    /// A moving average of how long its tasks run.
    cost: Duration,
}

/// A task that has left its queue. Whoever has it must run it, and then call [`Queues::finish`].
pub(super) struct Started<K> {
    pub(super) key: Arc<K>,
    pub(super) task: Task,
    /// If not, it runs within the limit that is used up by the task that is joining it.
    pub(super) is_counted: bool,
    pub(super) observer: Option<Arc<dyn Observer>>,
}

impl<K> Queue<K> {
    pub(super) fn is_full(&self) -> bool {
        self.tasks.len() >= self.settings.queue_capacity
    }

    pub(super) fn is_at_limit(&self) -> bool {
        self.counts.active >= self.settings.max_running
    }

    /// How far a start moves its tag. It is scaled, so that no weight rounds it to nothing.
    fn step(&self) -> u128 {
        (self.cost.max(MIN_COST).as_nanos() << u32::BITS) / u128::from(self.settings.weight)
    }

    pub(super) fn oldest(&self) -> Option<&Task> {
        self.tasks.values().next()
    }

    pub(super) fn stats(&self) -> Stats {
        let mut stats = self.counts.clone();
        stats.queued = self.tasks.len();
        (stats.expired, stats.shed) = self.watch.as_ref().map_or((0, 0), |it| it.counts());
        stats
    }
}

impl<K: Key> Queues<K> {
    pub(super) fn new(defaults: Settings, is_weighted: bool) -> Self {
        Self {
            by_key: HashMap::new(),
            ready: BTreeMap::new(),
            by_address: BTreeMap::new(),
            now: 0,
            last_id: 0,
            defaults,
            is_weighted,
            removed: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.by_key.len()
    }

    pub(super) fn ready(&self) -> usize {
        self.ready.len()
    }

    pub(super) fn get(&self, key: &K) -> Option<&Queue<K>> {
        self.by_key.get(key)
    }

    pub(super) fn get_mut(&mut self, key: &K) -> Option<&mut Queue<K>> {
        self.by_key.get_mut(key)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Queue<K>> {
        self.by_key.values_mut()
    }

    /// Changes the queue for `key`, which is created if need be. Then it makes that ready or not,
    /// and removes it if it is unused.
    pub(super) fn update<R>(&mut self, key: &Arc<K>, change: impl FnOnce(&mut Queue<K>) -> R) -> R {
        let queue = self.by_key.entry(Arc::clone(key)).or_insert_with(|| Queue {
            key: Arc::clone(key),
            settings: self.defaults,
            handles: 0,
            is_kept: false,
            is_confirmed: false,
            counts: Stats::default(),
            observer: None,
            watch: None,
            tasks: BTreeMap::new(),
            place: None,
            tag: 0,
            cost: Duration::ZERO,
        });
        let result = change(queue);
        if queue.tasks.is_empty() || queue.is_at_limit() {
            queue.place.take().map(|place| self.ready.remove(&place));
        } else if queue.place.is_none() {
            self.last_id += 1;
            let place = *queue.place.insert((queue.tag.max(self.now), self.last_id));
            self.ready.insert(place, Arc::clone(&queue.key));
        }
        let is_idle = queue.tasks.is_empty() && queue.counts.active == 0;
        // With nobody waiting, it owes nobody for what it has used.
        if is_idle && self.ready.is_empty() {
            self.now = self.now.max(queue.tag);
        }
        if is_idle && queue.handles == 0 && !queue.is_kept {
            // Its tag goes with it. Time must still pass, or a flood of new keys would always be next.
            if queue.tag > 0 {
                self.now += queue.step() / self.ready.len().max(1) as u128;
            }
            self.removed.extend(self.by_key.remove(key));
            let ample = (2 * self.by_key.len()).max(SMALL);
            if self.by_key.capacity() > 4 * ample {
                self.by_key.shrink_to(ample);
            }
        }
        result
    }

    /// Appends the task, unless its queue is full. With `Ok(Some)` the queue is not confirmed, and
    /// the caller must [`confirm`](Self::confirm) or [`withdraw`](Self::withdraw) the task.
    pub(super) fn push(&mut self, key: &Arc<K>, mut task: Task) -> Result<Option<Id>, Task> {
        self.last_id += 1;
        let (id, address) = (self.last_id, task.raw().map(RawTask::address));
        let (key, is_confirmed) = self.update(key, |queue| {
            if queue.is_full() {
                return Err(task);
            }
            // At its limit it has a running task, whose runner will come back to it.
            if queue.place.is_none() {
                queue.is_confirmed = queue.is_at_limit();
            }
            if let Some(observer) = &queue.observer {
                task.stamp(observer.now());
            }
            queue.tasks.insert(id, task);
            queue.counts.submitted += u64::from(queue.is_confirmed);
            Ok((Arc::clone(&queue.key), queue.is_confirmed))
        })?;
        self.by_address
            .extend(address.map(|address| (address, (key, id))));
        Ok((!is_confirmed).then_some(id))
    }

    /// Accepts the task for good.
    pub(super) fn confirm(&mut self, key: &Arc<K>, id: Id) {
        self.update(key, |queue| {
            queue.is_confirmed |= queue.tasks.contains_key(&id);
            queue.counts.submitted += 1;
        });
    }

    /// Takes the task back; or accepts it, if another runner has reached or confirmed its queue.
    pub(super) fn withdraw(&mut self, key: &Arc<K>, id: Id) -> Option<Task> {
        let is_unconfirmed = self.get(key).is_some_and(|queue| !queue.is_confirmed);
        let task = is_unconfirmed.then(|| self.remove(key, id)).flatten();
        if task.is_none() {
            self.confirm(key, id);
        }
        task
    }

    /// The queue in which `task` is waiting, and its id there.
    pub(super) fn find(&self, task: &RawTask) -> Option<(Arc<K>, Id)> {
        self.by_address.get(&task.address()).cloned()
    }

    pub(super) fn remove(&mut self, key: &Arc<K>, id: Id) -> Option<Task> {
        let task = self.update(key, |queue| queue.tasks.remove(&id))?;
        self.forget_address(&task);
        Some(task)
    }

    /// Starts a task of the ready queue with the lowest tag: the oldest, unless its watch says otherwise.
    pub(super) fn start_next(&mut self) -> Option<Started<K>> {
        let (&(tag, _), key) = self.ready.first_key_value()?;
        let key = Arc::clone(key);
        self.now = self.now.max(tag);
        let queue = self.get(&key)?;
        let newest = (queue.watch.as_ref()).and_then(|watch| watch.with_newest(RawTask::address));
        let id = (newest.and_then(|address| self.by_address.get(&address)))
            .map(|(_, id)| id)
            .filter(|id| queue.tasks.contains_key(id))
            .or_else(|| queue.tasks.keys().next())
            .copied()?;
        self.start(key, id, true)
    }

    /// Starts that task, and sends its queue behind the ready ones with the same tag.
    pub(super) fn start(&mut self, key: Arc<K>, id: Id, is_counted: bool) -> Option<Started<K>> {
        let queue = self.by_key.get_mut(&key)?;
        let task = queue.tasks.remove(&id)?;
        queue.place.take().map(|place| self.ready.remove(&place));
        queue.is_confirmed = true;
        queue.counts.active += usize::from(is_counted);
        if self.is_weighted && is_counted {
            let step = queue.step();
            queue.tag = queue.tag.max(self.now.saturating_sub(MAX_LAG * step)) + step;
        }
        let observer = self.update(&key, |queue| queue.observer.clone());
        self.forget_address(&task);
        Some(Started {
            key,
            task,
            is_counted,
            observer,
        })
    }

    /// Counts a task that has ended. `took` is `Some` if it [was counted](Started::is_counted).
    pub(super) fn finish(&mut self, key: &Arc<K>, outcome: RunOutcome, took: Option<Duration>) {
        self.update(key, |queue| {
            queue.counts.completed += u64::from(outcome.has_run());
            queue.counts.panicked += u64::from(outcome == RunOutcome::Panicked);
            if let Some(took) = took {
                queue.counts.active -= 1;
                queue.cost = match queue.cost {
                    Duration::ZERO => took,
                    cost => cost - cost / 4 + took / 4,
                };
            }
        });
    }

    /// Takes out the tasks of every ready queue.
    pub(super) fn drain_ready(&mut self) -> Vec<Task> {
        let mut tasks = Vec::new();
        while let Some((_, key)) = self.ready.pop_first() {
            tasks.extend(
                self.update(&key, |queue| mem::take(&mut queue.tasks))
                    .into_values(),
            );
        }
        tasks.iter().for_each(|task| self.forget_address(task));
        tasks
    }

    fn forget_address(&mut self, task: &Task) {
        task.raw().map(|raw| self.by_address.remove(&raw.address()));
    }
}
