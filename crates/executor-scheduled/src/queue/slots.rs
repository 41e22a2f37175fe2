//! A first-in, first-out list from which any item can be removed in O(1).

use executor_core::sync::prefetch_after;
use std::collections::VecDeque;

/// So many slots are never worth giving back.
const FEW: usize = 64;

/// Each item has a number for as long as it is here. Removing it leaves its slot empty.
///
/// Numbers wrap round, and only the bits in `MASK` count, so there may be at most `MASK` slots.
/// Invariant: the first and the last slot are not empty.
pub(crate) struct Slots<T, const MASK: u32 = { u32::MAX }> {
    slots: VecDeque<Option<T>>,
    /// The number of the first slot.
    first: u32,
    len: usize,
}

impl<T, const MASK: u32> Slots<T, MASK> {
    pub(crate) const fn new() -> Self {
        Self {
            slots: VecDeque::new(),
            first: 0,
            len: 0,
        }
    }

    /// How many items there are.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.slots.len() >= MASK as usize
    }

    /// Whether more than three slots in four are empty.
    #[inline]
    pub(crate) fn is_sparse(&self) -> bool {
        self.slots.len() > 4 * self.len + FEW
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }

    #[inline]
    pub(crate) fn front(&self) -> Option<&T> {
        self.slots.front()?.as_ref()
    }

    #[inline]
    pub(crate) fn get(&mut self, number: u32) -> Option<&mut T> {
        self.slot(number)?.as_mut()
    }

    /// The number that the next item will get.
    #[inline]
    pub(crate) fn next_number(&self) -> u32 {
        self.first.wrapping_add(self.slots.len() as u32) & MASK
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if self.slots.len() == self.slots.capacity() {
            self.slots.reserve_exact((self.slots.len() / 2).max(4));
        }
        self.slots.push_back(Some(item));
        // With dozens of lists in use at once, the CPU does not see that each goes in order.
        self.slots.back().into_iter().for_each(prefetch_after);
        self.len += 1;
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.remove_if(self.first, |_| true)
    }

    #[inline]
    pub(crate) fn remove_if(&mut self, number: u32, is_it: impl FnOnce(&T) -> bool) -> Option<T> {
        let slot = self.slot(number)?;
        prefetch_after(slot);
        let item = slot.take_if(|item| is_it(item))?;
        self.len -= 1;
        self.trim();
        Some(item)
    }

    /// Frees the empty slots at both ends, and the memory that a burst has left.
    #[inline]
    fn trim(&mut self) {
        while let Some(None) = self.slots.back() {
            self.slots.pop_back();
        }
        while let Some(None) = self.slots.front() {
            self.slots.pop_front();
            self.first = self.first.wrapping_add(1);
        }
        if self.slots.capacity() > 8 * self.slots.len() + 2 * FEW {
            self.slots.shrink_to(2 * self.slots.len() + FEW);
        }
    }

    /// Removes all items, oldest first.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = T> + use<T, MASK> {
        self.len = 0;
        std::mem::take(&mut self.slots).into_iter().flatten()
    }

    #[inline]
    fn slot(&mut self, number: u32) -> Option<&mut Option<T>> {
        (self.slots).get_mut((number.wrapping_sub(self.first) & MASK) as usize)
    }
}
