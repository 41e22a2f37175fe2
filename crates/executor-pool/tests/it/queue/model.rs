//! Each queue against a sorted list, on random sequences of calls.

use super::{Item, item, lookup};
use executor_pool::ManualClock;
use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, Delayed, LinkedBlockingDeque,
    LinkedBlockingQueue, OfferError, PriorityBlockingQueue, SynchronousQueue, TakeError,
};
use executor_testkit::Background;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Duration;

/// An item that owns something, so that a leak or a second drop shows in the count.
#[derive(Debug)]
struct Owned {
    item: Item,
    _share: Arc<()>,
}

impl Delayed for Owned {
    fn delay(&self) -> Duration {
        self.item.delay()
    }
}

#[derive(Debug, Clone)]
enum Call {
    /// Bursts make a ring grow, wrap around and shrink.
    Offer {
        count: usize,
        key: u8,
    },
    Poll {
        count: usize,
    },
    OfferWithZeroTimeout,
    PollWithZeroTimeout,
    RemoveMultiplesOf(u32),
    RemoveUntilPanic {
        after: usize,
    },
    Lookup(prop::sample::Index),
    SetCapacity(usize),
    Drain,
    Close,
    OfferFirst,
    PollLast,
    Advance {
        seconds: u8,
    },
}

fn capacity() -> impl Strategy<Value = usize> {
    prop_oneof![1..5usize, 5..70usize, 1000..3000usize, Just(usize::MAX)]
}

fn calls() -> impl Strategy<Value = Vec<Call>> {
    let count = || prop_oneof![20 => 1..4usize, 8 => 4..40usize, 1 => 1000..2500usize];
    let call = prop_oneof![
        40 => (count(), 0..4u8).prop_map(|(count, key)| Call::Offer { count, key }),
        25 => count().prop_map(|count| Call::Poll { count }),
        4 => Just(Call::OfferWithZeroTimeout),
        4 => Just(Call::PollWithZeroTimeout),
        6 => (2..7u32).prop_map(Call::RemoveMultiplesOf),
        3 => (0..8usize).prop_map(|after| Call::RemoveUntilPanic { after }),
        15 => any::<prop::sample::Index>().prop_map(Call::Lookup),
        5 => prop_oneof![Just(0), capacity()].prop_map(Call::SetCapacity),
        1 => Just(Call::Drain),
        1 => Just(Call::Close),
        5 => Just(Call::OfferFirst),
        5 => Just(Call::PollLast),
        8 => (1..3u8).prop_map(|seconds| Call::Advance { seconds }),
    ];
    vec(call, 1..80)
}

#[derive(Clone, Copy)]
enum Order<'a> {
    Fifo,
    BothEnds(&'a LinkedBlockingDeque<Owned>),
    ByKey,
    ByDueTime(&'a ManualClock),
}

struct Model<'a> {
    order: Order<'a>,
    /// Sorted by rank, and by age among equals.
    items: VecDeque<(u64, Item)>,
    capacity: usize,
    accepted: u64,
    is_closed: bool,
    now: u64,
}

impl Model<'_> {
    fn offer(&mut self, item: Item, at_front: bool) -> Result<(), OfferError<Item>> {
        if self.is_closed {
            return Err(OfferError::Closed(item));
        }
        if self.items.len() >= self.capacity {
            return Err(OfferError::Full(item));
        }
        let rank = match self.order {
            Order::Fifo | Order::BothEnds(_) => 0,
            Order::ByKey => item.key.into(),
            Order::ByDueTime(_) => self.now + u64::from(item.key),
        };
        let place = (self.items).partition_point(|&(other, _)| !at_front && other <= rank);
        self.items.insert(place, (rank, item));
        self.accepted += 1;
        Ok(())
    }

    fn take_at(&mut self, place: usize) -> Option<Item> {
        let &(rank, item) = self.items.get(place)?;
        let is_due = !matches!(self.order, Order::ByDueTime(_)) || rank <= self.now;
        is_due.then(|| self.items.remove(place)).map(|_| item)
    }

    fn remove_if(&mut self, matches: impl Fn(&Item) -> bool) -> Vec<Item> {
        let all = self.items.iter().map(|&(_, item)| item);
        let removed = all.filter(&matches).collect();
        self.items.retain(|(_, item)| !matches(item));
        removed
    }
}

/// A queue and its model, which are given the same calls and must give the same answers.
struct Pair<'a> {
    queue: &'a dyn BlockingQueue<Owned>,
    model: Model<'a>,
    shares: &'a Arc<()>,
    next_id: u32,
}

fn bare(items: impl IntoIterator<Item = Owned>) -> Vec<Item> {
    items.into_iter().map(|owned| owned.item).collect()
}

impl Pair<'_> {
    fn offer(
        &mut self,
        key: u8,
        at_front: bool,
        offer: impl FnOnce(Owned) -> Result<(), OfferError<Owned>>,
    ) {
        self.next_id += 1;
        let (item, _share) = (
            Item {
                id: self.next_id,
                key,
            },
            Arc::clone(self.shares),
        );
        let answer = offer(Owned { item, _share }).map_err(|error| match error {
            OfferError::Full(back) => OfferError::Full(back.item),
            OfferError::Closed(back) => OfferError::Closed(back.item),
            other => panic!("{other}"),
        });
        assert_eq!(answer, self.model.offer(item, at_front));
    }

    fn expect_take(&mut self, taken: Option<Owned>, place: usize) {
        assert_eq!(taken.map(|owned| owned.item), self.model.take_at(place));
    }

    fn apply(&mut self, call: &Call) {
        let (queue, len) = (self.queue, self.model.items.len());
        match (call, self.model.order) {
            (&Call::Offer { count, key }, _) => {
                (0..count).for_each(|_| self.offer(key, false, |item| queue.offer(item)));
            }
            (&Call::Poll { count }, _) => {
                (0..count).for_each(|_| self.expect_take(queue.poll(), 0))
            }
            (Call::OfferWithZeroTimeout, _) => {
                self.offer(0, false, |item| queue.offer_timeout(item, Duration::ZERO));
            }
            (Call::PollWithZeroTimeout, _) => {
                let expected = self.model.take_at(0).ok_or(match len {
                    0 if self.model.is_closed => TakeError::Closed,
                    _ => TakeError::TimedOut,
                });
                let answer = queue.poll_timeout(Duration::ZERO);
                assert_eq!(answer.map(|owned| owned.item), expected);
            }
            (&Call::RemoveMultiplesOf(n), _) => {
                let matches = |item: &Item| item.id % n == 0;
                let removed = queue.remove_if(&mut |owned| matches(&owned.item));
                assert_eq!(bare(removed), self.model.remove_if(matches));
            }
            (&Call::RemoveUntilPanic { after }, _) if after < len => {
                let mut verdicts = (0..after).map(|_| true);
                let mut matches = |_: &_| {
                    verdicts
                        .next()
                        .unwrap_or_else(|| resume_unwind(Box::new(())))
                };
                assert!(catch_unwind(AssertUnwindSafe(|| queue.remove_if(&mut matches))).is_err());
            }
            (Call::Lookup(index), _) => {
                // One place past the end stands for an item that is not there.
                let place = index.index(len + 1);
                let wanted = self.model.items.get(place).map(|(_, item)| item.id);
                let lookup = || {
                    lookup(wanted.unwrap_or(u32::MAX), |it: &Owned| {
                        Some(it.item.id as usize)
                    })
                };
                assert_eq!(queue.contains_by_lookup(lookup()), wanted.is_some());
                self.expect_take(queue.remove_by_lookup(lookup()), place);
            }
            (Call::SetCapacity(0), _) => assert!(queue.set_capacity(0).is_err()),
            (&Call::SetCapacity(capacity), _) => {
                queue.set_capacity(capacity).unwrap();
                self.model.capacity = capacity;
            }
            (Call::Drain, _) => assert_eq!(bare(queue.drain()), self.model.remove_if(|_| true)),
            (Call::Close, _) => {
                queue.close();
                self.model.is_closed = true;
            }
            (Call::OfferFirst, Order::BothEnds(deque)) => {
                self.offer(0, true, |item| deque.offer_first(item));
            }
            (Call::PollLast, Order::BothEnds(deque)) => {
                self.expect_take(deque.poll_last(), len.saturating_sub(1));
            }
            (&Call::Advance { seconds }, Order::ByDueTime(clock)) => {
                clock.advance(Duration::from_secs(seconds.into()));
                self.model.now += u64::from(seconds);
            }
            _ => {}
        }
    }

    fn compare(&self) {
        let (queue, model, len) = (self.queue, &self.model, self.model.items.len());
        assert_eq!((queue.len(), queue.is_empty()), (len, len == 0));
        assert_eq!(queue.capacity(), model.capacity);
        assert_eq!(
            queue.remaining_capacity(),
            model.capacity.saturating_sub(len)
        );
        assert_eq!(queue.is_full(), len >= model.capacity);
        assert_eq!(queue.accepted(), model.accepted);
        assert_eq!(queue.is_closed(), model.is_closed);
        assert_eq!(Arc::strong_count(self.shares), 1 + len);
    }
}

fn check<Q: BlockingQueue<Owned>>(
    queue: Q,
    order: impl for<'a> FnOnce(&'a Q, &'a ManualClock) -> Order<'a>,
    clock: &ManualClock,
    calls: &[Call],
) {
    let shares = Arc::new(());
    let model = Model {
        order: order(&queue, clock),
        items: VecDeque::new(),
        capacity: queue.capacity(),
        accepted: 0,
        is_closed: false,
        now: 0,
    };
    let mut pair = Pair {
        queue: &queue,
        model,
        shares: &shares,
        next_id: 0,
    };
    for (step, call) in calls.iter().enumerate() {
        pair.apply(call);
        // Looking takes the locks and may refresh what the queue has cached, so not every time.
        if step % 4 == 3 {
            pair.compare();
        }
    }
    let mut expected = pair.model.items.iter().map(|&(_, item)| item);
    queue.remove_if(&mut |owned| {
        assert_eq!(Some(owned.item), expected.next());
        false
    });
    assert_eq!(expected.next(), None);
    drop(queue);
    assert_eq!(Arc::strong_count(&shares), 1);
}

/// Producers and consumers arrive in the given order, and each pairs off with one that waits.
fn check_meetings(arrivals: &[bool]) {
    let queue = Arc::new(SynchronousQueue::new());
    let (mut producers, mut consumers) = (Vec::new(), Vec::new());
    let (mut given, mut taken) = (Vec::new(), Vec::new());
    // How many more producers than consumers are waiting.
    let mut surplus = 0_i32;
    for (item, &is_producer) in (0..).map(item).zip(arrivals) {
        let theirs = Arc::clone(&queue);
        if is_producer && surplus < 0 {
            assert_eq!(queue.put(item), Ok(()));
            given.push(item);
        } else if is_producer {
            assert_eq!(queue.offer(item), Err(OfferError::Full(item)));
            producers.push((item, Background::start(move || theirs.put(item))));
        } else if surplus > 0 {
            taken.push(queue.take().unwrap());
        } else {
            assert_eq!(queue.poll(), None);
            consumers.push(Background::start(move || theirs.take()));
        }
        surplus += if is_producer { 1 } else { -1 };
        assert_eq!((queue.len(), queue.drain()), (0, vec![]));
    }
    queue.close();
    for (item, producer) in producers {
        match producer.join() {
            Ok(()) => given.push(item),
            refused => assert_eq!(refused, Err(OfferError::Closed(item))),
        }
    }
    taken.extend(consumers.into_iter().flat_map(Background::join));
    given.sort();
    taken.sort();
    assert_eq!(given, taken);
    assert_eq!(
        2 * given.len(),
        arrivals.len() - surplus.unsigned_abs() as usize
    );
    assert_eq!(queue.accepted(), given.len() as u64);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: if cfg!(miri) { 2 } else { 96 },
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_array_queue_is_a_bounded_fifo(capacity in capacity(), calls in calls()) {
        check(ArrayBlockingQueue::new(capacity), |_, _| Order::Fifo, &ManualClock::new(), &calls);
    }

    #[test]
    fn the_linked_queue_is_a_fifo_that_can_be_given_a_bound(calls in calls()) {
        check(LinkedBlockingQueue::unbounded(), |_, _| Order::Fifo, &ManualClock::new(), &calls);
    }

    #[test]
    fn the_deque_has_two_ends(capacity in capacity(), calls in calls()) {
        let deque = LinkedBlockingDeque::bounded(capacity);
        check(deque, |deque, _| Order::BothEnds(deque), &ManualClock::new(), &calls);
    }

    #[test]
    fn the_priority_queue_goes_by_rank_then_age(capacity in capacity(), calls in calls()) {
        let by_key = |a: &Owned, b: &Owned| a.item.key.cmp(&b.item.key);
        let queue = PriorityBlockingQueue::bounded(capacity, by_key);
        check(queue, |_, _| Order::ByKey, &ManualClock::new(), &calls);
    }

    #[test]
    fn the_delay_queue_goes_by_due_time_then_age(capacity in capacity(), calls in calls()) {
        let clock = ManualClock::new();
        let queue = DelayQueue::with_clock(capacity, clock.clone());
        check(queue, |_, clock| Order::ByDueTime(clock), &clock, &calls);
    }

    #[test]
    fn the_synchronous_queue_pairs_off_its_callers(arrivals in vec(any::<bool>(), 0..12)) {
        executor_testkit::watchdog(move || check_meetings(&arrivals));
    }

    #[test]
    fn a_comparator_that_panics_loses_no_item(keys in vec(0..6u8, 0..60)) {
        let queue = PriorityBlockingQueue::unbounded(|a: &Item, b: &Item| match a.key.min(b.key) {
            0 => resume_unwind(Box::new("these cannot be compared")),
            _ => a.key.cmp(&b.key),
        });
        let items: Vec<_> = (0..).zip(keys).map(|(id, key)| Item { id, key }).collect();
        items.iter().for_each(|&item| queue.offer(item).unwrap());
        let mut out = queue.remove_if(&mut |item| item.id % 3 == 0);
        out.extend(std::iter::from_fn(|| queue.poll()));
        out.sort();
        assert_eq!(out, items);
    }
}
