//! The pool's shared queue, and the bound on what other threads put in it.

use super::backend::Injector;
use super::entry::Entry;
use super::task_queue::TaskQueue;
use executor_core::ConfigError;
use executor_core::runtime::{Waiters, WakeOrder};
use executor_core::sync::Ordering::{Relaxed, SeqCst};
use executor_core::sync::{AtomicU64, AtomicUsize, CachePadded, fence};

const CLOSED: u64 = 1 << 63;

/// A task from outside is first *admitted*, and then pushed. One word counts admissions and says
/// whether the pool is shut down, so a task is either refused or counted before the shutdown. The
/// pool does not terminate while a counted task is missing.
pub(crate) struct SubmissionQueue {
    pub(crate) tasks: TaskQueue<Injector<Entry>>,
    capacity: AtomicUsize,
    /// Submitters that are waiting for room.
    pub(crate) room: CachePadded<Waiters>,
    admitted: CachePadded<AtomicU64>,
    /// A past value of `departed`. While it shows room, submitters keep off the workers' cache line.
    /// Any past value will do, so the model checker need not see it.
    departed_before: CachePadded<std::sync::atomic::AtomicU64>,
    /// How many of the admitted have given their room back.
    departed: CachePadded<AtomicU64>,
    /// Like `admitted`, for the tasks that take no room.
    awaited: CachePadded<AtomicU64>,
}

/// The pool has been shut down.
pub(crate) struct Closed;

pub(crate) fn check_capacity(capacity: usize) -> Result<(), ConfigError> {
    let refusal = || ConfigError::new("queue_capacity is 0; it must be at least 1");
    (capacity > 0).then_some(()).ok_or_else(refusal)
}

impl SubmissionQueue {
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            tasks: TaskQueue::new(Injector::default()),
            capacity: AtomicUsize::new(capacity),
            room: Waiters::new(WakeOrder::OldestFirst).into(),
            admitted: CachePadded::default(),
            departed_before: CachePadded::default(),
            departed: CachePadded::default(),
            awaited: CachePadded::default(),
        }
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity.load(Relaxed)
    }

    pub(crate) fn set_capacity(&self, capacity: usize) {
        self.capacity.store(capacity, Relaxed);
        self.room.notify_all();
    }

    /// Takes room for one task. `Ok(false)` means that there is none. Each idle worker is room too.
    #[inline]
    pub(crate) fn admit(&self, idle_workers: impl Fn() -> usize) -> Result<bool, Closed> {
        Self::admit_if(&self.admitted, |admitted| {
            self.has_room(admitted, &idle_workers)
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

    /// A worker calls [`Self::depart`] and then stops being idle. This reads the two in the opposite
    /// order, so no task is counted both as queued and as running.
    #[inline]
    fn has_room(&self, admitted: u64, idle_workers: impl Fn() -> usize) -> bool {
        let at_most = admitted.saturating_sub(self.departed_before.load(Relaxed));
        at_most < self.capacity() as u64 || self.has_room_now(admitted, idle_workers)
    }

    #[inline(never)]
    fn has_room_now(&self, admitted: u64, idle_workers: impl Fn() -> usize) -> bool {
        let departed = self.departed.load(Relaxed);
        if admitted.saturating_sub(departed) < self.capacity() as u64 {
            self.departed_before.store(departed, Relaxed);
            true
        } else {
            let limit = self.capacity().saturating_add(idle_workers());
            self.occupancy(admitted) < limit
        }
    }

    #[inline]
    pub(crate) fn push(&self, entry: Entry) {
        self.tasks.back.push(entry);
    }

    /// Gives back the room of an admitted task.
    #[inline]
    pub(crate) fn depart(&self) {
        self.count_departure();
        self.notify_room();
    }

    /// The half of [`Self::depart`] that may be done under a lock.
    #[inline]
    pub(crate) fn count_departure(&self) {
        self.departed.fetch_add(1, SeqCst);
    }

    /// The other half, which runs wakers.
    #[inline]
    pub(crate) fn notify_room(&self) {
        fence(SeqCst);
        (self.room).notify(|| self.room_taken() <= self.capacity() / 2);
    }

    /// Whether [`Self::admit`] would answer anything but "no room".
    pub(crate) fn has_answer(&self, idle_workers: impl Fn() -> usize) -> bool {
        self.is_closed() || self.has_room(self.admitted(), idle_workers)
    }

    /// How many queued tasks count towards the bound.
    #[inline]
    pub(crate) fn room_taken(&self) -> usize {
        self.occupancy(self.admitted())
    }

    #[inline]
    fn occupancy(&self, admitted: u64) -> usize {
        admitted.saturating_sub(self.departed.load(Relaxed)) as usize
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
