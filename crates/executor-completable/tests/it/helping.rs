//! A worker that joins a future does not starve its own pool.

use crate::support::{Manual, SECOND, Stage, describe};
use executor_completable::{StageError, Task};
use executor_core::runtime::{
    CurrentWorker, Help, Latch, RawTask, Subscribers, Subscription, worker,
};
use executor_testkit::{Background, Counter, watchdog};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::Waker;

/// The only worker of `queue`.
struct Worker {
    queue: Manual,
    is_strict: bool,
    stop: Latch,
    others: Arc<Others>,
}

/// What the test shares with the worker.
#[derive(Default)]
struct Others {
    /// Whether another worker is free, and who is told when it no longer is.
    is_free: AtomicBool,
    taken: Subscribers,
    searches: Counter,
}

impl CurrentWorker for Worker {
    fn executor(&self) -> u32 {
        1
    }

    fn stop(&self) -> &Latch {
        &self.stop
    }

    fn help(&self, wanted: &RawTask) -> Help {
        self.others.searches.increment();
        let is_wanted = |task: &Task| task.has_raw(wanted);
        if self.is_strict {
            return match self.queue.holds(is_wanted) {
                true => Help::WouldDeadlock,
                false => Help::Unable,
            };
        }
        let ran = self
            .queue
            .take_if(is_wanted)
            .map(|task| self.run_nested(task));
        ran.map_or(Help::Unable, |()| Help::Ran)
    }

    fn watch_free_workers(&self, waker: Waker) -> Option<Subscription> {
        let subscription = self.others.taken.subscribe(waker);
        self.others.is_free.load(SeqCst).then_some(subscription)
    }

    fn run_nested(&self, task: Task) {
        task.run();
    }
}

type Join = Box<dyn FnOnce() -> Result<u32, StageError> + Send>;

fn join_as_worker(queue: &Manual, is_strict: bool, stage: Stage) -> Join {
    join_beside(Arc::default(), queue, is_strict, stage)
}

fn join_beside(others: Arc<Others>, queue: &Manual, is_strict: bool, stage: Stage) -> Join {
    let (queue, stop) = (queue.clone(), Latch::new());
    let worker = Worker {
        queue,
        is_strict,
        stop,
        others,
    };
    Box::new(|| worker::enter(Rc::new(worker), || stage.join()))
}

#[test]
fn a_joining_worker_runs_the_tasks_that_the_stage_needs_and_no_others() {
    let pool = Manual::default();
    let (unrelated, inner) = (Stage::supply_async(&pool, || 0), pool.clone());
    let shared = Stage::supply_async(&pool, || 1).then_apply_async(&pool, |n| n + 1);
    let composed =
        (shared.clone()).then_compose(move |n| Stage::supply_async(&inner, move || n * 10));
    let sum = Stage::all_of([shared, composed]).then_apply_async(&pool, |all| all.iter().sum());
    assert_eq!(watchdog(join_as_worker(&pool, false, sum)).unwrap(), 22);
    assert!(!unrelated.is_done());
}

#[test]
fn a_joining_worker_runs_a_task_that_arrives_while_it_sleeps() {
    let (pool, (completer, source)) = (Manual::default(), Stage::pending());
    let last = source.then_apply_async(&pool, |n| n + 1);
    let worker = Background::blocked(join_as_worker(&pool, false, last));
    completer.complete(1);
    assert_eq!(worker.join().unwrap(), 2);
}

#[test]
fn a_joining_worker_runs_no_more_of_a_race_than_it_takes() {
    let pool = Manual::default();
    let racers = ["one", "2", "3"].map(|text| Stage::try_supply_async(&pool, || text.parse()));
    let first = Stage::first_success_of(racers);
    assert_eq!(watchdog(join_as_worker(&pool, false, first)).unwrap(), 2);
    assert_eq!(pool.queued(), 1);
}

#[test]
fn a_joining_worker_leaves_a_stage_with_a_time_limit_to_its_timer() {
    let pool = Manual::default();
    let limited = Stage::supply_async(&pool, || 1).or_timeout(&pool, SECOND);
    let worker = Background::blocked(join_as_worker(&pool, false, limited));
    pool.advance(SECOND);
    assert_eq!(describe(&worker.join().unwrap_err()), "TimedOut");
}

#[test]
fn in_strict_order_a_hopeless_join_fails_and_a_hopeful_one_waits() {
    let pool = Manual::default();
    let queued = || Stage::supply_async(&pool, || 1);
    for hopeless in [queued(), queued().either(queued())] {
        let error = watchdog(join_as_worker(&pool, true, hopeless)).unwrap_err();
        assert_eq!(describe(&error), "Rejected(WouldDeadlock)");
    }
    let (completer, outside) = Stage::pending();
    let worker = Background::blocked(join_as_worker(&pool, true, queued().either(outside)));
    completer.complete(2);
    assert_eq!(worker.join().unwrap(), 2);
}

#[test]
fn a_joining_worker_follows_a_stage_to_the_future_that_it_composes_later() {
    let (pool, (completer, source)) = (Manual::default(), Stage::pending());
    let inner = Stage::supply_async(&pool, || 2);
    let worker = Background::blocked(join_as_worker(&pool, false, source.then_compose(|_| inner)));
    completer.complete(1);
    assert_eq!(worker.join().unwrap(), 2);
}

#[test]
fn a_joining_worker_runs_a_racer_only_once_no_other_worker_is_free() {
    let (pool, others) = (Manual::default(), Arc::<Others>::default());
    others.is_free.store(true, SeqCst);
    let race = Stage::supply_async(&pool, || 1).either(Stage::supply_async(&pool, || 2));
    let worker = Background::blocked(join_beside(others.clone(), &pool, false, race));
    let _slow = pool.take_if(|_| true).unwrap();
    others.is_free.store(false, SeqCst);
    others.taken.wake_all();
    assert_eq!(worker.join().unwrap(), 2);
    assert!(others.searches.get() <= 2);
}

#[test]
fn a_joining_worker_leaves_the_losers_of_a_race_that_is_only_a_part() {
    let (pool, (completer, source)) = (Manual::default(), Stage::pending());
    let race = Stage::any_of([1, 2].map(|n| Stage::supply_async(&pool, move || n)));
    let sum = race.then_combine(source, |a, b| a + b);
    let worker = Background::blocked(join_as_worker(&pool, false, sum));
    completer.complete(10);
    assert_eq!((worker.join().unwrap(), pool.queued()), (11, 1));
}

#[test]
fn each_task_that_arrives_costs_the_joiner_a_few_searches_whatever_else_it_waits_for() {
    const TASKS: u32 = 300;
    let (pool, elsewhere, others) = (
        Manual::default(),
        Manual::default(),
        Arc::<Others>::default(),
    );
    let (ran, mut completers) = (Counter::new(), Vec::new());
    let inputs = Vec::from_iter((0..TASKS).flat_map(|_| {
        let ((completer, source), run) = (Stage::pending(), ran.task());
        completers.push(completer);
        let ours = source.then_apply_async(&pool, move |n| (run(), n).1);
        [ours, Stage::supply_async(&elsewhere, || 1)]
    }));
    let sum = Stage::all_of(inputs).then_apply(|all| all.iter().sum());
    let worker = Background::blocked(join_beside(others.clone(), &pool, false, sum));
    for (count, completer) in (1..).zip(completers) {
        completer.complete(1);
        ran.await_at_least(count);
    }
    elsewhere.run_all();
    assert_eq!(worker.join().unwrap(), 2 * TASKS);
    assert!(others.searches.get() <= 8 * TASKS as usize);
}
