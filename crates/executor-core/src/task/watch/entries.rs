//! The tasks that one queue's watch knows, by arrival and by deadline.

use crate::task::raw::RawTask;
use crate::time::Moment;
use std::collections::{BTreeMap, BTreeSet};

/// Numbers the entries in the order of their arrival.
pub(in crate::task) type Id = u64;

pub(super) struct Entry {
    pub(super) raw: RawTask,
    pub(super) arrival: Moment,
    /// When a waiting task expires, or a running one is interrupted.
    pub(super) due: Moment,
}

/// Each entry is in one of the three maps.
#[derive(Default)]
pub(super) struct Entries {
    waiting: BTreeMap<Id, Entry>,
    running: BTreeMap<Id, Entry>,
    /// Tasks that will never start, and may still take up a place in the queue.
    pub(super) ended: BTreeMap<Id, Entry>,
    /// The waiting and the running entries that will ever be due.
    by_due: BTreeSet<(Moment, Id)>,
    last_id: Id,
}

impl Entries {
    pub(super) fn add_waiting(&mut self, entry: Entry) -> Id {
        let id = self.index(&entry);
        self.waiting.insert(id, entry);
        id
    }

    pub(super) fn add_running(&mut self, entry: Entry) -> Id {
        let id = self.index(&entry);
        self.running.insert(id, entry);
        id
    }

    fn index(&mut self, entry: &Entry) -> Id {
        self.last_id += 1;
        if entry.due != Moment::NEVER {
            self.by_due.insert((entry.due, self.last_id));
        }
        self.last_id
    }

    pub(super) fn remove(&mut self, id: Id) -> Option<Entry> {
        let mut maps = [&mut self.waiting, &mut self.running, &mut self.ended].into_iter();
        let entry = maps.find_map(|map| map.remove(&id))?;
        self.by_due.remove(&(entry.due, id));
        Some(entry)
    }

    pub(super) fn waiting(&self, id: Id) -> Option<&Entry> {
        self.waiting.get(&id)
    }

    pub(super) fn oldest(&self) -> Option<(Id, Moment)> {
        (self.waiting.first_key_value()).map(|(id, entry)| (*id, entry.arrival))
    }

    pub(super) fn newest(&self) -> Option<&RawTask> {
        self.waiting.values().next_back().map(|entry| &entry.raw)
    }

    pub(super) fn first_due(&self) -> Option<(Moment, Id)> {
        self.by_due.first().copied()
    }
}
