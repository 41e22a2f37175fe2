//! A queue behind a wrapper, an `Arc` or a `Box` serves a pool as it does alone.

use crate::support::*;
use executor_pool::queue::{
    ArrayBlockingQueue, BlockingQueue, DelayQueue, Delayed, LinkedBlockingDeque,
    LinkedBlockingQueue, OfferError, PriorityBlockingQueue, Signals, SynchronousQueue, TakeError,
    by_priority,
};
use executor_pool::{Builder, ConfigError, ManualClock, RejectionPolicy, Task};
use executor_testkit::watchdog;
use std::sync::Arc;
use std::time::Duration;

/// Forwards the documented methods, and no others.
pub(crate) struct Wrapper<Q>(pub(crate) Q);

macro_rules! forward {
    ($($name:ident($($argument:ident: $of:ty),*) -> $output:ty;)*) => {
        $(fn $name(&self, $($argument: $of),*) -> $output { self.0.$name($($argument),*) })*
    };
}

macro_rules! forward_those_without_items {
    () => {
        forward! {
            len() -> usize; accepted() -> u64; capacity() -> usize; close() -> ();
            set_capacity(capacity: usize) -> Result<(), ConfigError>; is_closed() -> bool;
            signals() -> &Signals; is_empty() -> bool; is_full() -> bool;
            remaining_capacity() -> usize;
        }
    };
}

impl<Q: BlockingQueue<Task>> BlockingQueue<Task> for Wrapper<Q> {
    forward_those_without_items!();
    forward! {
        offer(task: Task) -> Result<(), OfferError<Task>>; poll() -> Option<Task>;
        remove_if(matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task>; drain() -> Vec<Task>;
        put(task: Task) -> Result<(), OfferError<Task>>; take() -> Result<Task, TakeError>;
        offer_timeout(task: Task, timeout: Duration) -> Result<(), OfferError<Task>>;
        poll_timeout(timeout: Duration) -> Result<Task, TakeError>;
    }
}

/// Refuses every task, though it does not seem to be full.
pub(crate) struct Refusing(pub(crate) ArrayBlockingQueue<Task>);

impl BlockingQueue<Task> for Refusing {
    forward_those_without_items!();
    forward! {
        poll() -> Option<Task>; remove_if(matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task>;
    }

    fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        Err(OfferError::Full(task))
    }
}

/// Delays each task by as many seconds as its priority.
struct Delaying(DelayQueue<Later>);
struct Later(Task);

impl Delayed for Later {
    fn delay(&self) -> Duration {
        Duration::from_secs(self.0.priority().unsigned_abs().into())
    }
}

impl BlockingQueue<Task> for Delaying {
    forward_those_without_items!();

    fn offer(&self, task: Task) -> Result<(), OfferError<Task>> {
        self.0.offer(Later(task)).map_err(|refused| match refused {
            OfferError::Full(later) => OfferError::Full(later.0),
            closed => OfferError::Closed(closed.into_item().0),
        })
    }

    fn poll(&self) -> Option<Task> {
        self.0.poll().map(|later| later.0)
    }

    fn poll_timeout(&self, timeout: Duration) -> Result<Task, TakeError> {
        self.0.poll_timeout(timeout).map(|later| later.0)
    }

    fn remove_if(&self, matches: &mut dyn FnMut(&Task) -> bool) -> Vec<Task> {
        let removed = self.0.remove_if(&mut |later| matches(&later.0));
        removed.into_iter().map(|later| later.0).collect()
    }
}

fn on_wrapped_queues(test: fn(Builder, ManualClock)) {
    type Queue = Box<dyn BlockingQueue<Task>>;
    let queues: [fn(&ManualClock) -> Queue; 6] = [
        |_| Box::new(ArrayBlockingQueue::new(4)),
        |_| Box::new(LinkedBlockingQueue::bounded(4)),
        |_| Box::new(LinkedBlockingDeque::bounded(4)),
        |_| Box::new(PriorityBlockingQueue::bounded(4, by_priority)),
        |_| Box::new(SynchronousQueue::new()),
        |clock| Box::new(Delaying(DelayQueue::with_clock(4, clock.clone()))),
    ];
    let wrappers: [fn(Queue) -> Builder; 3] = [
        |queue| builder().queue(queue),
        |queue| builder().queue(Arc::new(queue)),
        |queue| builder().queue(Wrapper(queue)),
    ];
    for (number, queue) in queues.into_iter().enumerate() {
        for wrap in wrappers {
            println!("on queue {number}");
            let clock = ManualClock::new();
            let builder = wrap(queue(&clock)).clock(clock.clone());
            watchdog(move || test(builder, clock));
        }
    }
}

#[test]
fn an_idle_worker_takes_each_task_and_expires_on_the_pools_clock() {
    on_wrapped_queues(|builder, clock| {
        let pool = builder.core_threads(0).max_threads(4).build().unwrap();
        for _ in 0..5 {
            value(pool.submit(|| ()).unwrap());
            assert_eq!(idle_workers(&pool, &clock), 1);
        }
        for (time, left) in [(MINUTE - BRIEFLY, 1), (BRIEFLY, 0)] {
            clock.advance(time);
            assert_eq!(idle_workers(&pool, &clock), left);
        }
    });
}

#[test]
fn idle_workers_hear_of_new_settings_and_of_a_shutdown() {
    on_wrapped_queues(|builder, clock| {
        let pool = builder.threads(3).build().unwrap();
        pool.prestart_all_core_threads();
        assert_eq!(idle_workers(&pool, &clock), 3);
        pool.resize(1, 2).unwrap();
        assert_eq!(idle_workers(&pool, &clock), 2);
        pool.set_keep_alive(Duration::ZERO).unwrap();
        assert_eq!(idle_workers(&pool, &clock), 1);
        finish(&pool);
    });
}

#[test]
fn a_blocked_submitter_gets_all_its_tasks_in() {
    on_wrapped_queues(|builder, _| {
        let builder = builder.threads(2).rejection_policy(RejectionPolicy::Block);
        let (pool, runs) = (builder.build().unwrap(), Counter::new());
        (0..100).for_each(|_| pool.execute(runs.task()).unwrap());
        finish(&pool);
        assert_eq!(runs.get(), 100);
    });
}

#[test]
fn a_worker_sleeps_until_a_delayed_task_is_due_whichever_clock_the_pool_has() {
    for shares_clock in [true, false] {
        let (clock, runs) = (ManualClock::new(), Counter::new());
        let mut builder = builder().queue(Delaying(DelayQueue::with_clock(4, clock.clone())));
        if shares_clock {
            builder = builder.clock(clock.clone());
        }
        let pool = builder.threads(1).build().unwrap();
        pool.prestart_core_thread();
        (pool.execute_task(Task::new(runs.task()).with_priority(60))).unwrap();
        pool.shutdown();
        clock.advance(MINUTE - BRIEFLY);
        assert_eq!((idle_workers(&pool, &clock), runs.get()), (1, 0));
        clock.advance(BRIEFLY);
        finish(&pool);
        assert_eq!(runs.get(), 1);
    }
}
