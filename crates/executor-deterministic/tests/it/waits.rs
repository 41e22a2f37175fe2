//! Ordinary code that waits, in the test and in tasks.

use crate::{HOUR, Log, SECOND, check};
use executor_completable::CompletableFuture;
use executor_deterministic::{
    CompletionService, DeterministicExecutor, ScopedValue, SerialExecutor,
};
use executor_deterministic::{Shares, Task, block_on, interrupt, prelude::*, yield_now};
use std::hint::black_box;
use std::sync::Arc;
use std::thread;

/// Checks `code` as the test itself, and as three tasks at once.
fn check_everywhere(code: fn(&DeterministicExecutor)) {
    check(move |executor| code(&executor));
    check(move |executor| {
        let ends = executor.invoke_all([|| code(&executor); 3]).unwrap();
        ends.into_iter().for_each(Result::unwrap);
    });
}

/// With B run on top of A's stack, A could never go on.
#[test]
fn tasks_that_wait_for_each_other_in_any_order_are_no_deadlock() {
    check(|executor| {
        let (completer, promise) = CompletableFuture::pending();
        let a = executor.submit(|| promise.join().unwrap()).unwrap();
        let b = executor.submit(|| a.join().unwrap() + 1).unwrap();
        executor
            .schedule(SECOND, || completer.complete(41))
            .unwrap();
        assert_eq!(b.join().unwrap(), 42);
    });
}

#[test]
fn all_runs_on_the_thread_of_the_test() {
    check(|executor| {
        let test = thread::current().id();
        let id = || (interrupt::sleep(SECOND), thread::current().id()).1;
        let ids = executor.invoke_all([id; 3]).unwrap();
        assert!(ids.into_iter().all(|id| id.unwrap() == test));
    });
}

#[test]
fn batches_scopes_and_maps_work() {
    check_everywhere(|executor| {
        let mut squares = [0; 5];
        executor.scope(|scope| {
            for (n, square) in squares.iter_mut().enumerate() {
                scope
                    .submit(move || (yield_now(), *square = n * n))
                    .unwrap();
            }
        });
        assert_eq!(squares, [0, 1, 4, 9, 16]);

        let slowly = |n: u32| (interrupt::sleep(SECOND * (9 - n)), n).1;
        assert!(
            executor
                .map_ordered(0..9, 3, slowly)
                .map(Result::unwrap)
                .eq(0..9)
        );
        let nap = |n: u32| move || interrupt::sleep(HOUR * n).map(|()| n);
        assert_eq!(executor.invoke_any([3, 1, 2].map(nap)).unwrap(), 1);

        let service = CompletionService::new(executor.clone());
        for n in [2, 1] {
            service.submit(nap(n)).unwrap();
        }
        assert_eq!(service.take().unwrap().join().unwrap(), Ok(1));
    });
}

#[test]
fn serial_executors_and_shares_keep_their_limits() {
    check_everywhere(|executor| {
        let (serial, log) = (SerialExecutor::new(executor.clone()), Log::new());
        let twice = |n| {
            let add = log.task(n);
            move || (add(), interrupt::sleep(SECOND), add())
        };
        serial.invoke_all([1, 2, 3].map(twice)).unwrap();
        assert_eq!(log.get(), [1, 1, 2, 2, 3, 3]);

        let (share, start) = (
            Shares::new(executor.clone()).share("two"),
            executor.elapsed(),
        );
        share.set_max_running(2).unwrap();
        share.invoke_all([|| interrupt::sleep(SECOND); 6]).unwrap();
        // A caller that is a worker may run some itself, but never beyond the limit.
        assert!((3 * SECOND..=6 * SECOND).contains(&(executor.elapsed() - start)));
    });
}

#[test]
fn it_stands_behind_each_trait_and_drives_futures() {
    check_everywhere(|executor| {
        let plain: Arc<dyn Executor> = Arc::new(executor.clone());
        let service: Arc<dyn ExecutorService> = Arc::new(executor.clone());
        let scheduler: Arc<dyn ScheduledExecutorService> = Arc::new(executor.clone());
        let six = CompletableFuture::supply_async(&plain, || 6);
        let answer = block_on(async {
            scheduler.sleep(HOUR).await.unwrap();
            six.then_apply_async(&service, |six| six * 7).await
        });
        assert_eq!(answer.unwrap(), 42);
    });
}

#[test]
fn interrupts_and_scoped_values_stay_with_their_task() {
    static USER: ScopedValue<u32> = ScopedValue::new();
    check(|executor| {
        let sleeper = |user| {
            let look = || (interrupt::sleep(SECOND).is_err(), USER.get());
            USER.scope(user, || executor.submit(look).unwrap())
        };
        let [first, second, third] = [1, 2, 3].map(sleeper);
        let timer = USER.scope(4, || executor.schedule(SECOND, || USER.get()).unwrap());
        executor.run_until_idle();
        second.cancel_and_interrupt();
        assert_eq!((USER.get(), interrupt::is_requested()), (None, false));
        assert_eq!(first.join().unwrap(), (false, Some(1)));
        assert_eq!(third.join().unwrap(), (false, Some(3)));
        assert_eq!(timer.join().unwrap(), Some(4));
    });
}

/// Stages that are nested too deep are put off, and those of other tasks must not count.
#[test]
fn many_stages_that_wait_do_not_put_off_another() {
    check(|executor| {
        let wait_in_stage =
            || CompletableFuture::completed(()).then_run(|| _ = interrupt::sleep(HOUR));
        for _ in 0..40 {
            let (completer, start) = CompletableFuture::pending();
            let stage = start.then_apply(move |()| wait_in_stage().join());
            executor
                .execute(|| drop((completer.complete(()), stage)))
                .unwrap();
        }
        executor.run_until_idle();
        let (completer, promise) = CompletableFuture::pending();
        let doubled = promise.then_apply(|n: u32| n * 2);
        completer.complete(21);
        assert!(doubled.is_done());
    });
}

#[test]
fn a_task_can_wait_on_the_fresh_stack_that_nesting_gave_it() {
    fn nest(levels: u32) {
        let frame = black_box([0_u8; 32 << 10]);
        match levels {
            0 => interrupt::sleep(SECOND).unwrap(),
            _ => _ = Task::new(move || nest(levels - 1)).run(),
        }
        black_box(&frame);
    }
    check(|executor| {
        executor.invoke_all([|| nest(10); 3]).unwrap();
        assert_eq!(executor.elapsed(), SECOND);
    });
}
