//! The pool's shared queue, and the bound on what outsiders put in it.

use super::{Entry, Injector, Line};
use executor_core::runtime::{Waiters, WakeOrder};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{AtomicU64, CachePadded, fence};

const CLOSED: u64 = 1 << 63;

/// An outsider is first *admitted*, and then pushes. One word counts admissions and says whether
/// the pool is shut down, so a task is either refused or counted before the shutdown. The pool
/// does not terminate while a counted task is missing.
pub(crate) struct Inbox {
    pub(crate) line: Line<Injector<Entry>>,
    pub(crate) capacity: usize,
    /// Submitters that are waiting for room.
    pub(crate) room: CachePadded<Waiters>,
    admitted: CachePadded<AtomicU64>,
    /// How many of the admitted have given their room back.
    departed: CachePadded<AtomicU64>,
    /// Like `admitted`, for the tasks that take no room.
    awaited: CachePadded<AtomicU64>,
}

/// The pool has been shut down.
pub(crate) struct Closed;

impl Inbox {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            line: Line::new(Injector::new()),
            capacity,
            room: Waiters::new(WakeOrder::OldestFirst).into(),
            admitted: CachePadded::default(),
            departed: CachePadded::default(),
            awaited: CachePadded::default(),
        }
    }

    /// Takes room for one task. `Ok(false)` means that there is none.
    #[inline]
    pub(crate) fn admit(&self) -> Result<bool, Closed> {
        Self::admit_if(&self.admitted, |admitted| {
            self.occupancy(admitted) < self.capacity as u64
        })
    }

    /// Admits a task that takes no room, because its submitter waits for it.
    #[inline]
    pub(crate) fn admit_awaited(&self) -> Result<(), Closed> {
        Self::admit_if(&self.awaited, |_| true).map(drop)
    }

    #[inline]
    fn admit_if(count: &AtomicU64, has_room: impl Fn(u64) -> bool) -> Result<bool, Closed> {
        let mut seen = count.load(SeqCst);
        while seen & CLOSED == 0 {
            if !has_room(seen) {
                return Ok(false);
            }
            match count.compare_exchange(seen, seen + 1, SeqCst, SeqCst) {
                Ok(_) => return Ok(true),
                Err(actual) => seen = actual,
            }
        }
        Err(Closed)
    }

    #[inline]
    pub(crate) fn push(&self, entry: Entry) {
        self.line.source.push(entry);
    }

    /// Gives back the room of an admitted task.
    #[inline]
    pub(crate) fn depart(&self) {
        self.departed.fetch_add(1, SeqCst);
        fence(SeqCst);
        (self.room).notify(|| self.occupancy(self.admitted()) <= self.capacity as u64 / 2);
    }

    /// Whether [`Self::admit`] would answer anything but "no room".
    pub(crate) fn has_answer(&self) -> bool {
        self.is_closed() || self.occupancy(self.admitted()) < self.capacity as u64
    }

    #[inline]
    fn occupancy(&self, admitted: u64) -> u64 {
        admitted.saturating_sub(self.departed.load(Relaxed))
    }

    #[inline]
    fn admitted(&self) -> u64 {
        self.admitted.load(SeqCst) & !CLOSED
    }

    /// How many tasks have been admitted, with or without room.
    pub(crate) fn accepted(&self) -> u64 {
        self.admitted() + (self.awaited.load(SeqCst) & !CLOSED)
    }

    pub(crate) fn close(&self) {
        self.awaited.fetch_or(CLOSED, SeqCst);
        self.admitted.fetch_or(CLOSED, SeqCst);
        self.room.notify_all();
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.admitted.load(SeqCst) & CLOSED != 0
    }
}
