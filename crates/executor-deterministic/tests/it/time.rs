//! Simulated time: timers, sleeps, timeouts and deadlines.

use crate::{HOUR, Log, SECOND, check};
use executor_completable::{CompletableFuture, RetryPolicy, StageError};
use executor_deterministic::{Clock, CommonSettings, Deadline, FutureTask, Periodic, RateLimit};
use executor_deterministic::{
    SerialExecutor, TaskError, WaitError, block_on, interrupt, prelude::*,
};
use std::io;
use std::time::{Duration, SystemTime};

#[test]
fn the_clock_jumps_only_when_nothing_is_ready() {
    check(|executor| {
        let (start, log) = (Clock::system().now(), Log::new());
        executor.schedule(2 * HOUR, log.task("late")).unwrap();
        let slept = log.task("slept");
        let sleeper = executor.submit(move || interrupt::sleep(HOUR).map(|()| slept()));
        executor.execute(log.task("now")).unwrap();
        assert_eq!(
            sleeper.unwrap().wait_timeout(SECOND),
            Err(WaitError::TimedOut)
        );
        assert_eq!((log.get(), executor.elapsed()), (vec!["now"], SECOND));
        executor.run_for(2 * HOUR - SECOND);
        assert_eq!(log.get(), ["now", "slept", "late"]);
        assert_eq!(Clock::system().now() - start, 2 * HOUR);
        let wall = Clock::system().system_time();
        assert_eq!(
            wall,
            SystemTime::UNIX_EPOCH + 946_684_800 * SECOND + 2 * HOUR
        );
    });
}

#[test]
fn a_fixed_rate_catches_up_and_a_fixed_delay_does_not() {
    check(|executor| {
        let starts = [Periodic::fixed_rate, Periodic::fixed_delay].map(|every| {
            let (log, clock) = (Log::new(), executor.clone());
            let starts = log.clone();
            let run = move || {
                log.add(clock.elapsed().as_secs());
                if log.get().len() == 1 {
                    interrupt::sleep(5 * SECOND).unwrap();
                }
                std::ops::ControlFlow::<()>::Continue(())
            };
            executor
                .schedule_periodic(Duration::ZERO, every(2 * SECOND), run)
                .unwrap();
            starts
        });
        executor.run_for(9 * SECOND);
        assert_eq!(
            starts.map(|it| it.get()),
            [vec![0, 5, 5, 6, 8], vec![0, 7, 9]]
        );
    });
}

#[test]
fn a_timer_can_be_moved_and_cancelled() {
    check(|executor| {
        let [moved, cancelled] = [(); 2].map(|()| executor.schedule(HOUR, || ()).unwrap());
        executor.run_for(SECOND);
        assert_eq!(moved.delay(), HOUR - SECOND);
        assert!(moved.reschedule(SECOND) && cancelled.cancel());
        assert_eq!(executor.stats().queued, 1);
        executor.close();
        assert!(moved.is_done() && !moved.reschedule(SECOND));
        assert_eq!(executor.elapsed(), 2 * SECOND);
    });
}

#[test]
fn a_shutdown_ends_the_periodic_tasks_and_shutdown_now_hands_back_the_rest() {
    check(|executor| {
        let periodic = executor
            .schedule_at_fixed_rate(SECOND, SECOND, || ())
            .unwrap();
        let nap = || _ = interrupt::sleep(SECOND);
        let running = executor
            .schedule_at_fixed_rate(Duration::ZERO, SECOND, nap)
            .unwrap();
        let delayed = executor.schedule(HOUR, || ()).unwrap();
        executor.run_until_idle();
        executor.shutdown();
        assert!(periodic.is_cancelled() && executor.schedule(SECOND, || ()).is_err());
        assert!(matches!(running.join(), Err(TaskError::Cancelled)));
        let unstarted = executor.shutdown_now();
        assert!(matches!(&unstarted[..], [task] if delayed.belongs_to(task)));
        executor.await_termination(SECOND).unwrap();
    });
}

#[test]
fn a_stage_times_out_and_its_work_is_interrupted() {
    check(|executor| {
        let slow = CompletableFuture::supply_async(&executor, || interrupt::sleep(HOUR));
        let limited = slow.or_timeout_and_interrupt(&executor, SECOND).join();
        assert!(matches!(limited, Err(StageError::TimedOut)));
        let quick = CompletableFuture::supply_async(&executor, || 1).or_timeout(&executor, HOUR);
        assert_eq!(quick.join().unwrap(), 1);
        executor.close();
        assert_eq!(executor.elapsed(), SECOND);
    });
}

#[test]
fn retries_back_off() {
    check(|executor| {
        let policy = RetryPolicy::new().attempts(4).backoff(SECOND, HOUR);
        let mut left = 3;
        let retried = policy
            .multiplier(2.0)
            .jitter(0.0)
            .run(&executor, &executor, move || {
                left -= 1;
                (left < 0).then_some("up").ok_or(io::Error::other("down"))
            });
        assert_eq!(
            (retried.join().unwrap(), executor.elapsed()),
            ("up", 7 * SECOND)
        );
    });
}

#[test]
fn deadlines_interrupt_and_expire() {
    check(|executor| {
        let (task, handle) = FutureTask::new(|| interrupt::sleep(HOUR)).split();
        let task = task.with_deadline(Deadline::after(2 * SECOND).interrupting());
        executor.run_for(SECOND);
        executor.execute_task(task).unwrap();
        assert!(handle.join().unwrap().is_err());
        assert_eq!(executor.elapsed(), 2 * SECOND);

        let serial = SerialExecutor::new(executor.clone());
        serial.set_queue_timeout(Some(SECOND));
        serial.execute(|| interrupt::sleep(HOUR).unwrap()).unwrap();
        assert!(matches!(
            serial.submit(|| ()).unwrap().join(),
            Err(TaskError::Expired)
        ));
        assert_eq!(executor.elapsed(), 3 * SECOND);
    });
}

#[test]
fn timed_batches_and_shutdowns_end_on_time() {
    check(|executor| {
        let naps = [SECOND, HOUR].map(|nap| move || interrupt::sleep(nap));
        let ends = executor.invoke_all_timeout(naps, 2 * SECOND).unwrap();
        assert!(matches!(ends[..], [Ok(Ok(())), Err(_)]));

        let [blocking, awaited] = [(); 2].map(|()| {
            let sibling = executor.sibling(CommonSettings::default()).unwrap();
            sibling.execute(|| _ = interrupt::sleep(HOUR)).unwrap();
            sibling
        });
        let first = blocking.shutdown_within(SECOND, HOUR);
        let second = block_on(awaited.shutdown_within_async(SECOND, HOUR));
        assert!(first == second && first.is_terminated && !first.is_drained);
        assert_eq!(executor.elapsed(), 4 * SECOND);
        assert!(!executor.is_shutdown());
    });
}

#[test]
fn a_rate_limit_keeps_simulated_time() {
    check(|executor| {
        let limit = RateLimit::new(1, HOUR).burst(1);
        let limited = limit.build(executor.clone(), executor.clone()).unwrap();
        limited.invoke_all([|| (); 4]).unwrap();
        assert_eq!(executor.elapsed(), 3 * HOUR);
    });
}
