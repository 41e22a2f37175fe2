//! The virtual threads that have begun and not ended. A suspended one is in no queue, so this is
//! how a shutdown knows to wait for it, and how `shutdown_now` finds it.

use executor_core::runtime::RawTask;
use executor_core::sync::BackOffMutex;
use std::collections::BTreeSet;

/// The registry gives memory back a page at a time, so a few survivors do not pin it all.
const PAGE: usize = 64;

#[derive(Default)]
pub(crate) struct Registry(BackOffMutex<Pages>);

#[derive(Default)]
struct Pages {
    pages: Vec<Page>,
    /// The pages with a free slot. The lowest is used first, so that the highest empty.
    not_full: BTreeSet<usize>,
    len: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Page {
    /// One bit for each slot that is in use.
    used: u64,
    slots: Option<Box<[Option<RawTask>; PAGE]>>,
}

/// A virtual thread's place in the registry.
#[derive(Clone, Copy)]
pub(crate) struct Key(u32);

impl Registry {
    /// Returns `None` once it is closed.
    pub(crate) fn insert(&self, thread: &RawTask) -> Option<Key> {
        let all = &mut *self.0.lock();
        if all.is_closed {
            return None;
        }
        let number = all.not_full.first().copied().unwrap_or_else(|| {
            all.not_full.insert(all.pages.len());
            all.pages.push(Page::default());
            all.pages.len() - 1
        });
        let page = &mut all.pages[number];
        let slot = page.used.trailing_ones() as usize;
        let key = Key(u32::try_from(number * PAGE + slot).ok()?);
        let empty = || Box::new([const { None }; PAGE]);
        page.slots.get_or_insert_with(empty)[slot] = Some(thread.clone());
        page.used |= 1 << slot;
        if page.used == u64::MAX {
            all.not_full.pop_first();
        }
        all.len += 1;
        Some(key)
    }

    /// Returns the registry's reference, so that it is dropped outside the lock.
    pub(crate) fn remove(&self, Key(key): Key) -> Option<RawTask> {
        let (number, slot) = (key as usize / PAGE, key as usize % PAGE);
        let all = &mut *self.0.lock();
        let page = &mut all.pages[number];
        let thread = page.slots.as_mut()?[slot].take();
        if page.used == u64::MAX {
            all.not_full.insert(number);
        }
        page.used &= !(1 << slot);
        all.len -= 1;
        if page.used == 0 && number > 0 {
            page.slots = None;
            while all.pages.last().is_some_and(|last| last.slots.is_none()) {
                all.pages.pop();
                all.not_full.pop_last();
            }
            if all.pages.len() < all.pages.capacity() / 4 {
                all.pages.shrink_to_fit();
            }
        }
        thread
    }

    pub(crate) fn len(&self) -> usize {
        self.0.lock().len
    }

    /// Closes it, and cancels every thread. Each removes itself when it is next run.
    pub(crate) fn cancel_all(&self) {
        let mut all = self.0.lock();
        all.is_closed = true;
        let pages = all.pages.iter().filter_map(|page| page.slots.as_deref());
        let threads: Vec<_> = pages.flatten().flatten().cloned().collect();
        drop(all);
        for thread in threads {
            thread.cancel_and_interrupt();
        }
    }

    /// Closes it if it is empty and `agrees` does. No thread can be woken during that call.
    pub(crate) fn close_if_empty(&self, agrees: impl FnOnce() -> bool) -> bool {
        let mut all = self.0.lock();
        let closes = all.len == 0 && agrees();
        all.is_closed |= closes;
        closes
    }
}

#[cfg(all(test, not(executor_loom)))]
mod tests {
    use super::*;
    use executor_core::FutureTask;

    #[test]
    fn a_survivor_keeps_only_its_own_page() {
        let (registry, (_task, handle)) = (Registry::default(), FutureTask::new(|| ()).split());
        let mut keys = Vec::from_iter((0..10_000).filter_map(|_| registry.insert(handle.raw())));
        let survivor = keys.pop().unwrap();
        assert!(keys.into_iter().all(|key| registry.remove(key).is_some()));
        let has_slots = |page: &&Page| page.slots.is_some();
        assert_eq!(registry.0.lock().pages.iter().filter(has_slots).count(), 2);
        registry.remove(survivor);
        assert_eq!((registry.len(), registry.0.lock().pages.len()), (0, 1));
        assert_eq!(registry.insert(handle.raw()).unwrap().0, 0);
    }
}
