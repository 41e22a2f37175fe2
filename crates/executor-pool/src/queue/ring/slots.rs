//! The ring's memory.
#![allow(unsafe_code)]

use executor_core::sync::Ordering::{Acquire, Relaxed, Release};
use executor_core::sync::{AtomicU64, UnsafeCell};
use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

const CACHE_LINE: usize = 64;

/// A power of two of slots. Position `p` lives in slot `p % count`. It does not drop the items.
///
/// It is not a boxed slice because it must start on a cache line: each task then has one to itself.
pub(super) struct Slots<T> {
    first: NonNull<Slot<T>>,
    count: usize,
}

pub(super) struct Slot<T> {
    /// One more than the position last written here. It tells a consumer that its item has
    /// arrived, so that consumers never need the producers' cache line.
    stamp: AtomicU64,
    item: UnsafeCell<MaybeUninit<T>>,
}

#[cfg(not(any(executor_loom, executor_shuttle)))]
const _: () = assert!(size_of::<Slot<executor_core::Task>>() <= CACHE_LINE);

impl<T> Slots<T> {
    pub(super) fn new(count: usize) -> Self {
        assert!(count.is_power_of_two());
        let layout = Self::layout(count);
        // SAFETY: the layout's size is not zero, since there is a slot and it has a stamp.
        let first = NonNull::new(unsafe { alloc::alloc(layout) }.cast::<Slot<T>>())
            .unwrap_or_else(|| alloc::handle_alloc_error(layout));
        for index in 0..count {
            let empty = Slot {
                stamp: AtomicU64::new(0),
                item: UnsafeCell::new(MaybeUninit::uninit()),
            };
            // SAFETY: the allocation has room for `count` slots.
            unsafe { first.add(index).write(empty) };
        }
        Self { first, count }
    }

    fn layout(count: usize) -> Layout {
        (Layout::array::<Slot<T>>(count).and_then(|array| array.align_to(CACHE_LINE)))
            .expect("the queue has outgrown the address space")
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn at(&self, position: u64) -> &Slot<T> {
        // SAFETY: the masked index is below `count`, and all slots were initialised.
        unsafe { (self.first.add(position as usize & (self.count - 1))).as_ref() }
    }
}

impl<T> Drop for Slots<T> {
    fn drop(&mut self) {
        // SAFETY: `new` allocated and initialised exactly this.
        unsafe {
            ptr::slice_from_raw_parts_mut(self.first.as_ptr(), self.count).drop_in_place();
            alloc::dealloc(self.first.as_ptr().cast(), Self::layout(self.count));
        }
    }
}

impl<T> Slot<T> {
    /// Whether the item of `position` has been written. If so, it is visible.
    #[inline]
    pub(super) fn holds(&self, position: u64) -> bool {
        self.stamp.load(Acquire) == position + 1
    }

    /// Makes [`Self::holds`] false, for a slot that is vacant.
    pub(super) fn unstamp(&self) {
        self.stamp.store(0, Relaxed);
    }

    /// # Safety
    ///
    /// The slot is vacant, and no other thread uses its item until it has seen the stamp.
    #[inline]
    pub(super) unsafe fn write(&self, position: u64, item: T) {
        // SAFETY: as required.
        (self.item).with_mut(|slot| unsafe { slot.write(MaybeUninit::new(item)) });
        self.stamp.store(position + 1, Release);
    }

    /// # Safety
    ///
    /// The slot holds an item, which no other thread uses. It is vacant afterwards.
    #[inline]
    pub(super) unsafe fn read(&self) -> T {
        // SAFETY: as required.
        self.item.with(|slot| unsafe { slot.read().assume_init() })
    }

    /// # Safety
    ///
    /// The slot holds an item, which no other thread uses.
    pub(super) unsafe fn inspect<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        // SAFETY: as required.
        (self.item).with(|slot| look(unsafe { (*slot).assume_init_ref() }))
    }
}
