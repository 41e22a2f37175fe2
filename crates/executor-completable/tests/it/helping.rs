//! A worker that joins a future does not starve its own pool.

use crate::support::{Manual, SECOND, Stage, describe};
use executor_completable::{StageError, Task};
use executor_core::runtime::{Help, Host, Latch, RawTask, worker};
use executor_testkit::{Background, watchdog};
use std::rc::Rc;

/// The only worker of `queue`.
struct Worker {
    queue: Manual,
    is_strict: bool,
    stop: Latch,
}

impl Host for Worker {
    fn executor(&self) -> u32 {
        1
    }

    fn stop(&self) -> &Latch {
        &self.stop
    }

    fn help(&self, wanted: &RawTask) -> Help {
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

    fn run_nested(&self, task: Task) {
        task.run();
    }
}

type Join = Box<dyn FnOnce() -> Result<u32, StageError> + Send>;

fn join_as_worker(queue: &Manual, is_strict: bool, stage: Stage) -> Join {
    let (queue, stop) = (queue.clone(), Latch::new());
    let worker = Worker {
        queue,
        is_strict,
        stop,
    };
    Box::new(|| worker::serve_as(Rc::new(worker), || stage.join()))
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
