//! Maps and scopes whose steps can fail, and maps over a channel.

use super::{on_tight_executors, sleep_for_ever};
use crate::support::*;
use executor_pool::{DirectExecutor, MapError, ScopeError, TaskError};
use executor_testkit::{eventually, watchdog};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::{io, iter};

#[test]
fn without_an_error_a_fail_fast_map_yields_every_value() {
    on_tight_executors(|executor| {
        let values = executor.map_ordered(0..40, 7, Ok::<_, ()>).fail_fast();
        assert!(values.map(Result::unwrap).eq(0..40));
    });
}

#[test]
fn an_error_or_a_panic_stops_an_earlier_task_and_the_input_and_is_yielded_last() {
    for (is_ordered, panics) in [(true, false), (true, true), (false, false), (false, true)] {
        watchdog(move || {
            let (pool, started, taken) = (fixed(2), Counter::new(), Counter::new());
            let items = (0..).inspect(|_| taken.increment());
            let step = move |n: u64| match n {
                1 => {
                    started.await_at_least(1);
                    assert!(!panics, "the cause");
                    Err("the cause")
                }
                _ => sleep_for_ever(&started).map_err(|_| "an effect"),
            };
            let map = match is_ordered {
                true => pool.map_ordered(items, 4, step),
                false => pool.map_unordered(items, 4, step),
            };
            let mut map = map.fail_fast();
            assert_mentions(map.next().unwrap().unwrap_err(), &["the cause"]);
            assert!(map.next().is_none() && taken.get() <= 4);
            finish(&pool);
        });
    }
}

#[test]
fn a_fail_fast_map_leaves_the_rest_of_its_scope_alone() {
    let texts = ["1", "two", "3"];
    fixed(2).scope(|scope| {
        let numbers = scope.map_ordered(&texts, 2, |text| text.parse::<u32>());
        let numbers: Result<Vec<_>, _> = numbers.fail_fast().collect();
        assert!(matches!(numbers, Err(ScopeError::Failed(_))));
        assert_eq!(scope.submit(|| 42).unwrap().join().unwrap(), 42);
    });
}

#[test]
fn with_an_input_thread_each_result_comes_while_the_channel_is_idle() {
    fn converse(executor: &dyn Executor) {
        for is_ordered in [true, false] {
            let ((requests, received), step) = (mpsc::channel(), |n: u32| n + 1);
            let map = match is_ordered {
                true => executor.map_ordered(received, 8, step),
                false => executor.map_unordered(received, 8, step),
            };
            let mut replies = map.with_input_thread().unwrap();
            for n in 0..10 {
                requests.send(n).unwrap();
                assert_eq!(replies.next().unwrap().unwrap(), n + 1);
            }
            drop(requests);
            assert!(replies.next().is_none());
        }
    }

    on_tight_executors(converse);
    on_worker(&fixed(1), |pool| converse(pool));
}

#[test]
fn a_deadline_or_an_interrupt_ends_a_map_whose_channel_is_idle() {
    for timeout in [BRIEFLY, MINUTE] {
        let (requests, received) = mpsc::channel::<()>();
        let consumer = Background::start(move || {
            DirectExecutor.scope_timeout(timeout, |scope| {
                let map = scope.map_ordered(received, 2, |()| ());
                Vec::from_iter(map.with_input_thread().unwrap())
            })
        });
        if timeout == MINUTE {
            consumer.interrupt();
        }
        assert!(matches!(
            consumer.join()[..],
            [Err(MapError::Task(TaskError::Cancelled))]
        ));
        eventually("the thread exits", || requests.send(()).is_err());
    }
}

#[test]
fn a_panic_of_the_input_reaches_the_consumer() {
    let input = iter::from_fn(|| -> Option<()> { panic!("the input") });
    let mut map = DirectExecutor
        .map_ordered(input, 2, |()| ())
        .with_input_thread()
        .unwrap();
    let payload = catch_unwind(AssertUnwindSafe(|| map.next())).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"the input"));
    assert!(map.next().is_none());
}

#[test]
fn the_question_mark_works_on_the_bodys_own_errors() {
    #[derive(Debug)]
    struct Own;

    impl From<Own> for ScopeError<Own> {
        fn from(own: Own) -> Self {
            Self::Failed(own)
        }
    }

    let own: Result<(), ScopeError<Own>> = DirectExecutor.try_scope(|_| Err(Own)?);
    assert!(matches!(own, Err(ScopeError::Failed(Own))));

    let missing = || Err::<(), _>(io::Error::from(io::ErrorKind::NotFound));
    let wrapped =
        DirectExecutor.try_scope(|scope| Ok(scope.submit(missing).map(|_| missing())??));
    assert!(matches!(wrapped, Err(ScopeError::Failed(_))));

    let (pool, started) = (fixed(1), Counter::new());
    let flat: io::Result<()> = pool.try_scope_flat(|scope| {
        scope.submit(|| Ok(sleep_for_ever(&started)?))?;
        missing()
    });
    assert_eq!(flat.unwrap_err().kind(), io::ErrorKind::NotFound);
    let late: io::Result<()> = pool.try_scope_flat_timeout(BRIEFLY, |scope| {
        Ok(scope.submit(|| Ok(sleep_for_ever(&started)?))?.join()?)
    });
    assert_eq!(late.unwrap_err().kind(), io::ErrorKind::TimedOut);
}
