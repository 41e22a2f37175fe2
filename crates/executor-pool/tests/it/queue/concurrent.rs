//! Under contention, no item is lost, doubled or overtaken.

use super::{Item, Queue, item, lookup, on_every_queue, on_storing_queues};
use executor_pool::queue::{OfferError, TakeError};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{iter, thread};

const PRODUCERS: u32 = 3;
const EACH: u32 = if cfg!(miri) { 20 } else { 600 };

/// Passes every producer's items to three consumers, while `meddle` is called in a loop.
fn pump(
    queue: &Queue,
    put: impl Fn(Item) + Sync,
    take: impl Fn() -> Option<Item> + Sync,
    mut meddle: impl FnMut() -> Vec<Item> + Send,
) {
    let is_over = AtomicBool::new(false);
    let mut received = thread::scope(|scope| {
        let consumers = [(); 3].map(|()| scope.spawn(|| iter::from_fn(&take).collect::<Vec<_>>()));
        let meddler = scope.spawn(|| {
            let turns =
                iter::repeat_with(thread::yield_now).take_while(|()| !is_over.load(Relaxed));
            turns.flat_map(|()| meddle()).collect::<Vec<_>>()
        });
        thread::scope(|producers| {
            for producer in 0..PRODUCERS {
                let items = (0..EACH).map(move |n| item(producer * EACH + n));
                producers.spawn(|| items.for_each(&put));
            }
        });
        queue.close();
        is_over.store(true, Relaxed);
        let mut received = meddler.join().unwrap();
        for taken in consumers.map(|consumer| consumer.join().unwrap()) {
            for producer in 0..PRODUCERS {
                assert!(
                    taken
                        .iter()
                        .filter(|it| it.id / EACH == producer)
                        .is_sorted()
                );
            }
            received.extend(taken);
        }
        received
    });
    received.sort();
    assert!(received.into_iter().eq((0..PRODUCERS * EACH).map(item)));
    assert_eq!(queue.accepted(), u64::from(PRODUCERS * EACH));
}

#[test]
fn blocking_producers_and_consumers_pass_every_item_once_and_in_order() {
    for capacity in [1, 7, usize::MAX] {
        on_every_queue(capacity, |queue| {
            let watch_the_bound = || {
                assert!(queue.len() <= queue.capacity());
                Vec::new()
            };
            pump(
                &queue,
                |item| queue.put(item).unwrap(),
                || queue.take().ok(),
                watch_the_bound,
            );
        });
    }
}

#[test]
fn timeouts_that_race_a_hand_over_lose_nothing() {
    on_every_queue(1, |queue| {
        let instant = Duration::from_micros(20);
        let put = |item| while queue.offer_timeout(item, instant) == Err(OfferError::Full(item)) {};
        let take = || {
            let mut answers = iter::repeat_with(|| queue.poll_timeout(instant));
            answers
                .find(|answer| *answer != Err(TakeError::TimedOut))?
                .ok()
        };
        pump(&queue, put, take, Vec::new);
    });
}

#[test]
fn removals_and_new_bounds_amid_traffic_lose_nothing() {
    on_storing_queues(4, |queue| {
        let mut capacities = [1, 3000, 2, 40].into_iter().cycle();
        let mut wanted = (0..PRODUCERS * EACH).cycle();
        let meddle = || {
            queue.set_capacity(capacities.next().unwrap()).unwrap();
            let mut removed = queue.remove_if(&mut |item| item.id % 7 == 0);
            let wanted = lookup(wanted.next().unwrap(), |item: &Item| Some(item.id as usize));
            removed.extend(queue.remove_by_lookup(wanted));
            removed
        };
        pump(
            &queue,
            |item| queue.put(item).unwrap(),
            || queue.take().ok(),
            meddle,
        );
    });
}

#[test]
fn an_item_that_races_a_close_is_either_refused_or_delivered() {
    for _ in 0..15 {
        on_every_queue(2, |queue| {
            thread::scope(|scope| {
                let produce = || (0..).take_while(|&id| queue.put(item(id)).is_ok()).count();
                let producers = [scope.spawn(produce), scope.spawn(produce)];
                let consumer = scope.spawn(|| iter::from_fn(|| queue.take().ok()).count());
                queue.take().unwrap();
                queue.close();
                let accepted: usize = producers.map(|it| it.join().unwrap()).iter().sum();
                assert_eq!(1 + consumer.join().unwrap(), accepted);
            });
        });
    }
}
