//! The ring's memory. Under loom it starts with one slot, and shrinks whenever it is empty.

use crate::spawn_with;
use executor_core::sync::Model;
use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue, Lookup};
use std::sync::Arc;

fn holding(capacity: usize, items: &[u8]) -> Arc<ArrayBlockingQueue<u8>> {
    let queue = ArrayBlockingQueue::new(capacity);
    items.iter().for_each(|&item| queue.offer(item).unwrap());
    Arc::new(queue)
}

/// Catches: a relaxed store of a slot's stamp; a relaxed load in `End::position`.
#[test]
fn growth_and_reuse_of_slots_against_poll() {
    Model::preemptions(2, 3).check(|| {
        let queue = holding(4, &[]);
        let producer = spawn_with(&queue, |queue| {
            (1..=3).for_each(|item| queue.offer(item).unwrap());
        });
        let mut taken = Vec::from_iter((0..2).filter_map(|_| queue.poll()));
        producer.join().unwrap();
        taken.extend(queue.drain());
        assert_eq!(taken, [1, 2, 3]);
    });
}

/// Catches: a relaxed store in `Held::drop`.
#[test]
fn remove_if_against_offer_and_poll() {
    Model::preemptions(1, 2).check(|| {
        let queue = holding(4, &[1, 2]);
        let producer = spawn_with(&queue, |queue| queue.offer(3).unwrap());
        let consumer = spawn_with(&queue, |queue| queue.poll());
        assert_eq!(queue.remove_if(&mut |&item| item == 2), [2]);
        producer.join().unwrap();
        assert_eq!(consumer.join().unwrap(), Some(1));
        assert_eq!(queue.drain(), [3]);
    });
}

/// The same with one thread on the other side, which allows more preemptions.
#[test]
fn remove_if_against_an_offer_and_then_a_poll() {
    Model::preemptions(2, 3).check(|| {
        let queue = holding(4, &[1, 2]);
        let other = spawn_with(&queue, |queue| (queue.offer(3).unwrap(), queue.poll()).1);
        assert_eq!(queue.remove_if(&mut |&item| item == 2), [2]);
        assert_eq!(other.join().unwrap(), Some(1));
        assert_eq!(queue.drain(), [3]);
    });
}

/// Catches: a look ahead that does not wait for the slot's stamp.
#[test]
fn a_look_ahead_against_an_offer_and_a_removal() {
    Model::preemptions(2, 3).check(|| {
        let queue = holding(4, &[0, 1]);
        assert_eq!(queue.poll(), Some(0));
        let other = spawn_with(&queue, |queue| {
            queue.offer(2).unwrap();
            queue.remove_if(&mut |&item| item == 2)
        });
        let mut taken = None;
        queue.poll_into(&mut taken, Some(|&next| assert_eq!(next, 2)));
        assert_eq!((taken, other.join().unwrap()), (Some(1), vec![2]));
    });
}

/// Catches: `BothEnds::remove` leaving the stamp of the slot that the tail steps back over.
#[test]
fn a_step_back_of_the_tail_against_two_polls() {
    Model::preemptions(2, 3).check(|| {
        let queue = holding(4, &[1, 2]);
        let consumer = spawn_with(&queue, |queue| queue.poll());
        let mut all = Vec::from_iter(queue.remove_by_lookup(lookup(2)));
        all.extend(queue.poll());
        all.extend(consumer.join().unwrap());
        all.sort_unstable();
        assert_eq!((all, queue.accepted()), (vec![1, 2], 2));
    });
}

/// Catches: `BothEnds::new` keeping the producers' limits.
#[test]
fn nothing_comes_in_after_a_close() {
    Model::preemptions(2, 3).check(|| {
        // The third item grows the ring to four slots, so the producers know of one more.
        let queue = holding(4, &[1, 2, 3]);
        let producer = spawn_with(&queue, |queue| queue.offer(4).is_ok());
        queue.close();
        let len = queue.len();
        assert_eq!(len, 3 + usize::from(producer.join().unwrap()));
    });
}

fn lookup(item: usize) -> Lookup<'static, u8> {
    Lookup {
        key: item,
        key_of: |&item| Some(item.into()),
        task: None,
    }
}

/// Catches: `BothEnds::vacate` leaving the stamp of a slot whose item has gone into the index.
#[test]
fn a_removal_from_the_middle_against_offer_and_poll() {
    Model::preemptions(2, 3).check(|| {
        let queue = holding(8, &[1, 2, 3, 4]);
        let other = spawn_with(&queue, |queue| (queue.offer(5).unwrap(), queue.poll()).1);
        assert_eq!(queue.remove_by_lookup(lookup(3)), Some(3));
        assert_eq!(other.join().unwrap(), Some(1));
        assert_eq!((queue.len(), queue.poll()), (3, Some(2)));
        assert_eq!((queue.drain(), queue.accepted()), (vec![4, 5], 5));
    });
}
