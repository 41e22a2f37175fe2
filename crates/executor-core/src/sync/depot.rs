//! The recycler's shared store. The name is that of Bonwick's slab allocator.

use super::Ordering::Relaxed;
use super::backend::{AtomicBool, Mutex};

/// A bounded store through which threads pass batches of free blocks to each other.
#[derive(Debug)]
pub struct Depot<B> {
    blocks: Mutex<Vec<B>>,
    /// A hint, which spares a burst the lock.
    is_stocked: AtomicBool,
    batch: usize,
    limit: usize,
}

impl<B> Depot<B> {
    /// Creates an empty one that holds at most `limit` blocks, a multiple of `batch`.
    pub fn new(batch: usize, limit: usize) -> Self {
        Self {
            blocks: Mutex::default(),
            is_stocked: AtomicBool::new(false),
            batch,
            limit,
        }
    }

    /// Whether a [`fetch`](Self::fetch) is worth trying. The answer can be out of date.
    #[inline]
    pub fn seems_stocked(&self) -> bool {
        self.is_stocked.load(Relaxed)
    }

    /// Moves a batch into `list`, if there is one.
    pub fn fetch(&self, list: &mut Vec<B>) {
        let mut blocks = self.blocks.lock();
        let rest = blocks.len().saturating_sub(self.batch);
        list.extend(blocks.drain(rest..));
        self.is_stocked.store(rest > 0, Relaxed);
    }

    /// Takes the first batch of `list`, or returns `false` because there is no room.
    pub fn deposit(&self, list: &mut Vec<B>) -> bool {
        let mut blocks = self.blocks.lock();
        let has_room = blocks.len() < self.limit;
        if has_room {
            blocks.extend(list.drain(..self.batch));
            self.is_stocked.store(true, Relaxed);
        }
        has_room
    }

    /// The number of blocks in it.
    pub fn count(&self) -> usize {
        self.blocks.lock().len()
    }
}
