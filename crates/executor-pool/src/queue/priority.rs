//! The queue that is ordered by a comparator.

use super::indexed::{KeyOf, SCAN_LIMIT, spare_memory, split_by};
use super::locked::{AfterUnlock, Locked, Store};
use super::{Lookup, UNBOUNDED};
use executor_core::{Panic, Task};
use std::cmp::Ordering;
use std::collections::HashMap;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A queue that gives out its least item first, and the oldest among equals.
///
/// The comparator runs with the queue locked, so it must not use the queue. If it panics, the
/// panic is reported and the two items count as equal; no item is lost.
///
/// ```
/// use executor_pool::queue::{BlockingQueue, PriorityBlockingQueue};
///
/// let queue = PriorityBlockingQueue::bounded(8, |a: &&str, b: &&str| a.len().cmp(&b.len()));
/// for word in ["three", "one", "two"] {
///     queue.offer(word).unwrap();
/// }
/// assert_eq!(queue.drain(), ["one", "two", "three"]);
/// ```
pub struct PriorityBlockingQueue<T>(Locked<Heap<T>>);

impl<T> PriorityBlockingQueue<T> {
    /// A queue that holds at most `capacity` items. For their natural order, pass `Ord::cmp`.
    pub fn bounded(
        capacity: usize,
        comparator: impl Fn(&T, &T) -> Ordering + Send + 'static,
    ) -> Self {
        let heap = Heap {
            entries: Vec::new(),
            next_age: 0,
            comparator: Box::new(comparator),
            panics: Vec::new(),
            index: None,
        };
        Self(Locked::new(heap, capacity))
    }

    /// A queue that grows for as long as there is memory.
    pub fn unbounded(comparator: impl Fn(&T, &T) -> Ordering + Send + 'static) -> Self {
        Self::bounded(UNBOUNDED, comparator)
    }
}

crate::forward_queue!(impl[T: Send] BlockingQueue<T> for PriorityBlockingQueue<T>);

/// The comparator that puts the task with the higher [`Task::priority`] first.
///
/// ```
/// use executor_pool::queue::{PriorityBlockingQueue, by_priority};
/// use executor_pool::{Task, ThreadPoolExecutor, prelude::*};
///
/// let queue = PriorityBlockingQueue::bounded(1024, by_priority);
/// let pool = ThreadPoolExecutor::builder().queue(queue).build()?;
/// pool.execute_task(Task::new(|| println!("urgent")).with_priority(9))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn by_priority(a: &Task, b: &Task) -> Ordering {
    b.priority().cmp(&a.priority())
}

type Comparator<T> = dyn Fn(&T, &T) -> Ordering + Send;

/// A binary heap. The standard one has no comparator, and loses an item if a comparison panics.
struct Heap<T> {
    entries: Vec<Entry<T>>,
    next_age: u64,
    comparator: Box<Comparator<T>>,
    /// The comparator's panics, which wait here until the lock is released.
    panics: Vec<Panic>,
    /// Where each key's entry is. It is kept from the first lookup until the heap is short again.
    index: Option<(KeyOf<T>, HashMap<usize, usize>)>,
}

struct Entry<T> {
    item: T,
    age: u64,
}

impl<T> Heap<T> {
    fn precedes(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (&self.entries[a], &self.entries[b]);
        let order = catch_unwind(AssertUnwindSafe(|| (self.comparator)(&a.item, &b.item)));
        let order = order.unwrap_or_else(|payload| {
            self.panics.push(Panic::caught(payload, None));
            Ordering::Equal
        });
        order.then(a.age.cmp(&b.age)).is_lt()
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.entries.swap(a, b);
        self.record(a);
        self.record(b);
    }

    /// Updates the index for the entry at `place`.
    fn record(&mut self, place: usize) {
        if let Some((key_of, places)) = &mut self.index {
            places.extend(key_of(&self.entries[place].item).map(|key| (key, place)));
        }
    }

    fn find(&mut self, lookup: &Lookup<'_, T>) -> Option<usize> {
        if self.index.is_none() && self.entries.len() > SCAN_LIMIT {
            self.index = Some((lookup.key_of, HashMap::new()));
            (0..self.entries.len()).for_each(|place| self.record(place));
        }
        match &self.index {
            Some((_, places)) => places.get(&lookup.key).copied(),
            None => (self.entries.iter()).position(|entry| lookup.matches(&entry.item)),
        }
    }

    fn sift_up(&mut self, mut index: usize) {
        while index > 0 && self.precedes(index, (index - 1) / 2) {
            self.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
    }

    /// Moves the root down within the first `len` entries.
    fn sift_down(&mut self, len: usize) {
        let mut index = 0;
        while 2 * index + 1 < len {
            let left = 2 * index + 1;
            let child = left + usize::from(left + 1 < len && self.precedes(left + 1, left));
            if !self.precedes(child, index) {
                break;
            }
            self.swap(index, child);
            index = child;
        }
    }

    /// A heapsort, since the standard sorts may panic on an order that is not total. What is
    /// sorted is still a heap, and stays one when entries are removed.
    fn sort(&mut self) {
        for len in (1..self.entries.len()).rev() {
            self.swap(0, len);
            self.sift_down(len);
        }
        self.entries.reverse();
    }
}

impl<T: Send> Store for Heap<T> {
    type Item = T;

    fn count(&self) -> usize {
        self.entries.len()
    }

    fn push(&mut self, item: T) {
        let age = self.next_age;
        self.next_age += 1;
        self.entries.push(Entry { item, age });
        self.record(self.entries.len() - 1);
        self.sift_up(self.entries.len() - 1);
    }

    fn pop(&mut self) -> Option<T> {
        self.swap(0, self.entries.len().checked_sub(1)?);
        let first = self.entries.pop()?;
        if let Some((key_of, places)) = &mut self.index {
            key_of(&first.item).and_then(|key| places.remove(&key));
        }
        self.sift_down(self.entries.len());
        Some(first.item)
    }

    fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        self.index = None;
        self.sort();
        let verdicts: Vec<_> = (self.entries.iter().map(|entry| matches(&entry.item))).collect();
        let removed;
        (removed, self.entries) = split_by(mem::take(&mut self.entries), verdicts);
        removed.into_iter().map(|entry| entry.item).collect()
    }

    fn contains_by_lookup(&mut self, lookup: Lookup<'_, T>) -> bool {
        self.find(&lookup).is_some()
    }

    fn remove_by_lookup(&mut self, lookup: Lookup<'_, T>) -> Option<T> {
        let mut index = self.find(&lookup)?;
        // Lift it to the root as if it were the least; its ancestors each move down a step.
        while index > 0 {
            self.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
        self.pop()
    }

    fn after_change(&mut self, _: bool) -> AfterUnlock {
        if let Some(capacity) = spare_memory(self.entries.len(), self.entries.capacity()) {
            self.entries.shrink_to(capacity);
            self.index = None;
        }
        self.index.take_if(|_| 2 * self.entries.len() <= SCAN_LIMIT);
        let panics = mem::take(&mut self.panics);
        AfterUnlock {
            consumer: None,
            panics,
        }
    }
}
