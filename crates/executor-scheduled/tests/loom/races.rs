//! A timer that fires or repeats while it is cancelled, or its scheduler is shut down.

use crate::{HOUR, TICK, on_clock};
use executor_core::runtime::{Latch, Wait};
use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Arc, Model, stop_exploring, unexplored};
use executor_scheduled::{FutureTask, ManualClock, TaskState, prelude::*};
use std::time::Duration;

/// When the first timer fires, the next moves into its position in the heap.
///
/// Catches: `Heap::find` trusting a timer's position without looking at who is there.
#[test]
fn a_cancel_that_races_the_firing_spares_the_next_timer() {
    Model::preemptions(2, 3).check(|| {
        let clock = ManualClock::new();
        let scheduler = on_clock(&clock, 1).build().unwrap();
        let [next, first] = [HOUR, TICK].map(|delay| scheduler.schedule(delay, || ()).unwrap());
        clock.advance(TICK);
        let ending = match first.cancel() {
            true => TaskState::Cancelled,
            false => TaskState::Succeeded,
        };
        scheduler.await_quiescence(Duration::MAX).unwrap();
        assert_eq!((first.state(), next.state()), (ending, TaskState::Pending));
        assert_eq!(scheduler.stats().queued, 1);
        stop_exploring();
    });
}

/// Catches: `Scheduler::repeat` not looking whether the task has been cancelled since its run.
#[test]
fn a_cancel_that_races_a_repeat_leaves_nothing_queued() {
    Model::preemptions(2, 3).check(|| {
        let scheduler = on_clock(&ManualClock::new(), 1).build().unwrap();
        let task = scheduler.schedule_at_fixed_rate(Duration::ZERO, HOUR, || ());
        assert!(task.unwrap().cancel());
        scheduler.await_quiescence(Duration::MAX).unwrap();
        assert_eq!(scheduler.stats().queued, 0);
        stop_exploring();
    });
}

/// Catches: `Scheduler::repeat` reading the run state before it takes the lock.
#[test]
fn a_repeat_that_races_a_shutdown_is_cancelled() {
    Model::preemptions(2, 3).check(|| {
        let scheduler = on_clock(&ManualClock::new(), 1).build().unwrap();
        let task = scheduler.schedule_at_fixed_rate(Duration::ZERO, HOUR, || ());
        let task = task.unwrap();
        scheduler.close();
        assert!(task.is_cancelled());
        stop_exploring();
    });
}

/// Catches: `Scheduler::repeat` treating `Stop` like `Shutdown`.
#[test]
fn a_repeat_that_races_shutdown_now_is_handed_back_or_cancelled() {
    Model::preemptions(2, 3).check(|| {
        let builder = on_clock(&ManualClock::new(), 1).run_periodic_after_shutdown(true);
        let scheduler = builder.build().unwrap();
        let task = scheduler.schedule_at_fixed_rate(Duration::ZERO, HOUR, || ());
        let (task, returned) = (task.unwrap(), scheduler.shutdown_now());
        scheduler.await_termination(Duration::MAX).unwrap();
        assert_eq!(returned.len() + usize::from(task.is_cancelled()), 1);
        assert_eq!(scheduler.stats().queued, 0);
        stop_exploring();
    });
}

/// Catches: `Scheduler::schedule` relying on the closing of the queue, which trails the run state.
#[test]
fn a_scheduler_that_says_it_is_shut_down_accepts_no_timer() {
    Model::preemptions(2, 2).check(|| {
        let scheduler = on_clock(&ManualClock::new(), 1).build().unwrap();
        let handle = scheduler.handle();
        let closer = spawn(move || handle.shutdown());
        let was_shut_down = scheduler.is_shutdown();
        let timer = scheduler.schedule(Duration::ZERO, || ());
        closer.join().unwrap();
        stop_exploring();
        scheduler.close();
        if let Ok(timer) = timer {
            assert!(!was_shut_down);
            assert_eq!(timer.state(), TaskState::Succeeded);
        }
    });
}

/// Catches: `Scheduler::move_timer` saying yes for a timer that has left the queue.
#[test]
fn a_timer_that_is_put_off_as_it_fires_does_one_or_the_other() {
    Model::preemptions(2, 3).check(|| {
        let clock = ManualClock::new();
        let scheduler = on_clock(&clock, 1).build().unwrap();
        let timer = scheduler.schedule(TICK, || ()).unwrap();
        clock.advance(TICK);
        let ending = match timer.reschedule(HOUR) {
            true => TaskState::Pending,
            false => TaskState::Succeeded,
        };
        scheduler.await_quiescence(Duration::MAX).unwrap();
        assert_eq!(timer.state(), ending);
        stop_exploring();
    });
}

/// Catches: `help_when_possible` sleeping past the deadline.
#[test]
fn the_only_worker_joins_a_timer_that_is_coming_due() {
    Model::preemptions(2, 2).check(|| {
        let clock = ManualClock::new();
        let scheduler = on_clock(&clock, 1).build().unwrap();
        let timer = scheduler.schedule(TICK, || ()).unwrap();
        let joiner = scheduler.submit(|| timer.join().unwrap()).unwrap();
        clock.advance(TICK);
        joiner.join().unwrap();
        stop_exploring();
    });
}

/// Catches: `DelayedWorkQueue::offer` not looking whether the task has been cancelled on its way.
#[test]
fn a_cancel_that_races_a_submit_leaves_nothing_queued() {
    Model::preemptions(2, 3).check(|| {
        let scheduler = on_clock(&ManualClock::new(), 1).build().unwrap();
        let release = Arc::new(Latch::new());
        let awaited = Arc::clone(&release);
        unexplored(|| scheduler.execute(move || _ = awaited.wait(&mut Wait::uninterruptible())))
            .unwrap();
        let (task, handle) = FutureTask::new(|| ()).split();
        let canceller = spawn(move || handle.cancel());
        scheduler.execute_task(task).unwrap();
        assert!(canceller.join().unwrap());
        stop_exploring();
        assert_eq!(scheduler.stats().queued, 0);
        release.set();
    });
}
