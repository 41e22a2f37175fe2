//! Where a computing thread keeps its work.
//!
//! Desks belong to the pool. A thread that leaves returns its desk with any tasks still on it, and
//! thieves go on visiting it. So the list only grows, to the most threads that there have been.

use super::Pool;
use crate::join::{Board, Offers};
use crate::queue::{Line, OwnTasks, ThievesEnd};
use executor_core::runtime::WorkerMetrics;
use executor_core::sync::Ordering::{Acquire, Relaxed, Release};
use executor_core::sync::{Arc, AtomicU64, AtomicUsize, CachePadded, Mutex};
use std::cell::{Ref, RefCell};

/// The side of a desk that everybody sees.
pub(crate) struct Desk {
    pub(crate) number: usize,
    pub(crate) board: Arc<Board>,
    pub(crate) tasks: Line<ThievesEnd>,
    pub(crate) pushes: CachePadded<OwnCount>,
    pub(crate) steals: CachePadded<OwnCount>,
}

/// The side that only the thread at the desk uses.
pub(crate) struct Drawers {
    pub(crate) desk: Arc<Desk>,
    pub(crate) offers: Offers,
    pub(crate) tasks: OwnTasks,
    pub(crate) tally: Arc<WorkerMetrics>,
    /// A copy of the list, so that a search takes no lock.
    known: RefCell<Arc<[Arc<Desk>]>>,
}

/// A count with one writer, which therefore needs no read-modify-write.
#[derive(Default)]
pub(crate) struct OwnCount(AtomicU64);

#[derive(Default)]
pub(crate) struct Desks {
    /// Mirrors the length of `all`.
    count: CachePadded<AtomicUsize>,
    all: Mutex<Arc<[Arc<Desk>]>>,
    vacant: Mutex<Vec<Drawers>>,
}

impl Desk {
    pub(crate) fn has_work(&self) -> bool {
        !self.board.is_empty() || !self.tasks.is_empty()
    }
}

impl OwnCount {
    #[inline]
    pub(crate) fn increment(&self) {
        self.0.store(self.0.load(Relaxed) + 1, Release);
    }

    pub(crate) fn get(&self) -> u64 {
        self.0.load(Acquire)
    }
}

impl Desks {
    pub(crate) fn all(&self) -> Arc<[Arc<Desk>]> {
        Arc::clone(&self.all.lock())
    }

    /// Like [`Self::all`], from the copy in `drawers`. Drop the result before running a task.
    pub(crate) fn seen_from<'a>(&self, drawers: &'a Drawers) -> Ref<'a, [Arc<Desk>]> {
        if drawers.known.borrow().len() != self.count.load(Relaxed) {
            drawers.known.replace(self.all());
        }
        Ref::map(drawers.known.borrow(), |known| &**known)
    }

    pub(crate) fn vacate(&self, drawers: Drawers) {
        self.vacant.lock().push(drawers);
    }
}

impl Pool {
    pub(crate) fn occupy_desk(&self) -> Drawers {
        let vacant = self.desks.vacant.lock().pop();
        vacant.unwrap_or_else(|| self.add_desk())
    }

    #[cold]
    fn add_desk(&self) -> Drawers {
        let (offers, (tasks, line)) = (Offers::new(), OwnTasks::new());
        let tally = self.ledger.open();
        let mut all = self.desks.all.lock();
        let desk = Arc::new(Desk {
            number: all.len(),
            board: Arc::clone(offers.board()),
            tasks: line,
            pushes: CachePadded::default(),
            steals: CachePadded::default(),
        });
        *all = all.iter().chain([&desk]).cloned().collect();
        self.desks.count.store(all.len(), Relaxed);
        Drawers {
            desk,
            offers,
            tasks,
            tally,
            known: RefCell::new(Arc::clone(&all)),
        }
    }
}
