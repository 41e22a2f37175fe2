//! The six queues, used without a pool.

mod concurrent;
mod lookups;
mod model;
mod particular;
mod waits;

use executor_pool::ManualClock;
use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, Delayed, LinkedBlockingDeque,
    LinkedBlockingQueue, Lookup, PriorityBlockingQueue, SynchronousQueue,
};
use executor_testkit::watchdog;
use std::sync::Arc;
use std::time::Duration;

/// The `key` is a rank to the priority queue, and a delay in seconds to the delay queue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Item {
    id: u32,
    key: u8,
}

fn item(id: u32) -> Item {
    Item { id, key: 0 }
}

fn lookup<T>(id: u32, key_of: fn(&T) -> Option<usize>) -> Lookup<'static, T> {
    Lookup {
        key: id as usize,
        key_of,
        task: None,
    }
}

impl Delayed for Item {
    fn delay(&self) -> Duration {
        Duration::from_secs(self.key.into())
    }
}

type Queue = Arc<dyn BlockingQueue<Item>>;

fn storing(capacity: usize) -> Vec<(&'static str, Queue)> {
    let by_key = |a: &Item, b: &Item| a.key.cmp(&b.key);
    vec![
        ("array", Arc::new(ArrayBlockingQueue::new(capacity))),
        ("linked", Arc::new(LinkedBlockingQueue::bounded(capacity))),
        ("deque", Arc::new(LinkedBlockingDeque::bounded(capacity))),
        (
            "priority",
            Arc::new(PriorityBlockingQueue::bounded(capacity, by_key)),
        ),
        ("delay", Arc::new(DelayQueue::bounded(capacity))),
    ]
}

/// Runs `test` under a watchdog on each queue that holds items.
fn on_storing_queues(capacity: usize, test: fn(Queue)) {
    for (name, queue) in storing(capacity) {
        println!("on {name}");
        watchdog(move || test(queue));
    }
}

/// The same, and on the synchronous queue.
fn on_every_queue(capacity: usize, test: fn(Queue)) {
    on_storing_queues(capacity, test);
    println!("on synchronous");
    watchdog(move || test(Arc::new(SynchronousQueue::new())));
}

fn delay_queue() -> (Arc<DelayQueue<Item>>, ManualClock) {
    let clock = ManualClock::new();
    (Arc::new(DelayQueue::with_clock(8, clock.clone())), clock)
}
