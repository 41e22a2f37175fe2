//! The builder.

use crate::support::*;
use executor_pool::queue::{ArrayBlockingQueue, BlockingQueue};
use executor_pool::{Growth, RejectReason, RejectionPolicy, Task};
use std::hint::black_box;
use std::thread;

#[test]
fn the_default_pool_is_bounded_and_aborts() {
    let pool = builder().build().unwrap();
    assert_eq!(
        (pool.keep_alive(), pool.growth()),
        (MINUTE, Growth::QueueFirst)
    );
    assert!(!pool.allows_core_timeout() && !pool.has_strict_order());

    let gate = occupy(&pool, thread::available_parallelism().unwrap().get());
    (0..1024).for_each(|_| pool.execute(|| ()).unwrap());
    assert_eq!(reason(pool.execute(|| ())), RejectReason::Saturated);
    gate.open();
}

#[test]
fn the_getters_return_what_the_builder_was_given() {
    let pool = (builder().name("io").core_threads(2).max_threads(5))
        .keep_alive(3 * MINUTE)
        .allow_core_timeout(true)
        .queue_capacity(7)
        .growth(Growth::ThreadsFirst)
        .strict_order(true)
        .rejection_policy(RejectionPolicy::BlockFor(MINUTE))
        .build()
        .unwrap();
    assert_eq!(
        (pool.name(), pool.core_threads(), pool.max_threads()),
        ("io", 2, 5)
    );
    assert_eq!((pool.keep_alive(), pool.queue_capacity()), (3 * MINUTE, 7));
    assert_eq!(pool.growth(), Growth::ThreadsFirst);
    assert!(pool.allows_core_timeout() && pool.has_strict_order());
    assert!(matches!(
        pool.rejection_policy(),
        RejectionPolicy::BlockFor(MINUTE)
    ));
}

#[test]
fn one_size_alone_is_never_at_odds_with_the_default_of_the_other() {
    let pool = builder().core_threads(1000).build().unwrap();
    assert_eq!(pool.max_threads(), 1000);
    let pool = builder().max_threads(1).build().unwrap();
    assert_eq!(pool.core_threads(), 1);
}

#[test]
fn an_invalid_configuration_names_its_values() {
    let closed = ArrayBlockingQueue::new(1);
    closed.close();
    for (builder, parts) in [
        (builder().threads(0), &["max_threads", "0"][..]),
        (
            builder().core_threads(9).max_threads(4),
            &["core_threads (9)", "max_threads (4)"],
        ),
        (builder().queue(closed), &["closed"]),
    ] {
        assert_mentions(builder.build().unwrap_err(), parts);
    }
    for kind in Kind::STORING {
        assert_mentions(kind.builder(0).build().unwrap_err(), &["capacity is 0"]);
    }
}

#[test]
fn threads_are_named_for_the_pool_and_numbered() {
    let pool = builder().name("io").threads(2).build().unwrap();
    let name = || thread::current().name().unwrap().to_owned();
    assert_eq!(
        [name; 2].map(|it| value(pool.submit(it).unwrap())),
        ["io-1", "io-2"]
    );
    assert_ne!(fixed(1).name(), fixed(1).name());
}

#[test]
fn a_worker_has_the_stack_that_was_asked_for() {
    let pool = builder().stack_size(32 << 20).build().unwrap();
    let large_frame = || {
        let mut buffer = [0_u8; 4 << 20];
        black_box(&mut buffer).len()
    };
    assert_eq!(value(pool.submit(large_frame).unwrap()), 4 << 20);
}

#[test]
fn a_factory_is_told_the_name_and_the_stack_size_and_makes_the_thread() {
    let requests = Log::new();
    let log = requests.clone();
    let pool = builder()
        .name("io")
        .stack_size(1 << 20)
        .thread_factory(move |worker| {
            log.push((worker.name().to_owned(), worker.stack_size()));
            thread::Builder::new()
                .name("custom".into())
                .spawn(|| worker.run())
        });
    let pool = pool.build().unwrap();
    assert_eq!(requests.entries(), []);
    assert!(on_worker(&pool, |_| thread::current().name() == Some("custom")));
    assert_eq!(requests.entries(), [("io-1".to_owned(), Some(1 << 20))]);
}

#[test]
fn tasks_that_are_in_the_queue_beforehand_run() {
    let (queue, runs) = (ArrayBlockingQueue::new(4), Counter::new());
    (0..3).for_each(|_| queue.offer(Task::new(runs.task())).unwrap());
    finish(&builder().queue(queue).build().unwrap());
    assert_eq!(runs.get(), 3);
}
