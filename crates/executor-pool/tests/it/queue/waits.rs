//! What ends a wait on a queue: a partner, the time, an interrupt or a close.

use super::{Item, Queue, item, on_every_queue, on_storing_queues};
use crate::support::{BRIEFLY, Background, Gate, MINUTE};
use executor_pool::queue::{OfferError, TakeError};
use std::time::{Duration, Instant};

const TIMEOUTS: [Option<Duration>; 3] = [
    None,
    Some(MINUTE.saturating_mul(60)),
    Some(Duration::from_secs(u64::MAX)),
];

/// One blocked consumer for each way to wait.
fn consumers(queue: &Queue) -> [Background<Result<Item, TakeError>>; 3] {
    TIMEOUTS.map(|timeout| {
        let queue = queue.clone();
        Background::blocked(move || {
            timeout.map_or_else(|| queue.take(), |it| queue.poll_timeout(it))
        })
    })
}

/// Fills the queue, and blocks one producer of `item(9)` for each way to wait.
fn producers(queue: &Queue) -> [Background<Result<(), OfferError<Item>>>; 3] {
    while queue.offer(item(0)).is_ok() {}
    TIMEOUTS.map(|timeout| {
        let queue = queue.clone();
        Background::blocked(move || match timeout {
            None => queue.put(item(9)),
            Some(timeout) => queue.offer_timeout(item(9), timeout),
        })
    })
}

#[test]
fn a_burst_of_items_wakes_as_many_consumers() {
    on_every_queue(3, |queue| {
        let consumers = consumers(&queue);
        (0..3).for_each(|_| queue.put(item(1)).unwrap());
        assert_eq!(consumers.map(Background::join), [Ok(item(1)); 3]);
    });
}

#[test]
fn each_take_lets_a_producer_in() {
    on_every_queue(1, |queue| {
        let producers = producers(&queue);
        (0..3).for_each(|_| _ = queue.take().unwrap());
        assert_eq!(producers.map(Background::join), [Ok(()); 3]);
    });
}

#[test]
fn a_producer_gets_in_even_if_the_queue_stays_nearly_full() {
    on_storing_queues(100, |queue| {
        let producers = producers(&queue);
        (0..3).for_each(|_| _ = queue.poll().unwrap());
        assert_eq!(producers.map(Background::join), [Ok(()); 3]);
    });
}

#[test]
fn room_from_a_drain_or_a_higher_bound_lets_all_producers_in() {
    on_storing_queues(3, |queue| {
        let waiting = producers(&queue);
        assert_eq!(queue.drain().len(), 3);
        assert_eq!(waiting.map(Background::join), [Ok(()); 3]);

        let waiting = producers(&queue);
        queue.set_capacity(6).unwrap();
        assert_eq!(waiting.map(Background::join), [Ok(()); 3]);
    });
}

#[test]
fn a_close_wakes_every_consumer() {
    on_every_queue(1, |queue| {
        let consumers = consumers(&queue);
        queue.close();
        assert_eq!(consumers.map(Background::join), [Err(TakeError::Closed); 3]);
    });
}

#[test]
fn a_close_hands_every_producer_its_item_and_keeps_those_inside() {
    on_every_queue(1, |queue| {
        let producers = producers(&queue);
        queue.close();
        let refused = Err(OfferError::Closed(item(9)));
        assert_eq!(producers.map(Background::join), [refused; 3]);
        (0..queue.capacity()).for_each(|_| assert_eq!(queue.take(), Ok(item(0))));
        assert_eq!(queue.take(), Err(TakeError::Closed));
    });
}

#[test]
fn an_interrupt_ends_one_consumers_wait_and_no_other() {
    on_every_queue(1, |queue| {
        let (interrupted, spared) = (consumers(&queue), consumers(&queue));
        for consumer in interrupted {
            consumer.interrupt();
            assert_eq!(consumer.join(), Err(TakeError::Interrupted));
        }
        (0..3).for_each(|_| queue.put(item(1)).unwrap());
        assert_eq!(spared.map(Background::join), [Ok(item(1)); 3]);
    });
}

#[test]
fn an_interrupt_hands_a_producer_its_item() {
    on_every_queue(1, |queue| {
        for producer in producers(&queue) {
            producer.interrupt();
            assert_eq!(producer.join(), Err(OfferError::Interrupted(item(9))));
        }
        assert!(std::iter::from_fn(|| queue.poll()).all(|left| left == item(0)));
    });
}

#[test]
fn an_earlier_interrupt_fails_the_calls_that_could_wait_and_no_others() {
    on_storing_queues(3, |queue| {
        let gate = Gate::new();
        let pass = gate.task();
        let task = Background::start(move || {
            pass();
            assert_eq!(queue.offer(item(1)), Ok(()));
            assert_eq!(queue.put(item(2)), Err(OfferError::Interrupted(item(2))));
            assert_eq!(queue.take(), Err(TakeError::Interrupted));
            assert_eq!(queue.poll(), Some(item(1)));
        });
        task.interrupt();
        gate.open();
        task.join();
    });
}

#[test]
fn a_wait_that_times_out_lasts_that_long_and_leaves_no_trace() {
    on_every_queue(1, |queue| {
        let start = Instant::now();
        assert_eq!(queue.poll_timeout(BRIEFLY), Err(TakeError::TimedOut));
        while queue.offer(item(0)).is_ok() {}
        let answer = queue.offer_timeout(item(1), BRIEFLY);
        assert_eq!(answer, Err(OfferError::Full(item(1))));
        assert!(start.elapsed() >= 2 * BRIEFLY);
        assert_eq!(
            std::iter::from_fn(|| queue.poll()).count(),
            queue.capacity()
        );
    });
}
