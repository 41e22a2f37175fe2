//! A growable ring with a lock at each end.
//!
//! ```text
//!          head (consumers)        tail (producers)
//!           v                       v
//! [ vacant | item | item | item |  vacant | vacant ]
//! ```
//!
//! Who may touch what:
//!
//! 1. The holder of the tail may write the slot at the tail, once it has seen the head pass that
//!    slot's previous item.
//! 2. The holder of the head may read the slot at the head, once it has seen its stamp.
//! 3. The holder of either end may use the slots' memory, which only a holder of both may replace.
//! 4. A holder of both ends may do anything. It takes the tail first.
//!
//! Producers keep their own note of how far they may go, and consumers go by the stamps. So while
//! the ring is neither full nor empty, the only cache lines that change sides are the slots.
#![allow(unsafe_code)]

mod end;
mod slots;
mod whole;

use super::error::check_capacity;
use super::{BlockingQueue, OfferError, Signals};
use end::{End, Held};
use executor_core::ConfigError;
use executor_core::sync::Ordering::{Acquire, Relaxed, Release};
use executor_core::sync::{AtomicBool, AtomicUsize, CachePadded, MODELLED, UnsafeCell};
use slots::Slots;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use whole::Whole;

const FIRST_SLOTS: usize = if MODELLED { 1 } else { 16 };
/// A ring of up to this many slots never shrinks: 64 KiB of tasks.
const KEPT_SLOTS: usize = if MODELLED { 1 } else { 1024 };
/// A larger one shrinks when no more than one slot in this many is in use.
const SPARSE: usize = 16;
/// How many slots a producer makes ready at once.
const BATCH: u64 = if MODELLED { 2 } else { 32 };

pub(super) struct Ring<T> {
    tail: CachePadded<End<TailNotes>>,
    head: CachePadded<End<()>>,
    slots: UnsafeCell<Slots<T>>,
    /// Written only with both ends held, as is `closed`.
    capacity: AtomicUsize,
    closed: AtomicBool,
    signals: Signals,
    /// The ring owns items, and is invariant in them.
    _items: PhantomData<std::cell::Cell<T>>,
}

#[derive(Default)]
struct TailNotes {
    /// Positions below this are known to have a vacant slot and to be within the capacity.
    room_until: u64,
    /// Those below this, which is no further, also have their slot in the producers' cache.
    ready_until: u64,
    /// How often the tail has moved back, because an item near it was removed.
    steps_back: u64,
}

// SAFETY: the ring owns its items, and by the rules above one thread at a time touches each.
unsafe impl<T: Send> Send for Ring<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for Ring<T> {}

// A panic leaves it whole.
impl<T> UnwindSafe for Ring<T> {}
impl<T> RefUnwindSafe for Ring<T> {}

impl<T> Ring<T> {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            tail: End::new(TailNotes::default()).into(),
            head: End::new(()).into(),
            slots: UnsafeCell::new(Slots::new(FIRST_SLOTS)),
            capacity: AtomicUsize::new(capacity),
            closed: AtomicBool::new(false),
            signals: Signals::new(),
            _items: PhantomData,
        }
    }

    /// # Safety
    ///
    /// The caller holds an end, and does not replace the slots, for as long as it uses the borrow.
    #[inline]
    unsafe fn slots(&self) -> &Slots<T> {
        // SAFETY: rule 3.
        self.slots.with(|slots| unsafe { &*slots })
    }

    fn with_whole<R>(&self, edit: impl FnOnce(&mut Whole<'_, '_, T>) -> R) -> R {
        let mut tail = self.tail.lock();
        // SAFETY: that is our tail, and no slots are borrowed.
        edit(&mut unsafe { Whole::new(self, &mut tail) })
    }

    /// Makes the next few slots ready. Returns whether there is room.
    ///
    /// A consumer read these slots last. Writing to them all now lets their cache misses overlap,
    /// where each would otherwise hold up the next offer's compare-and-swap.
    #[cold]
    fn make_ready<'a>(&'a self, tail: &mut Held<'a, TailNotes>) -> bool {
        let position = tail.position;
        if position >= tail.notes(|notes| notes.room_until) && !self.find_room(tail) {
            return false;
        }
        let ready_until = tail.notes(|notes| {
            notes.ready_until = notes.room_until.min(position + BATCH);
            notes.ready_until
        });
        // SAFETY: the one caller passes our tail.
        let slots = unsafe { self.slots() };
        (position + 1..ready_until).for_each(|vacant| slots.at(vacant).unstamp());
        true
    }

    /// Brings the producers' note up to date, growing the ring if only its memory is in the way.
    /// Returns whether there is room.
    fn find_room<'a>(&'a self, tail: &mut Held<'a, TailNotes>) -> bool {
        let (head, capacity) = (self.head.position(), self.capacity.load(Relaxed));
        let len = (tail.position - head) as usize;
        if len >= capacity || self.closed.load(Relaxed) {
            return false;
        }
        // SAFETY: the one caller passes our tail, and the borrow ends here.
        let mut count = unsafe { self.slots() }.count();
        if len == count {
            count *= 2;
            // SAFETY: as above.
            unsafe { Whole::new(self, tail) }.reallocate(count);
        }
        tail.notes(|notes| notes.room_until = head + count.min(capacity) as u64);
        true
    }

    /// The length as seen without the locks. It can be out of date.
    fn rough_len(&self) -> usize {
        (self.tail.position()).saturating_sub(self.head.position()) as usize
    }

    /// Gives memory back after a burst.
    #[cold]
    fn shrink_if_sparse(&self) {
        self.with_whole(|whole| {
            let count = whole.slots().count();
            if count > KEPT_SLOTS && whole.len() <= count / SPARSE {
                whole.reallocate((2 * whole.len()).next_power_of_two().max(KEPT_SLOTS));
            }
        });
    }
}

impl<T: Send> BlockingQueue<T> for Ring<T> {
    #[inline]
    fn offer(&self, item: T) -> Result<(), OfferError<T>> {
        let mut place = Some(item);
        self.offer_from(&mut place);
        match place {
            None => Ok(()),
            Some(item) if self.is_closed() => Err(OfferError::Closed(item)),
            Some(item) => Err(OfferError::Full(item)),
        }
    }

    #[inline]
    fn offer_from(&self, place: &mut Option<T>) {
        let mut tail = self.tail.lock();
        let position = tail.position;
        if position >= tail.notes(|notes| notes.ready_until) && !self.make_ready(&mut tail) {
            return;
        }
        let Some(item) = place.take() else { return };
        // SAFETY: rule 1. The position is below `room_until`, which came from the head.
        unsafe { self.slots().at(position).write(position, item) };
        tail.position += 1;
        drop(tail);
        // No fence: `is_empty`, a consumer's last look before it sleeps, takes the tail.
        self.signals.items.notify(|| true);
    }

    #[inline]
    fn poll(&self) -> Option<T> {
        let mut head = self.head.lock();
        let position = head.position;
        // SAFETY: we hold the head until after the last use.
        let slots = unsafe { self.slots() };
        let (slot, is_large) = (slots.at(position), slots.count() > KEPT_SLOTS);
        if !slot.holds(position) {
            drop(head);
            if is_large {
                self.shrink_if_sparse();
            }
            return None;
        }
        // SAFETY: rule 2. The head moves on, so the item is read once.
        let item = unsafe { slot.read() };
        head.position += 1;
        drop(head);
        // No fence: `is_full`, a producer's last look before it sleeps, takes the head.
        (self.signals.room).notify(|| self.rough_len() <= self.capacity() / 2);
        if is_large && position.is_multiple_of(KEPT_SLOTS as u64) {
            self.shrink_if_sparse();
        }
        Some(item)
    }

    fn remove_if(&self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let removed = self.with_whole(|whole| whole.remove_if(matches));
        if !removed.is_empty() {
            self.shrink_if_sparse();
            self.signals.room_made();
        }
        removed
    }

    fn take_out_of_turn(&self, matches: &dyn Fn(&T) -> bool) -> Option<T> {
        let item = self.with_whole(|whole| whole.remove_one(matches))?;
        self.signals.room_made();
        Some(item)
    }

    fn len(&self) -> usize {
        self.with_whole(|whole| whole.len())
    }

    fn is_empty(&self) -> bool {
        let tail = self.tail.lock();
        tail.position == self.head.position()
    }

    fn is_full(&self) -> bool {
        let head = self.head.lock();
        // A consumer can take an item before its producer has published the tail.
        self.tail.position().saturating_sub(head.position) as usize >= self.capacity()
    }

    fn accepted(&self) -> u64 {
        let mut tail = self.tail.lock();
        tail.position + tail.notes(|notes| notes.steps_back)
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.capacity.load(Relaxed)
    }

    fn set_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        check_capacity(capacity)?;
        self.with_whole(|_| self.capacity.store(capacity, Relaxed));
        self.signals.room_made();
        Ok(())
    }

    fn close(&self) {
        self.with_whole(|_| self.closed.store(true, Release));
        self.signals.closed();
    }

    #[inline]
    fn is_closed(&self) -> bool {
        self.closed.load(Acquire)
    }

    #[inline]
    fn signals(&self) -> &Signals {
        &self.signals
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        drop(self.with_whole(|whole| whole.remove_if(&mut |_| true)));
    }
}
