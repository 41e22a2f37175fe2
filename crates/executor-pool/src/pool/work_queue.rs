//! A pool's queue, and the overflow list behind it.
//!
//! A queue can be full while workers are free: they have not woken yet, or are just delivering a
//! result. The tasks that are accepted for them wait in the overflow list, which is nearly always
//! empty. It is the back of the queue:
//!
//! 1. While it has tasks, new ones do not go into the queue.
//! 2. Whoever makes room in the queue then looks at the list, and whoever adds to the list then
//!    looks for room. One of the two moves the task on. They need no fence, because `is_full`
//!    passes through the lock under which room is made.
//! 3. A task is counted in the list until it is in the queue. So whoever looks at the list and then
//!    at the queue finds it.

use crate::queue::deferred_panics::DeferredPanics;
use crate::queue::indexed::IndexedDeque;
use crate::queue::{BlockingQueue, Lookup, OfferError, TakeError, await_item};
use executor_core::Task;
use executor_core::runtime::{RawTask, Wait};
use executor_core::sync::Ordering::SeqCst;
use executor_core::sync::{AtomicU64, AtomicUsize, Mutex};

type Overflow = IndexedDeque<Task>;

pub(super) struct WorkQueue {
    pub(super) queue: Box<dyn BlockingQueue<Task>>,
    overflow: Mutex<Overflow>,
    /// The list's length, or more while it is being changed.
    overflow_len: AtomicUsize,
    /// Tasks that left the list without passing through the queue.
    bypassed: AtomicU64,
}

impl WorkQueue {
    pub(super) fn new(queue: Box<dyn BlockingQueue<Task>>) -> Self {
        Self {
            queue,
            overflow: Mutex::default(),
            overflow_len: AtomicUsize::new(0),
            bypassed: AtomicU64::new(0),
        }
    }

    #[inline]
    pub(super) fn overflow_len(&self) -> usize {
        self.overflow_len.load(SeqCst)
    }

    pub(super) fn bypassed(&self) -> u64 {
        self.bypassed.load(SeqCst)
    }

    /// How many tasks have ever been accepted into either place.
    pub(super) fn accepted(&self) -> u64 {
        // The lock keeps a task that is moving from being counted twice, or not at all.
        let overflow = (self.overflow_len() > 0).then(|| self.overflow.lock());
        let listed = overflow.as_ref().map_or(0, |list| list.len());
        listed as u64 + self.bypassed() + self.queue.accepted()
    }

    /// Moves on as many tasks as the queue takes. Returns whether it took any.
    fn move_on(&self, overflow: &mut Overflow) -> bool {
        let before = overflow.len();
        while !overflow.is_empty() && !self.queue.is_full() {
            if let Some(Err(refused)) = overflow.pop_front().map(|task| self.queue.offer(task)) {
                overflow.push_front(refused.into_item());
                break;
            }
        }
        overflow.len() < before
    }

    /// Lets `remove` take tasks from either place, under the list's lock.
    #[cold]
    fn edit<R>(&self, remove: impl FnOnce(&mut Overflow) -> R) -> R {
        let _panics = DeferredPanics::begin();
        let _room = self.queue.signals().defer_room();
        let mut overflow = self.overflow.lock();
        let before = overflow.len();
        let result = remove(&mut overflow);
        (self.bypassed).fetch_add((before - overflow.len()) as u64, SeqCst);
        self.move_on(&mut overflow);
        overflow.shrink_if_sparse();
        self.overflow_len.store(overflow.len(), SeqCst);
        result
    }

    /// Call after making room in the queue.
    pub(super) fn fill_room(&self) {
        if self.overflow_len() > 0 {
            self.edit(|_| ());
        }
    }

    pub(super) fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        match self.overflow_len() {
            0 => self.queue.offer(task),
            _ => Err(OfferError::Full(task)),
        }
    }

    /// Adds `task` behind all others: to the queue if it takes it, or else to the list if
    /// `may_overflow` agrees. That is given the lengths of the full queue and of the list.
    pub(super) fn overflow(
        &self,
        task: Task,
        may_overflow: impl FnOnce(usize, usize) -> bool,
    ) -> Option<Task> {
        let _panics = DeferredPanics::begin();
        let mut overflow = self.overflow.lock();
        self.overflow_len.store(overflow.len() + 1, SeqCst);
        overflow.push_back(task);
        // The length is that of the full queue if it is read before a move that fails.
        let mut len = self.queue.rough_counts().len;
        while self.move_on(&mut overflow) {
            len = self.queue.rough_counts().len;
        }
        let is_refused = !overflow.is_empty() && !may_overflow(len, overflow.len() - 1);
        let refused = is_refused.then(|| overflow.pop_back()).flatten();
        self.overflow_len.store(overflow.len(), SeqCst);
        let is_empty = overflow.is_empty();
        drop(overflow);
        if is_empty && !self.queue.is_full() {
            // A blocked submitter may have found the list in its way.
            self.queue.signals().room_made();
        }
        refused
    }

    #[inline]
    pub(super) fn poll(&self) -> Option<Task> {
        let mut task = None;
        self.poll_into(&mut task, None);
        task
    }

    /// See [`BlockingQueue::poll_into`].
    #[inline]
    pub(super) fn poll_into(&self, task: &mut Option<Task>, look_ahead: Option<fn(&Task)>) {
        self.queue.poll_into(task, look_ahead);
        if self.overflow_len() > 0 {
            self.edit(|overflow| {
                *task =
                    (task.take().or_else(|| self.queue.poll())).or_else(|| overflow.pop_front());
            });
        }
    }

    /// Waits on the queue's signals for a task from either place.
    pub(super) fn take(&self, wait: &mut Wait<'_>) -> Result<Task, TakeError> {
        await_item(&*self.queue, wait, || self.poll(), || !self.is_empty())
    }

    pub(super) fn len(&self) -> usize {
        self.overflow_len() + self.queue.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.overflow_len() == 0 && self.queue.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.queue.is_full() || self.overflow_len() > 0
    }

    pub(super) fn remove_if(&self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        if self.overflow_len() == 0 {
            let removed = self.queue.remove_if(matches);
            self.fill_room();
            return removed;
        }
        self.edit(|overflow| {
            // The verdicts come first, so that a panic in `matches` finds nothing removed.
            let verdicts = overflow.iter().map(&mut *matches).collect();
            let mut removed = self.queue.remove_if(matches);
            removed.extend(overflow.extract(verdicts));
            removed
        })
    }

    /// Shows `look` each task in the order of taking.
    pub(super) fn for_each(&self, mut look: impl FnMut(&Task)) {
        let _panics = DeferredPanics::begin();
        let overflow = (self.overflow_len() > 0).then(|| self.overflow.lock());
        self.queue.remove_if(&mut |task| {
            look(task);
            false
        });
        overflow.iter().flat_map(|list| list.iter()).for_each(look);
    }

    /// Shows `look` some tasks, among which is the one that has waited longest.
    pub(super) fn inspect_oldest(&self, look: &mut dyn FnMut(&Task)) {
        self.queue.inspect_oldest(look);
        if self.overflow_len() > 0 {
            self.overflow.lock().iter().for_each(look);
        }
    }

    /// Takes all tasks out, once the pool has stopped and the queue is closed.
    pub(super) fn drain(&self) -> Vec<Task> {
        let mut tasks = self.queue.drain();
        if self.overflow_len() > 0 {
            tasks.extend(self.edit(|overflow| overflow.extract(vec![true; overflow.len()])));
        }
        tasks
    }

    pub(super) fn remove(&self, task: &RawTask) -> Option<Task> {
        if self.overflow_len() > 0 {
            let from_list = self.edit(|overflow| overflow.remove_by_lookup(&lookup(task)));
            if from_list.is_some() {
                return from_list;
            }
        }
        let from_queue = self.queue.remove_by_lookup(lookup(task));
        self.fill_room();
        from_queue
    }

    pub(super) fn contains(&self, task: &RawTask) -> bool {
        self.overflow_len() > 0 && self.overflow.lock().contains_by_lookup(&lookup(task))
            || self.queue.contains_by_lookup(lookup(task))
    }
}

fn lookup(task: &RawTask) -> Lookup<'_, Task> {
    Lookup {
        key: task.address(),
        key_of: |task| Some(task.raw()?.address()),
        task: Some(task),
    }
}
