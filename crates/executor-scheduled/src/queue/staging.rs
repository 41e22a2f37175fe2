//! Where distant timers wait, unsorted, so that those that are cancelled never reach the heap.
//!
//! Timers whose delays differ by at most a quarter share a *bucket*, in order of arrival. That is
//! nearly their order of deadline, so the first one tells how soon any of them can be due. Adding
//! and cancelling are O(1), and touch no other timer.
//!
//! The workers move a bucket's timers to the heap ahead of time and a batch at once, so that
//! neither a due task nor a submitter waits for a large bucket.

use super::heap::{Entry, Heap};
use super::slots::Slots;
use executor_core::runtime::{Moment, RawTask, RunRef, Timer};

/// A timer is staged if its delay is at least 2 to this power, in nanoseconds: 17 ms.
const MIN_DELAY_LOG: u32 = 24;
/// There are four for each doubling of the delay. All delays above two years share the last.
const BUCKETS: usize = 128;
/// A staged timer's `position` is this flag, then its bucket's index, and then its slot's number.
const STAGED: u32 = 1 << 31;
const SLOT_BITS: u32 = 24;
/// How many timers a worker moves ahead of time before it releases the lock.
pub(super) const BATCH: usize = 32;
/// The time that is allowed for moving one timer, in nanoseconds. It takes about a fifth of that.
const MOVE_NANOS: u64 = 250;
/// The time that is allowed for the worker to wake, in nanoseconds.
const MIN_LEAD: u64 = 2_000_000;

/// All times are in nanoseconds, as in [`Moment::to_bits`].
struct Bucket {
    slots: Slots<Entry, { (1 << SLOT_BITS) - 1 }>,
    /// No timer is due before this.
    earliest: u64,
    /// No timer is due after this.
    latest: u64,
    /// No timer is due more than this much sooner than one that arrived before it.
    disorder: u64,
}

impl Bucket {
    #[inline]
    fn note_deadline(&mut self, due: u64) {
        if self.slots.len() == 0 {
            (self.earliest, self.latest, self.disorder) = (due, due, 0);
        }
        self.earliest = self.earliest.min(due);
        self.latest = self.latest.max(due);
        self.disorder = self.disorder.max(self.latest - due);
    }

    /// Raises `earliest` as far as the first timer allows, and returns it.
    fn refresh(&mut self) -> Option<u64> {
        let first = self.slots.front()?.due.to_bits();
        self.earliest = self.earliest.max(first.saturating_sub(self.disorder));
        Some(self.earliest)
    }

    /// About how many timers must be in the heap before the earliest is known: those that arrived
    /// within `disorder` of each other. Timeouts of one length are in order, and need none.
    #[inline]
    fn unordered(&self) -> u64 {
        let span = self.latest.saturating_sub(self.earliest) | 1;
        (self.slots.len() as u64) >> span.ilog2().saturating_sub((self.disorder | 1).ilog2() + 1)
    }

    /// How long before `earliest` the move to the heap begins.
    /// It grows in steps, because each change wakes the leader.
    #[inline]
    fn lead(&self) -> u64 {
        MIN_LEAD + self.unordered().next_power_of_two() * MOVE_NANOS
    }

    #[inline]
    fn alarm(&self) -> Moment {
        Moment::from_bits(self.earliest.saturating_sub(self.lead()))
    }

    /// When a move that has begun must go on. The pauses let submitters have the lock, which a
    /// worker that took it again at once would keep from them.
    fn next_batch(&self) -> Moment {
        let needed = MIN_LEAD / 2 + self.unordered() * MOVE_NANOS;
        Moment::from_bits(self.earliest.saturating_sub(needed))
    }
}

pub(crate) struct Staging {
    /// Those that have been used, so that an unused one takes no memory.
    buckets: Vec<Bucket>,
    /// For each range of delays, the index of its bucket, or else `u8::MAX`.
    indices: [u8; BUCKETS],
    /// The first of the buckets' alarms, each as of at most a batch ago. A cancel leaves it as it is.
    alarm: Moment,
}

impl Staging {
    pub(crate) fn new() -> Self {
        Self {
            buckets: Vec::new(),
            indices: [u8::MAX; BUCKETS],
            alarm: Moment::NEVER,
        }
    }

    /// When [`Self::advance`] must be called. It is before every deadline here.
    #[inline]
    pub(crate) fn alarm(&self) -> Moment {
        self.alarm
    }

    /// The entries that are due by `now`. It looks only into buckets that may have some.
    pub(crate) fn due_by(&self, now: Moment) -> impl Iterator<Item = &Entry> {
        (self.buckets.iter())
            .filter(move |bucket| bucket.earliest <= now.to_bits())
            .flat_map(|bucket| bucket.slots.iter())
            .filter(move |entry| entry.due <= now)
    }

    /// Adds a timer that is due in `delay` nanoseconds. If that is soon, it goes to `heap`.
    #[inline]
    pub(crate) fn push(&mut self, entry: Entry, delay: u64, heap: &mut Heap) {
        let Some(index) = self.bucket_for(delay) else {
            return heap.push(entry);
        };
        let bucket = &mut self.buckets[index];
        let position = STAGED | (index as u32) << SLOT_BITS | bucket.slots.next_number();
        entry.timer.raw().set_position(position);
        let before = (bucket.earliest, bucket.disorder);
        bucket.note_deadline(entry.due.to_bits());
        bucket.slots.push(entry);
        // The lead has room for a batch more, so it need not follow each timer.
        if before != (bucket.earliest, bucket.disorder) || bucket.slots.len() % BATCH == 1 {
            self.alarm = self.alarm.min(bucket.alarm());
        }
    }

    pub(crate) fn get(&mut self, timer: &RawTask) -> Option<&mut Entry> {
        let entry = self.bucket_of(timer)?.slots.get(timer.position());
        entry.filter(|entry| entry.timer.raw().is(timer))
    }

    /// Removes a timer, if it is here.
    ///
    /// Empty slots are freed only at a bucket's ends. So once three in four are empty, each removal
    /// also moves the oldest timers to `heap`, faster than removals can empty slots.
    #[inline]
    pub(crate) fn remove(&mut self, timer: &RawTask, heap: &mut Heap) -> Option<RunRef<Timer>> {
        let slots = &mut self.bucket_of(timer)?.slots;
        let entry = slots.remove_if(timer.position(), |entry| entry.timer.raw().is(timer))?;
        if slots.is_sparse() {
            (0..2)
                .filter_map(|_| slots.pop())
                .for_each(|oldest| heap.push(oldest));
        }
        Some(entry.timer)
    }

    /// Changes a timer's deadline where it is, unless it would be the first of its bucket.
    pub(crate) fn set_due(&mut self, timer: &RawTask, due: Moment) -> Option<()> {
        self.get(timer)?;
        let bucket = self.bucket_of(timer)?;
        let disorder = due.to_bits().checked_sub(bucket.refresh()?)?;
        bucket.disorder = bucket.disorder.max(disorder);
        bucket.note_deadline(due.to_bits());
        bucket.slots.get(timer.position())?.due = due;
        self.alarm = bucket.alarm().min(self.alarm);
        Some(())
    }

    /// Moves timers to `heap`, so that if any timer is due by `now`, the earliest is first there.
    /// Then it moves a batch of those that will be due soon.
    #[cold]
    pub(crate) fn advance(&mut self, now: Moment, heap: &mut Heap) {
        let mut batch = BATCH;
        self.alarm = Moment::NEVER;
        for bucket in &mut self.buckets {
            // Going twice as far as the alarm asks keeps the wake-ups apart.
            let soon = now.to_bits().saturating_add(2 * bucket.lead());
            while let Some(earliest) = bucket.refresh() {
                let first = heap
                    .entries()
                    .first()
                    .map_or(now, |first| first.due.min(now));
                if earliest > soon {
                    self.alarm = self.alarm.min(bucket.alarm());
                    break;
                } else if earliest > first.to_bits() {
                    // Workers that are behind gain nothing from a larger heap.
                    if batch == 0 || earliest <= now.to_bits() {
                        self.alarm = self.alarm.min(bucket.next_batch());
                        break;
                    }
                    batch -= 1;
                }
                heap.push(bucket.slots.pop().expect("it has a first timer"));
            }
        }
    }

    #[inline]
    fn bucket_of(&mut self, timer: &RawTask) -> Option<&mut Bucket> {
        (self.buckets).get_mut(((timer.position() ^ STAGED) >> SLOT_BITS) as usize)
    }

    #[inline]
    fn bucket_for(&mut self, delay: u64) -> Option<usize> {
        let log = delay.checked_ilog2().filter(|&log| log >= MIN_DELAY_LOG)?;
        let range = 4 * (log - MIN_DELAY_LOG) as usize + (delay >> (log - 2) & 3) as usize;
        let index = &mut self.indices[range.min(BUCKETS - 1)];
        if *index == u8::MAX {
            *index = self.buckets.len() as u8;
            self.buckets.push(Bucket {
                slots: Slots::new(),
                earliest: 0,
                latest: 0,
                disorder: 0,
            });
        }
        Some(usize::from(*index)).filter(|&index| !self.buckets[index].slots.is_full())
    }
}
