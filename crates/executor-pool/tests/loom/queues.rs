//! Waiting on the queues. A lost wake-up shows as a deadlock.

use crate::{SECOND, spawn_with};
use executor_core::ManualClock;
use executor_core::sync::Model;
use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, Delayed, LinkedBlockingDeque, OfferError,
    SynchronousQueue, TakeError,
};
use std::sync::Arc;
use std::time::Duration;

/// Catches: `Ring::is_empty` not passing through the tail; `Waiters::rest` without its last look.
#[test]
fn a_producer_against_a_consumer_going_to_sleep() {
    Model::preemptions(2, 3).check(|| {
        let queue = Arc::new(ArrayBlockingQueue::new(2));
        let consumer = spawn_with(&queue, |queue| [queue.take(), queue.take()]);
        (1..=2).for_each(|item| queue.offer(item).unwrap());
        assert_eq!(consumer.join().unwrap(), [Ok(1), Ok(2)]);
    });
}

/// Catches: `Ring::is_full` not passing through the head.
#[test]
fn a_blocked_producer_against_a_take() {
    Model::preemptions(2, 3).check(|| {
        let queue = Arc::new(ArrayBlockingQueue::new(1));
        queue.offer(1).unwrap();
        let producer = spawn_with(&queue, |queue| queue.put(2).unwrap());
        assert_eq!(queue.take(), Ok(1));
        producer.join().unwrap();
        assert_eq!(queue.drain(), [2]);
    });
}

fn put_against_take_and_close(queue: impl BlockingQueue<u8> + 'static) {
    let queue = Arc::new(queue);
    queue.offer(1).unwrap();
    // There is never room for the last, so only the close can end its wait.
    let producer = spawn_with(&queue, |queue| [queue.put(2), queue.put(3)]);
    let consumer = spawn_with(&queue, |queue| queue.take());
    queue.close();

    let [second, third] = producer.join().unwrap();
    assert_eq!(consumer.join().unwrap(), Ok(1));
    assert!(matches!(third, Err(OfferError::Closed(3))));
    match second {
        Ok(()) => assert_eq!(queue.take(), Ok(2)),
        Err(error) => assert!(matches!(error, OfferError::Closed(2))),
    }
    assert_eq!(queue.take(), Err(TakeError::Closed));
}

/// Catches: `put_with`'s last look overlooking the close.
#[test]
fn a_blocked_producer_against_a_take_and_a_close() {
    Model::preemptions(2, 2).check(|| put_against_take_and_close(ArrayBlockingQueue::new(1)));
}

/// Catches: `Signals::closed` not waking the producers.
#[test]
fn a_blocked_producer_against_a_take_and_a_close_of_a_locked_queue() {
    Model::preemptions(2, 3).check(|| put_against_take_and_close(LinkedBlockingDeque::bounded(1)));
}

/// Catches: `await_item` taking a close for the end without polling once more.
#[test]
fn a_consumer_gets_the_item_that_came_before_the_close() {
    Model::preemptions(2, 3).check(|| {
        let queue = Arc::new(ArrayBlockingQueue::new(1));
        let consumer = spawn_with(&queue, |queue| [queue.take(), queue.take()]);
        queue.offer(1).unwrap();
        queue.close();
        assert_eq!(consumer.join().unwrap(), [Ok(1), Err(TakeError::Closed)]);
    });
}

/// Catches: `Search::drop` not waking the next sleeper.
#[test]
fn a_consumer_that_times_out_passes_its_wake_up_on() {
    Model::preemptions(2, 3).timed_waits(1).check(|| {
        let queue = Arc::new(LinkedBlockingDeque::bounded(2));
        let patient = spawn_with(&queue, |queue| queue.take().unwrap());
        let hasty = spawn_with(&queue, |queue| {
            if let Ok(item) = queue.poll_timeout(SECOND) {
                queue.offer(item).unwrap();
            }
        });
        queue.offer(1).unwrap();
        assert_eq!(patient.join().unwrap(), 1);
        queue.close();
        hasty.join().unwrap();
    });
}

/// Catches: `SynchronousQueue::await_partner` leaving a node in its list after a timeout.
#[test]
fn a_hand_over_against_both_timeouts_and_a_close() {
    Model::preemptions(2, 3).timed_waits(2).check(|| {
        let queue = Arc::new(SynchronousQueue::new());
        let producer = spawn_with(&queue, |queue| queue.offer_timeout(1, SECOND).is_ok());
        let consumer = spawn_with(&queue, |queue| queue.poll_timeout(SECOND).is_ok());
        queue.close();
        let was_given = producer.join().unwrap();
        assert_eq!(consumer.join().unwrap(), was_given);
        assert_eq!(queue.accepted(), u64::from(was_given));
    });
}

#[derive(Debug)]
struct After(Duration);

impl Delayed for After {
    fn delay(&self) -> Duration {
        self.0
    }
}

/// Catches: `Consumers::signal` leaving a leader with an alarm that is too late.
#[test]
fn an_earlier_item_and_a_close_reach_the_leader_and_its_follower() {
    Model::preemptions(2, 3).check(|| {
        let clock = ManualClock::new();
        let queue = Arc::new(DelayQueue::with_clock(2, clock.clone()));
        queue.offer(After(9 * SECOND)).unwrap();
        let consumers = [(); 2].map(|()| {
            spawn_with(&queue, |queue| {
                let taken = queue.take().map(|item| item.0);
                queue.drain();
                queue.close();
                taken.ok()
            })
        });
        queue.offer(After(SECOND)).unwrap();
        clock.advance(SECOND);
        let taken = consumers
            .into_iter()
            .filter_map(|consumer| consumer.join().unwrap());
        assert_eq!(Vec::from_iter(taken), [SECOND]);
    });
}
