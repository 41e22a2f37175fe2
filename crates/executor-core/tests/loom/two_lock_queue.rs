//! The queue behind the fork-join pool's submissions.

use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Model, TwoLockQueue};

/// A worker sleeps on the answer "empty". Catches: a consumer that loses the race for the head's
/// last item, and does not look at the tail.
#[test]
fn a_queue_with_an_item_for_each_consumer_never_seems_empty() {
    Model::preemptions(3, 5).check(|| {
        let queue = Arc::new(TwoLockQueue::default());
        [0, 1].into_iter().for_each(|item| queue.push(item));
        assert_eq!(queue.pop(), Some(0));
        queue.push(2);
        let other = Arc::clone(&queue);
        let consumer = spawn(move || other.pop());
        let mut taken = [queue.pop(), consumer.join().unwrap()];
        taken.sort_unstable();
        assert_eq!(taken, [Some(1), Some(2)]);
        assert!(queue.is_empty());
    });
}

#[test]
fn pushes_against_pops_give_each_item_once_and_in_order() {
    Model::preemptions(2, 3).check(|| {
        let queue = Arc::new(TwoLockQueue::default());
        let (first, second) = (Arc::clone(&queue), Arc::clone(&queue));
        let producer = spawn(move || [0, 1].into_iter().for_each(|item| first.push(item)));
        let consumer = spawn(move || Vec::from_iter((0..2).filter_map(|_| second.pop())));
        let mut taken = Vec::from_iter(queue.pop());
        assert!(queue.len() <= 2 - taken.len());
        let others = consumer.join().unwrap();
        producer.join().unwrap();
        taken.extend(std::iter::from_fn(|| queue.pop()));
        assert!(taken.is_sorted() && others.is_sorted());
        taken.extend(others);
        taken.sort_unstable();
        assert_eq!(taken, [0, 1]);
    });
}
