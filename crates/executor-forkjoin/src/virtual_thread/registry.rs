//! The virtual threads that have begun and not ended. A suspended one is in no queue, so this is
//! how a shutdown knows to wait for it, and how `shutdown_now` finds it.

use executor_core::runtime::RawTask;
use executor_core::sync::Mutex;

/// How many places an empty registry keeps.
const KEPT_PLACES: usize = 1024;

#[derive(Default)]
pub(crate) struct Registry(Mutex<Book>);

#[derive(Default)]
struct Book {
    places: Vec<Option<RawTask>>,
    free: Vec<u32>,
    is_closed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Key(u32);

impl Book {
    fn len(&self) -> usize {
        self.places.len() - self.free.len()
    }
}

impl Registry {
    /// Returns `None` once it is closed.
    pub(super) fn enter(&self, thread: &RawTask) -> Option<Key> {
        let mut book = self.0.lock();
        if book.is_closed {
            return None;
        }
        let index = book.free.pop().or_else(|| {
            let index = u32::try_from(book.places.len()).ok()?;
            book.places.push(None);
            Some(index)
        })?;
        book.places[index as usize] = Some(thread.clone());
        Some(Key(index))
    }

    pub(super) fn leave(&self, Key(index): Key) {
        let mut book = self.0.lock();
        let _dropped_after_the_lock = book.places[index as usize].take();
        book.free.push(index);
        if book.len() == 0 && book.places.len() > KEPT_PLACES {
            (book.places, book.free) = Default::default();
        }
        drop(book);
    }

    pub(crate) fn len(&self) -> usize {
        self.0.lock().len()
    }

    /// Closes it, and cancels every thread. Each leaves on its next turn.
    pub(crate) fn cancel_all(&self) {
        let mut book = self.0.lock();
        book.is_closed = true;
        let threads: Vec<_> = book.places.iter().flatten().cloned().collect();
        drop(book);
        for thread in threads {
            thread.cancel_and_interrupt();
        }
    }

    /// Closes it if it is empty and `agrees` does. No thread can be woken during that call.
    pub(crate) fn close_if_empty(&self, agrees: impl FnOnce() -> bool) -> bool {
        let mut book = self.0.lock();
        let closes = book.len() == 0 && agrees();
        book.is_closed |= closes;
        closes
    }
}
