//! What can be done to the ring while holding both ends.
#![allow(unsafe_code)]

use super::end::Held;
use super::slots::Slots;
use crate::queue::indexed::{IndexedMap, Lookup, near_the_ends};
use executor_core::sync::UnsafeCell;

/// What the tail's lock guards: how far producers may go without looking at the head.
#[derive(Default)]
pub(super) struct TailLimits {
    /// Positions below this are known to have a vacant slot and to be within the capacity.
    pub(super) room_until: u64,
    /// Those below this, which is no further, also have their slot in the producers' cache.
    pub(super) ready_until: u64,
}

/// What the head's lock guards: the oldest items, if a lookup has moved them out of their slots.
///
/// They stand for the first positions from the head on, whose slots are vacant and unstamped. So
/// the removal of any one of them moves the head on by one, and leaves no hole.
pub(super) type Indexed<T> = IndexedMap<u64, T>;

/// Where [`BothEnds::find`] found an item.
pub(super) enum Place {
    Indexed(u64),
    Slot(u64),
}

/// The locks of both ends. Nothing else touches the ring, so it is a plain sequence of items.
pub(super) struct BothEnds<'a, 'tail, T> {
    slots: &'a UnsafeCell<Slots<T>>,
    head: Held<'a, Indexed<T>>,
    pub(super) tail: &'tail mut Held<'a, TailLimits>,
}

impl<'a, 'tail, T> BothEnds<'a, 'tail, T> {
    /// # Safety
    ///
    /// All three are of one ring, and the caller holds no borrow of the slots.
    pub(super) unsafe fn new(
        slots: &'a UnsafeCell<Slots<T>>,
        tail: &'tail mut Held<'a, TailLimits>,
        head: Held<'a, Indexed<T>>,
    ) -> Self {
        // Whatever is done here may leave less room, so the next producer must look afresh.
        tail.notes(|limits| *limits = TailLimits::default());
        Self { slots, head, tail }
    }

    pub(super) fn len(&self) -> usize {
        (self.tail.position - self.head.position) as usize
    }

    pub(super) fn slots(&self) -> &Slots<T> {
        // SAFETY: we hold an end, and `reallocate` cannot be called during this borrow.
        self.slots.with(|slots| unsafe { &*slots })
    }

    /// The positions whose items are in their slots.
    fn in_slots(&mut self) -> std::ops::Range<u64> {
        let indexed = self.head.notes(|indexed| indexed.items().len());
        self.head.position + indexed as u64..self.tail.position
    }

    /// # Safety
    ///
    /// `position` is in [`Self::in_slots`], and the caller accounts for its slot being vacant.
    unsafe fn vacate(&self, position: u64) -> T {
        let slot = self.slots().at(position);
        slot.unstamp();
        // SAFETY: as required, and we hold both ends.
        unsafe { slot.read() }
    }

    /// # Safety
    ///
    /// `from` holds an item and `to` is vacant. Afterwards it is the other way round.
    unsafe fn shift(&self, from: u64, to: u64) {
        // SAFETY: as required, and we hold both ends.
        unsafe { (self.slots().at(to)).write(to, self.vacate(from)) };
    }

    /// Moves the items into `count` new slots.
    pub(super) fn reallocate(&mut self, count: usize) {
        assert!(count >= self.len());
        let new = Slots::new(count);
        for position in self.in_slots() {
            // SAFETY: the old slot holds an item and is never read again. The new one is vacant,
            // because `count` consecutive positions have distinct slots.
            unsafe { (new.at(position)).write(position, self.slots().at(position).read()) };
        }
        // SAFETY: we hold both ends, so nobody is borrowing the slots.
        self.slots.with_mut(|slots| unsafe { *slots = new });
    }

    pub(super) fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        // All verdicts come first, so that a panic in `matches` finds nothing moved.
        let positions = self.in_slots();
        let of_indexed: Vec<_> =
            (self.head).notes(|indexed| indexed.items().values().map(&mut *matches).collect());
        // SAFETY: these positions hold items, and we hold both ends.
        let test = |position| unsafe { self.slots().at(position).inspect(&mut *matches) };
        let verdicts: Vec<_> = positions.clone().map(test).collect();

        let mut removed = self.head.notes(|indexed| indexed.extract(of_indexed));
        let from_index = removed.len();
        // The rest close up towards the tail.
        for (position, goes) in positions.rev().zip(verdicts.into_iter().rev()) {
            // SAFETY: `position` holds an item, and the `gap` slots after it are vacant.
            unsafe {
                match (goes, (removed.len() - from_index) as u64) {
                    (true, _) => removed.push(self.vacate(position)),
                    (false, 0) => {}
                    (false, gap) => self.shift(position, position + gap),
                }
            }
        }
        self.head.position += removed.len() as u64;
        removed[from_index..].reverse();
        removed
    }

    /// Shows `look` the item at the head, if there is one.
    pub(super) fn inspect_first(&mut self, look: &mut dyn FnMut(&T)) {
        let indexed = (self.head).notes(|indexed| indexed.items().values().next().map(&mut *look));
        if let (None, Some(position)) = (indexed, self.in_slots().next()) {
            // SAFETY: this position holds an item, and we hold both ends.
            unsafe { self.slots().at(position).inspect(look) };
        }
    }

    /// Looks near the ends, and failing that moves all items into the index.
    pub(super) fn find(&mut self, lookup: &Lookup<'_, T>) -> Option<Place> {
        let positions = self.in_slots();
        // SAFETY: these positions hold items, and we hold both ends.
        let is_wanted = |&at: &u64| unsafe { self.slots().at(at).inspect(|it| lookup.matches(it)) };
        if let Some(position) = near_the_ends(positions.clone()).find(is_wanted) {
            return Some(Place::Slot(position));
        }
        for position in positions {
            // SAFETY: it is the first item in a slot, and the index grows to stand for it.
            let item = unsafe { self.vacate(position) };
            self.head.notes(|indexed| indexed.insert(position, item));
        }
        (self.head.notes(|indexed| indexed.find(lookup))).map(Place::Indexed)
    }

    /// Removes the wanted item. Either the head moves on, or the tail moves back.
    pub(super) fn remove(&mut self, lookup: &Lookup<'_, T>) -> Option<T> {
        let found = match self.find(lookup)? {
            Place::Slot(position) => position,
            Place::Indexed(place) => {
                let item = self.head.notes(|indexed| indexed.remove(place))?;
                self.head.position += 1;
                return Some(item);
            }
        };
        let std::ops::Range { start, end } = self.in_slots();
        // SAFETY: `found` holds an item. The gap that it leaves moves to the nearer end, one
        // neighbour at a time, and that end then steps past it.
        unsafe {
            let item = self.vacate(found);
            if found - start < end - found {
                (start..found).rev().for_each(|at| self.shift(at, at + 1));
                self.head.position += 1;
            } else {
                (found + 1..end).for_each(|at| self.shift(at, at - 1));
                self.tail.position -= 1;
            }
            Some(item)
        }
    }
}
