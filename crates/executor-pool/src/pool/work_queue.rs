//! A pool's queue, and the overflow list in front of it.
//!
//! A queue can be full while workers are free: they have not woken yet, or are just delivering a
//! result. A submitter then does their taking for them. It moves the queue's first task to the
//! overflow list, which workers serve first, and so makes room for its own. The list is short,
//! nearly always empty, and counts as the front of the queue.
//!
//! A task on its way is never missed. It only moves from the queue to the list, under the list's
//! lock, and is counted in the list first. So whoever looks in the queue and then in the list
//! finds it.

use crate::queue::indexed::IndexedDeque;
use crate::queue::{BlockingQueue, Lookup, TakeError, await_item};
use executor_core::Task;
use executor_core::runtime::{RawTask, Wait};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{AtomicUsize, Mutex};

pub(crate) struct WorkQueue {
    pub(crate) queue: Box<dyn BlockingQueue<Task>>,
    overflow: Mutex<IndexedDeque<Task>>,
    /// The list's length, and one more while a task may be on its way there.
    overflow_len: AtomicUsize,
}

impl WorkQueue {
    pub(super) fn new(queue: Box<dyn BlockingQueue<Task>>) -> Self {
        Self {
            queue,
            overflow: Mutex::default(),
            overflow_len: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(super) fn overflow_len(&self) -> usize {
        self.overflow_len.load(SeqCst)
    }

    /// Runs `edit` under the list's lock. Blocked submitters are woken afterwards.
    fn edit<R>(&self, edit: impl FnOnce(&mut IndexedDeque<Task>) -> R) -> R {
        let _room = self.queue.signals().defer_room();
        let mut overflow = self.overflow.lock();
        let result = edit(&mut overflow);
        overflow.shrink_if_sparse();
        self.overflow_len.store(overflow.len(), SeqCst);
        result
    }

    /// Like [`Self::edit`], unless the list is empty.
    #[inline]
    fn search<R>(&self, edit: impl FnOnce(&mut IndexedDeque<Task>) -> Option<R>) -> Option<R> {
        (self.overflow_len() > 0).then(|| self.edit(edit))?
    }

    /// Adds the task that `next` gives, if any, to the list. Returns whether it gave one.
    pub(super) fn push_overflow(&self, next: impl FnOnce() -> Option<Task>) -> bool {
        self.edit(|overflow| {
            self.overflow_len.store(overflow.len() + 1, SeqCst);
            next().map(|task| overflow.push_back(task)).is_some()
        })
    }

    #[inline]
    pub(super) fn poll(&self) -> Option<Task> {
        if self.overflow_len() > 0 {
            return self.poll_in_order();
        }
        self.queue.poll()
    }

    #[cold]
    fn poll_in_order(&self) -> Option<Task> {
        (self.edit(IndexedDeque::pop_front)).or_else(|| self.queue.poll())
    }

    /// Waits on the queue's signals for a task from either place.
    pub(super) fn take(&self, wait: &mut Wait<'_>) -> Result<Task, TakeError> {
        await_item(&*self.queue, wait, || self.poll(), || !self.is_empty())
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len() + self.overflow_len()
    }

    /// What to report for a queue of `len`. Tasks above the bound count as their free workers'.
    pub(super) fn reported_len(&self, len: usize) -> usize {
        match self.overflow_len() {
            0 => len,
            overflow => (len + overflow).min(self.queue.capacity()).max(len),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty() && self.overflow_len() == 0
    }

    pub(super) fn remove_if(&self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        if self.overflow_len() == 0 {
            return self.queue.remove_if(matches);
        }
        self.edit(|overflow| {
            let verdicts = overflow.iter().map(&mut *matches).collect();
            let from_queue = self.queue.remove_if(matches);
            let mut removed = overflow.extract(verdicts);
            removed.extend(from_queue);
            removed
        })
    }

    /// Takes all tasks out, once the pool has stopped.
    pub(super) fn drain(&self) -> Vec<Task> {
        let from_list = self.search(|overflow| Some(overflow.extract(vec![true; overflow.len()])));
        let mut tasks = from_list.unwrap_or_default();
        tasks.extend(self.queue.drain());
        tasks
    }

    pub(super) fn remove(&self, task: &RawTask) -> Option<Task> {
        (self.queue.remove_by_lookup(lookup(task)))
            .or_else(|| self.search(|overflow| overflow.remove_by_lookup(&lookup(task))))
    }

    pub(super) fn contains(&self, task: &RawTask) -> bool {
        let is_in =
            |overflow: &mut IndexedDeque<_>| Some(overflow.contains_by_lookup(&lookup(task)));
        self.queue.contains_by_lookup(lookup(task)) || self.search(is_in) == Some(true)
    }
}

fn lookup(task: &RawTask) -> Lookup<'_, Task> {
    Lookup {
        key: task.as_ptr().addr(),
        key_of: |task| Some(task.raw()?.as_ptr().addr()),
        task: Some(task),
    }
}
