//! Finding a joined item costs the same whatever else is queued. The cost is counted in keys read.

use super::{Item, item, lookup, on_storing_queues};
use executor_pool::queue::{BlockingQueue, LinkedBlockingDeque};
use std::cell::Cell;

const ITEMS: u32 = 4096;

thread_local! {
    static KEYS_READ: Cell<u32> = const { Cell::new(0) };
}

fn key_of(item: &Item) -> Option<usize> {
    KEYS_READ.set(KEYS_READ.get() + 1);
    Some(item.id as usize)
}

#[test]
fn removals_in_any_order_amid_offers_and_polls_need_no_scan() {
    on_storing_queues(usize::MAX, |queue| {
        (0..3 * ITEMS).for_each(|id| queue.offer(item(id)).unwrap());
        for step in 0..ITEMS {
            // An odd multiplier visits each item of the middle third once.
            let id = ITEMS + step * 1237 % ITEMS;
            assert!(queue.contains_by_lookup(lookup(id, key_of)));
            assert_eq!(queue.remove_by_lookup(lookup(id, key_of)), Some(item(id)));
            assert_eq!(queue.remove_by_lookup(lookup(id, key_of)), None);
            queue.offer(item(3 * ITEMS + step)).unwrap();
            assert_eq!(queue.poll(), Some(item(step)));
        }
        // A heap reads two keys for each of 14 levels, up and twice down. A scan reads thousands.
        assert!(KEYS_READ.get() < 100 * ITEMS, "{}", KEYS_READ.get());
        assert_eq!(queue.len(), 2 * ITEMS as usize);
        assert_eq!(queue.accepted(), u64::from(4 * ITEMS));
        let rest = (2 * ITEMS..4 * ITEMS).map(item);
        assert!(queue.drain().into_iter().eq(rest));
    });
}

#[test]
fn a_removal_from_the_middle_gives_its_place_back() {
    on_storing_queues(100, |queue| {
        (0..100).for_each(|id| queue.offer(item(id)).unwrap());
        for id in 50..1000 {
            assert!(queue.offer(item(u32::MAX)).is_err());
            assert_eq!(queue.remove_by_lookup(lookup(id, key_of)), Some(item(id)));
            queue.offer(item(id + 50)).unwrap();
        }
        let odd = queue.remove_if(&mut |item| item.id % 2 == 1);
        let all = || (0..50).chain(1000..1050).map(item);
        assert!(odd.into_iter().eq(all().skip(1).step_by(2)));
        assert!(std::iter::from_fn(|| queue.poll()).eq(all().step_by(2)));
    });
}

#[test]
fn a_deque_keeps_both_its_ends_around_the_index() {
    let deque = LinkedBlockingDeque::unbounded();
    for round in 0..3 {
        for step in 20 * round..20 * (round + 1) {
            deque.offer_first(item(99 - step)).unwrap();
            deque.offer(item(100 + step)).unwrap();
        }
        assert!(!deque.contains_by_lookup(lookup(0, key_of)));
    }
    deque.offer_first(item(39)).unwrap();
    assert!(std::iter::from_fn(|| deque.poll_last()).eq((39..160).rev().map(item)));
}
