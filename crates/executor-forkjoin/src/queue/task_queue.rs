//! A queue from whose middle a task can be removed.

use super::entry::{Entry, Source};
use executor_core::runtime::RawTask;
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{AtomicUsize, Mutex};
use std::collections::BTreeMap;

/// A lock-free queue, and an indexed front that is usually empty.
///
/// A lock-free queue gives up only its ends, but a joiner or a canceller wants one task, wherever it
/// is. So it moves the older tasks to the front, where they keep their order and anybody can still
/// take them. Each task is moved once at most, so no queue is ever scanned twice.
///
/// A task that is being moved is in neither part. Whoever removes must signal the pool afterwards.
pub(crate) struct TaskQueue<S> {
    pub(super) back: S,
    front: Mutex<Indexed>,
    /// Mirrors the front's length, so that an empty one is never locked.
    front_len: AtomicUsize,
}

/// Entries in order, which can also be found by the address of their task cell.
#[derive(Default)]
struct Indexed {
    entries: BTreeMap<u64, Entry>,
    by_address: BTreeMap<usize, u64>,
}

impl Indexed {
    fn push(&mut self, entry: Entry) {
        let key = self.entries.last_key_value().map_or(0, |(key, _)| key + 1);
        if let Some(task) = entry.task.raw() {
            self.by_address.insert(task.address(), key);
        }
        self.entries.insert(key, entry);
    }

    fn remove(&mut self, key: u64) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        if let Some(task) = entry.task.raw() {
            self.by_address.remove(&task.address());
        }
        Some(entry)
    }
}

impl<S: Source<Entry>> TaskQueue<S> {
    pub(super) fn new(back: S) -> Self {
        Self {
            back,
            front: Mutex::default(),
            front_len: AtomicUsize::new(0),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.back.is_empty() && self.front_len() == 0
    }

    pub(crate) fn len(&self) -> usize {
        self.back.len() + self.front_len()
    }

    #[inline]
    pub(super) fn front_len(&self) -> usize {
        self.front_len.load(Relaxed)
    }

    #[inline]
    pub(crate) fn take_oldest(&self) -> Option<Entry> {
        if let Some(entry) = self.take_from_front(|entries| entries.keys().next()) {
            return Some(entry);
        }
        self.back.take_oldest()
    }

    #[inline]
    pub(super) fn take_from_front(
        &self,
        choose: fn(&BTreeMap<u64, Entry>) -> Option<&u64>,
    ) -> Option<Entry> {
        match self.front_len() {
            0 => None,
            _ => self.edit_front(|front| front.remove(*choose(&front.entries)?)),
        }
    }

    /// Takes the task out, if it is here. Gives up if its state changes: it has been started.
    pub(crate) fn remove(&self, wanted: &RawTask) -> Option<Entry> {
        self.remove_then(wanted, |_| ())
    }

    /// The same, and shows `removed` the entry before another remover can find it gone.
    pub(crate) fn remove_then(
        &self,
        wanted: &RawTask,
        removed: impl FnOnce(&Entry),
    ) -> Option<Entry> {
        let state = wanted.state();
        let find = |front: &mut Indexed| {
            if let Some(&key) = front.by_address.get(&wanted.address()) {
                return front.remove(key);
            }
            for _ in (0..self.back.len()).take_while(|_| wanted.state() == state) {
                match self.back.take_oldest()? {
                    entry if entry.task.has_raw(wanted) => return Some(entry),
                    entry => front.push(entry),
                }
            }
            None
        };
        self.edit_front(|front| find(front).inspect(removed))
    }

    /// Shows `look` the oldest entry, which may be moved to the front for that.
    pub(crate) fn peek<R>(&self, look: impl FnOnce(&Entry) -> R) -> Option<R> {
        self.edit_front(|front| {
            if front.entries.is_empty() {
                front.push(self.back.take_oldest()?);
            }
            front.entries.values().next().map(look)
        })
    }

    /// Takes out all the tasks that match, oldest first.
    pub(crate) fn extract(&self, matches: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        self.edit_front(|front| {
            let back = (0..self.back.len()).map_while(|_| self.back.take_oldest());
            let all = std::mem::take(front).entries.into_values().chain(back);
            let (extracted, kept): (Vec<_>, Vec<_>) = all.partition(matches);
            kept.into_iter().for_each(|entry| front.push(entry));
            extracted
        })
    }

    fn edit_front<R>(&self, edit: impl FnOnce(&mut Indexed) -> R) -> R {
        let mut front = self.front.lock();
        let result = edit(&mut front);
        self.front_len.store(front.entries.len(), Relaxed);
        result
    }
}
