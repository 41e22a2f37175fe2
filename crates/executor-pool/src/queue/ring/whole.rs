//! What can be done to the ring while holding both ends.
#![allow(unsafe_code)]

use super::end::Held;
use super::slots::Slots;
use super::{Ring, TailNotes};
use crate::queue::blocking::find_from_both_ends;

/// Both ends. Nothing else touches the ring, so this is a plain sequence of items.
pub(super) struct Whole<'a, 'tail, T> {
    ring: &'a Ring<T>,
    head: Held<'a, ()>,
    pub(super) tail: &'tail mut Held<'a, TailNotes>,
}

impl<'a, 'tail, T> Whole<'a, 'tail, T> {
    /// Asking for the tail makes it the first of the two locks, everywhere.
    ///
    /// # Safety
    ///
    /// `tail` is the tail of `ring`, and the caller holds no borrow of the slots.
    pub(super) unsafe fn new(ring: &'a Ring<T>, tail: &'tail mut Held<'a, TailNotes>) -> Self {
        // Whatever is done here may leave less room, so the next producer must look afresh.
        tail.notes(|notes| (notes.room_until, notes.ready_until) = (0, 0));
        let head = ring.head.lock();
        Self { ring, head, tail }
    }

    pub(super) fn len(&self) -> usize {
        (self.tail.position - self.head.position) as usize
    }

    pub(super) fn slots(&self) -> &Slots<T> {
        // SAFETY: we hold an end, and `reallocate` cannot be called during this borrow.
        unsafe { self.ring.slots() }
    }

    /// Moves the items into `count` new slots.
    pub(super) fn reallocate(&mut self, count: usize) {
        assert!(count >= self.len());
        let new = Slots::new(count);
        for position in self.head.position..self.tail.position {
            // SAFETY: the old slot holds an item and is never read again. The new one is vacant,
            // because `count` consecutive positions have distinct slots.
            unsafe { (new.at(position)).write(position, self.slots().at(position).read()) };
        }
        // SAFETY: we hold both ends, so nobody is borrowing the slots.
        (self.ring.slots).with_mut(|slots| unsafe { *slots = new });
    }

    fn test(&self, position: u64, matches: impl FnOnce(&T) -> bool) -> bool {
        assert!((self.head.position..self.tail.position).contains(&position));
        // SAFETY: every position between the ends holds an item.
        unsafe { self.slots().at(position).inspect(matches) }
    }

    /// # Safety
    ///
    /// `from` holds an item and `to` is vacant. Afterwards it is the other way round.
    unsafe fn shift(&self, from: u64, to: u64) {
        // SAFETY: as required, and we hold both ends.
        unsafe { (self.slots().at(to)).write(to, self.slots().at(from).read()) };
    }

    pub(super) fn remove_if(&mut self, matches: &mut dyn FnMut(&T) -> bool) -> Vec<T> {
        // All verdicts come first, so that a panic in `matches` finds nothing moved.
        let (head, tail) = (self.head.position, self.tail.position);
        let verdicts: Vec<_> = (head..tail)
            .map(|at| self.test(at, &mut *matches))
            .collect();
        let mut removed = Vec::with_capacity(verdicts.iter().filter(|&&goes| goes).count());

        // The rest close up towards the tail.
        for (position, goes) in (head..tail).rev().zip(verdicts.into_iter().rev()) {
            // SAFETY: `position` holds an item, and the `removed.len()` slots after it are vacant.
            unsafe {
                match (goes, removed.len() as u64) {
                    (true, _) => removed.push(self.slots().at(position).read()),
                    (false, 0) => {}
                    (false, gap) => self.shift(position, position + gap),
                }
            }
        }
        self.head.position += removed.len() as u64;
        removed.reverse();
        removed
    }

    pub(super) fn remove_one(&mut self, matches: &dyn Fn(&T) -> bool) -> Option<T> {
        let (head, tail) = (self.head.position, self.tail.position);
        let found = find_from_both_ends(head..tail, |position| self.test(position, matches))?;

        // SAFETY: `found` holds an item. The gap that it leaves moves to the nearer end, one
        // neighbour at a time, and that end then steps past it.
        unsafe {
            let item = self.slots().at(found).read();
            if found - head < tail - found {
                (head..found).rev().for_each(|at| self.shift(at, at + 1));
                self.head.position += 1;
            } else {
                (found + 1..tail).for_each(|at| self.shift(at, at - 1));
                self.slots().at(tail - 1).unstamp();
                self.tail.position -= 1;
                self.tail.notes(|notes| notes.steps_back += 1);
            }
            Some(item)
        }
    }
}
