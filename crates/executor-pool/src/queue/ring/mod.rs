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
//! 2. The holder of the head may read a slot from the head on, once it has seen its stamp.
//! 3. The holder of either end may use the slots' memory, which only a holder of both may replace.
//! 4. A holder of both ends may do anything. It takes the tail first.
//!
//! Producers remember how far they may go, and consumers go by the stamps. So while
//! the ring is neither full nor empty, the only cache lines that change sides are the slots.
#![allow(unsafe_code)]

mod both_ends;
mod end;
mod slots;

use super::error::check_capacity;
use super::{BlockingQueue, Counts, Lookup, OfferError, Signals};
use both_ends::{BothEnds, Indexed, TailLimits};
use end::{End, Held};
use executor_core::ConfigError;
use executor_core::sync::Ordering::{Acquire, Relaxed, Release};
use executor_core::sync::{AtomicBool, AtomicU64, AtomicUsize, CachePadded, MODELLED, UnsafeCell};
use slots::Slots;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};

const FIRST_SLOTS: usize = if MODELLED { 1 } else { 16 };
/// A ring of up to this many slots never shrinks: 64 KiB of tasks.
const KEPT_SLOTS: usize = if MODELLED { 1 } else { 1024 };
/// A larger one shrinks when no more than one slot in this many is in use.
const SPARSE: usize = 16;
/// How many slots a producer makes ready at once.
const BATCH: u64 = if MODELLED { 2 } else { 32 };
/// How many polls pass between a look at an item and its taking: enough to hide a cache miss.
const LOOK_AHEAD: u64 = if MODELLED { 1 } else { 4 };

pub(super) struct Ring<T> {
    tail: CachePadded<Tail>,
    head: CachePadded<End<Indexed<T>>>,
    slots: UnsafeCell<Slots<T>>,
    /// Written only with both ends held, as is `closed`.
    capacity: AtomicUsize,
    closed: AtomicBool,
    signals: Signals,
    /// The ring owns items, and is invariant in them.
    _items: PhantomData<std::cell::Cell<T>>,
}

/// What producers write.
struct Tail {
    end: End<TailLimits>,
    /// The position at which an offer last found no room. Further offers there look without a lock.
    full_at: AtomicU64,
    /// How often the tail has moved back, because an item near it was removed.
    steps_back: AtomicU64,
}

// SAFETY: the ring owns its items, and by the rules above one thread at a time touches each.
unsafe impl<T: Send> Send for Ring<T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for Ring<T> {}

// A panic leaves it consistent.
impl<T> UnwindSafe for Ring<T> {}
impl<T> RefUnwindSafe for Ring<T> {}

impl<T> Ring<T> {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            tail: CachePadded::new(Tail {
                end: End::new(TailLimits::default()),
                full_at: AtomicU64::new(u64::MAX),
                steps_back: AtomicU64::new(0),
            }),
            head: End::new(Indexed::default()).into(),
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

    fn with_both_ends<R>(&self, edit: impl FnOnce(&mut BothEnds<'_, '_, T>) -> R) -> R {
        let mut tail = self.tail.end.lock();
        // SAFETY: that is our tail, and no slots are borrowed.
        edit(&mut unsafe { BothEnds::new(&self.slots, &mut tail, self.head.lock()) })
    }

    /// Makes the next few slots ready. Returns whether there is room.
    ///
    /// A consumer read these slots last. Writing to them all now lets their cache misses overlap,
    /// where each would otherwise hold up the next offer's compare-and-swap.
    #[cold]
    fn make_ready<'a>(&'a self, tail: &mut Held<'a, TailLimits>) -> bool {
        let position = tail.position;
        if position >= tail.notes(|limits| limits.room_until) && !self.find_room(tail) {
            return false;
        }
        let ready_until = tail.notes(|limits| {
            limits.ready_until = limits.room_until.min(position + BATCH);
            limits.ready_until
        });
        // SAFETY: the one caller passes our tail.
        let slots = unsafe { self.slots() };
        (position + 1..ready_until).for_each(|vacant| slots.at(vacant).unstamp());
        true
    }

    /// Brings the producers' limit up to date, growing the ring if only its memory is in the way.
    /// Returns whether there is room.
    fn find_room<'a>(&'a self, tail: &mut Held<'a, TailLimits>) -> bool {
        let (head, capacity) = (self.head.position(), self.capacity.load(Relaxed));
        let len = (tail.position - head) as usize;
        if len >= capacity || self.closed.load(Relaxed) {
            self.tail.full_at.store(tail.position, Relaxed);
            return false;
        }
        // SAFETY: the one caller passes our tail, and the borrow ends here.
        let mut count = unsafe { self.slots() }.count();
        if len == count {
            count *= 2;
            // SAFETY: as above.
            unsafe { BothEnds::new(&self.slots, tail, self.head.lock()) }.reallocate(count);
        }
        tail.notes(|limits| limits.room_until = head + count.min(capacity) as u64);
        true
    }

    /// The length as seen without the locks. It can be out of date.
    fn rough_len(&self) -> usize {
        (self.tail.end.position()).saturating_sub(self.head.position()) as usize
    }

    /// Moves the head past an item that has been taken.
    #[inline(always)]
    fn advance(&self, mut head: Held<'_, Indexed<T>>, is_large: bool) {
        let position = head.position;
        head.position += 1;
        drop(head);
        // No fence: `is_full`, a producer's last look before it sleeps, takes the head.
        (self.signals).notify_room(|| self.rough_len() <= self.capacity.load(Relaxed) / 2);
        if is_large && position % KEPT_SLOTS as u64 == 0 {
            self.shrink_if_sparse();
        }
    }

    /// The rest of a poll that found the head's slot vacant.
    #[inline(never)]
    fn poll_indexed(&self, mut head: Held<'_, Indexed<T>>, is_large: bool) -> Option<T> {
        let item = head.notes(Indexed::pop_first);
        if item.is_some() {
            self.advance(head, is_large);
        } else if is_large {
            drop(head);
            self.shrink_if_sparse();
        }
        item
    }

    /// Gives memory back after a burst.
    #[cold]
    fn shrink_if_sparse(&self) {
        self.with_both_ends(|ends| {
            let count = ends.slots().count();
            if count > KEPT_SLOTS && ends.len() <= count / SPARSE {
                ends.reallocate((2 * ends.len()).next_power_of_two().max(KEPT_SLOTS));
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
        // Under overload, refusals must not compete with the workers for a lock.
        if self.tail.full_at.load(Relaxed) == self.tail.end.position()
            && self.rough_len() >= self.capacity()
        {
            return;
        }
        let mut tail = self.tail.end.lock();
        let position = tail.position;
        if position >= tail.notes(|limits| limits.ready_until) && !self.make_ready(&mut tail) {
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
        let mut place = None;
        self.poll_into(&mut place, None);
        place
    }

    #[inline]
    fn poll_into(&self, place: &mut Option<T>, look_ahead: Option<fn(&T)>) {
        let head = self.head.lock();
        let position = head.position;
        // SAFETY: we hold the head until after the last use.
        let slots = unsafe { self.slots() };
        let (slot, is_large) = (slots.at(position), slots.count() > KEPT_SLOTS);
        if !slot.holds(position) {
            *place = self.poll_indexed(head, is_large);
            return;
        }
        let ahead = position + LOOK_AHEAD;
        if let Some(look) = look_ahead.filter(|_| slots.at(ahead).holds(ahead)) {
            // SAFETY: rule 2.
            unsafe { slots.at(ahead).inspect(look) };
        }
        debug_assert!(place.is_none());
        // Knowing that there is nothing to drop, the compiler copies the item straight to its place.
        if place.is_none() {
            // SAFETY: rule 2. The head moves on, so the item is read once.
            *place = Some(unsafe { slot.read() });
            self.advance(head, is_large);
        }
    }

    fn remove_if(&self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        let removed = self.with_both_ends(|ends| ends.remove_if(matches));
        if !removed.is_empty() {
            self.shrink_if_sparse();
            self.signals.room_made();
        }
        removed
    }

    fn remove_by_lookup(&self, lookup: Lookup<'_, T>) -> Option<T> {
        let (item, is_large) = self.with_both_ends(|ends| {
            let before = ends.tail.position;
            let item = ends.remove(&lookup)?;
            let steps_back = self.tail.steps_back.load(Relaxed) + (before - ends.tail.position);
            self.tail.steps_back.store(steps_back, Relaxed);
            Some((item, ends.slots().count() > KEPT_SLOTS))
        })?;
        if is_large {
            self.shrink_if_sparse();
        }
        self.signals.room_made();
        Some(item)
    }

    fn inspect_oldest(&self, look: &mut dyn FnMut(&T)) {
        self.with_both_ends(|ends| ends.inspect_first(look));
    }

    fn contains_by_lookup(&self, lookup: Lookup<'_, T>) -> bool {
        self.with_both_ends(|ends| ends.find(&lookup).is_some())
    }

    fn rough_counts(&self) -> Counts {
        let steps_back = self.tail.steps_back.load(Acquire);
        let (tail, head) = (self.tail.end.position(), self.head.position());
        Counts {
            len: tail.saturating_sub(head) as usize,
            accepted: tail + steps_back,
        }
    }

    fn assured_capacity(&self) -> usize {
        self.capacity()
    }

    fn len(&self) -> usize {
        self.with_both_ends(|ends| ends.len())
    }

    fn is_empty(&self) -> bool {
        let tail = self.tail.end.lock();
        tail.position == self.head.position()
    }

    fn is_full(&self) -> bool {
        let head = self.head.lock();
        // A consumer can take an item before its producer has published the tail.
        self.tail.end.position().saturating_sub(head.position) as usize >= self.capacity()
    }

    fn accepted(&self) -> u64 {
        let tail = self.tail.end.lock();
        tail.position + self.tail.steps_back.load(Relaxed)
    }

    #[inline]
    fn capacity(&self) -> usize {
        self.capacity.load(Relaxed)
    }

    fn set_capacity(&self, capacity: usize) -> Result<(), ConfigError> {
        check_capacity(capacity)?;
        self.with_both_ends(|_| self.capacity.store(capacity, Relaxed));
        self.signals.room_made();
        Ok(())
    }

    fn close(&self) {
        self.with_both_ends(|_| self.closed.store(true, Release));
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
        drop(self.with_both_ends(|ends| ends.remove_if(&mut |_| true)));
    }
}
