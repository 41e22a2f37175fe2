//! What only one kind of queue does.

use super::{Item, delay_queue, item};
use crate::support::{BRIEFLY, Background, Counter, OnDrop, assert_mentions};
use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, Delayed, LinkedBlockingDeque,
    LinkedBlockingQueue, OfferError, SynchronousQueue, TakeError,
};
use executor_pool::{Clock, ManualClock};
use executor_testkit::{eventually, watchdog};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

const SECOND: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
struct After(Duration);

impl Delayed for After {
    fn delay(&self) -> Duration {
        self.0
    }
}

fn consumer(queue: &Arc<DelayQueue<Item>>) -> Background<Result<Item, TakeError>> {
    let queue = Arc::clone(queue);
    Background::blocked(move || queue.take())
}

#[test]
fn a_ring_keeps_its_order_while_it_grows_and_shrinks_at_every_offset() {
    for offset in [0, 1, 15, 1023, 1025] {
        let queue = LinkedBlockingQueue::unbounded();
        let (mut offered, mut expected) = (0.., 0..);
        for (offers, polls) in [(offset, offset), (20_000, 19_990), (5000, 5010)] {
            (offered.by_ref().take(offers)).for_each(|n| queue.offer(n).unwrap());
            (0..polls).for_each(|_| assert_eq!(queue.poll(), expected.next()));
        }
        assert_eq!(queue.poll(), None);
    }
}

#[test]
fn a_ring_holds_items_of_no_size_and_of_great_alignment() {
    #[repr(align(256))]
    #[derive(Debug, PartialEq)]
    struct Aligned(u8);

    let (units, aligned) = (ArrayBlockingQueue::new(40), ArrayBlockingQueue::new(40));
    for n in 0..40 {
        units.offer(()).unwrap();
        aligned.offer(Aligned(n)).unwrap();
    }
    assert_eq!(units.offer(()), Err(OfferError::Full(())));
    assert_eq!(units.drain().len(), 40);
    assert!(aligned.drain().into_iter().eq((0..40).map(Aligned)));
}

#[test]
fn dropping_a_ring_drops_the_items_behind_one_that_panics() {
    let (queue, drops) = (ArrayBlockingQueue::new(3), Counter::new());
    for item in [
        drops.drop_token(),
        OnDrop::new(|| panic!()),
        drops.drop_token(),
    ] {
        queue.offer(item).unwrap();
    }
    assert!(catch_unwind(AssertUnwindSafe(|| drop(queue))).is_err());
    assert_eq!(drops.get(), 2);
}

#[test]
fn a_deque_waits_at_its_other_ends_too() {
    let deque = Arc::new(LinkedBlockingDeque::bounded(2));
    assert_eq!(deque.poll_last_timeout(BRIEFLY), Err(TakeError::TimedOut));
    let theirs = Arc::clone(&deque);
    let consumer = Background::blocked(move || theirs.take_last());
    deque.offer_first(1).unwrap();
    assert_eq!(consumer.join(), Ok(1));

    [2, 3].into_iter().for_each(|n| deque.offer(n).unwrap());
    assert_eq!(
        deque.offer_first_timeout(4, BRIEFLY),
        Err(OfferError::Full(4))
    );
    let [interrupted, producer] = [5, 6].map(|n| {
        let deque = Arc::clone(&deque);
        Background::blocked(move || deque.put_first(n))
    });
    interrupted.interrupt();
    assert_eq!(interrupted.join(), Err(OfferError::Interrupted(5)));
    assert_eq!(deque.take_last(), Ok(3));
    assert_eq!(producer.join(), Ok(()));
    assert_eq!(deque.drain(), [6, 2]);
}

#[test]
fn a_synchronous_offer_or_poll_succeeds_once_a_partner_waits() {
    let queue = Arc::new(SynchronousQueue::new());
    let theirs = Arc::clone(&queue);
    let partner = Background::start(move || theirs.put(theirs.take().unwrap() + 1));
    eventually("the offer is taken", || queue.offer(1).is_ok());
    eventually("the answer is offered", || queue.poll() == Some(2));
    assert_eq!(partner.join(), Ok(()));
}

#[test]
fn a_synchronous_queue_cannot_be_given_room() {
    let queue = SynchronousQueue::<()>::new();
    assert_mentions(
        queue.set_capacity(5).unwrap_err(),
        &["SynchronousQueue", "5"],
    );
    assert_eq!((queue.capacity(), queue.remaining_capacity()), (0, 0));
}

#[test]
fn a_taker_of_a_distant_item_notices_an_earlier_one() {
    let (queue, clock) = delay_queue();
    queue.offer(Item { id: 1, key: 100 }).unwrap();
    let consumer = consumer(&queue);
    queue.offer(Item { id: 2, key: 1 }).unwrap();
    clock.advance(SECOND);
    assert_eq!(consumer.join().unwrap().id, 2);
}

#[test]
fn items_that_fall_due_together_wake_as_many_takers() {
    let (queue, clock) = delay_queue();
    (0..3).for_each(|id| queue.offer(Item { id, key: 5 }).unwrap());
    let consumers = [(); 3].map(|()| consumer(&queue));
    clock.advance(5 * SECOND);
    let mut ids = consumers.map(|consumer| consumer.join().unwrap().id);
    ids.sort_unstable();
    assert_eq!(ids, [0, 1, 2]);
}

#[test]
fn another_taker_keeps_the_time_when_one_is_interrupted() {
    for leaver in 0..2 {
        let (queue, clock) = delay_queue();
        queue.offer(Item { id: 1, key: 5 }).unwrap();
        let mut consumers = vec![consumer(&queue), consumer(&queue)];
        consumers[leaver].interrupt();
        assert_eq!(consumers.remove(leaver).join(), Err(TakeError::Interrupted));
        clock.advance(5 * SECOND);
        assert_eq!(consumers.remove(0).join().unwrap().id, 1);
    }
}

#[test]
fn a_closed_delay_queue_gives_its_last_item_on_time_and_then_dismisses_the_rest() {
    let (queue, clock) = delay_queue();
    queue.offer(Item { id: 1, key: 5 }).unwrap();
    queue.close();
    let consumers = [(); 3].map(|()| consumer(&queue));
    clock.advance(5 * SECOND);
    let answers = consumers.map(Background::join);
    assert_eq!(answers.iter().flatten().count(), 1);
    assert_eq!(
        answers
            .iter()
            .filter(|&&it| it == Err(TakeError::Closed))
            .count(),
        2
    );
}

#[test]
fn removing_the_last_item_of_a_closed_delay_queue_dismisses_its_takers() {
    let (queue, _clock) = delay_queue();
    queue.offer(Item { key: 5, ..item(1) }).unwrap();
    let consumers = [(); 2].map(|()| consumer(&queue));
    queue.close();
    assert_eq!(queue.drain().len(), 1);
    assert_eq!(consumers.map(Background::join), [Err(TakeError::Closed); 2]);
}

#[test]
fn a_delay_passes_in_real_time_by_default() {
    let (queue, start) = (DelayQueue::unbounded(), Instant::now());
    queue.offer(After(BRIEFLY)).unwrap();
    assert_eq!(watchdog(move || queue.take()), Ok(After(BRIEFLY)));
    assert!(start.elapsed() >= BRIEFLY);
}

#[test]
fn the_longest_delay_never_ends() {
    let manual = ManualClock::new();
    for clock in [Clock::system(), manual.clone().into()] {
        let queue = DelayQueue::with_clock(usize::MAX, clock);
        queue.offer(After(Duration::MAX)).unwrap();
        manual.advance(Duration::MAX);
        assert_eq!(queue.poll_timeout(Duration::ZERO), Err(TakeError::TimedOut));
        queue.offer(After(Duration::ZERO)).unwrap();
        assert_eq!(queue.poll(), Some(After(Duration::ZERO)));
    }
}

#[test]
fn queues_and_their_errors_describe_themselves() {
    let queue = ArrayBlockingQueue::new(3);
    queue.offer(()).unwrap();
    assert_mentions(
        format!("{queue:?}"),
        &["ArrayBlockingQueue", "len: 1", "capacity: 3"],
    );
    assert_mentions(
        queue.set_capacity(0).unwrap_err(),
        &["0", "SynchronousQueue"],
    );
    assert_mentions(OfferError::Full(()), &["full"]);
    assert_mentions(OfferError::Closed(()), &["closed"]);
    assert_mentions(OfferError::Interrupted(()), &["interrupted"]);
    assert_mentions(TakeError::TimedOut, &["timed out"]);
    assert_mentions(TakeError::Closed, &["closed"]);
}
