//! How many threads there are, and how they start and end.

use crate::{Crowd, builder, fib, meet, occupy, pool};
use executor_forkjoin::prelude::*;
use executor_forkjoin::{ForkJoinPool, RejectReason, common_pool, fork};
use executor_testkit::{Counter, OnDrop, PATIENCE, eventually};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io, thread};

/// A pool whose factory succeeds only on the calls, counted from 0, that `succeeds` picks.
fn flaky_pool(parallelism: usize, succeeds: fn(usize) -> bool) -> ForkJoinPool {
    let calls = Counter::new();
    let pool = builder(parallelism).thread_factory(move |worker| {
        let call = calls.get();
        calls.increment();
        match call {
            _ if succeeds(call) => thread::Builder::new().spawn(|| worker.run()),
            1 => panic!("the factory"),
            _ => Err(io::Error::other("no threads today")),
        }
    });
    pool.build().unwrap()
}

#[test]
fn with_no_worker_a_failed_start_refuses_the_task_and_the_pool_recovers() {
    let (pool, runs) = (flaky_pool(2, |call| call >= 2), Counter::new());
    for cause in ["no threads today", "the factory"] {
        let refused = pool.execute(runs.task()).unwrap_err();
        assert_eq!(refused.reason(), RejectReason::SpawnFailed);
        assert!(refused.source().unwrap().to_string().contains(cause));
        refused.into_task().run();
    }
    assert_eq!((pool.pool_size(), pool.stats().submitted), (0, 0));
    pool.execute(runs.task()).unwrap();
    runs.await_at_least(3);
}

#[test]
fn a_later_failure_leaves_the_work_to_the_worker_that_there_is() {
    let pool = flaky_pool(4, |call| call == 0);
    let results = pool.invoke_all([|| fib(10); 20]).unwrap();
    assert!(results.into_iter().all(|result| result.unwrap() == 55));
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!(pool.pool_size(), 1);
}

#[test]
fn with_no_threads_at_all_a_caller_does_everything_itself() {
    let pool = flaky_pool(2, |_| false);
    let (joined, detached) = pool.invoke(|| (fib(8), fork(|| fib(8)))).unwrap();
    assert!(detached.is_done());
    assert_eq!((joined, detached.join().unwrap()), (21, 21));
}

#[test]
fn thread_local_destructors_have_run_when_close_returns() {
    thread_local!(static LOCAL: RefCell<Option<OnDrop>> = const { RefCell::new(None) });
    let (pool, arrivals, drops) = (pool(4), Counter::new(), Counter::new());
    let install = || {
        let dropped = drops.task();
        let slowly = move || ((0..100).for_each(|_| thread::yield_now()), dropped()).1;
        LOCAL.set(Some(OnDrop::new(slowly)));
        meet(&arrivals, 4);
    };
    pool.invoke_all([install; 4]).unwrap();
    pool.close();
    assert_eq!(drops.get(), 4);
}

#[test]
fn extreme_settings_work_or_are_refused_by_name() {
    let refusals = [
        (builder(0), "parallelism is 0"),
        (builder(usize::MAX), "from 1 to 32767"),
        (builder(1).queue_capacity(0), "queue_capacity is 0"),
        (builder(1).max_spare_threads(usize::MAX), "max_spare"),
        (builder(1).stack_size(usize::MAX), "stack_size"),
        (builder(1).name("a\0b"), "NUL"),
    ];
    for (builder, complaint) in refusals {
        assert!(builder.build().unwrap_err().to_string().contains(complaint));
    }
    for keep_alive in [Duration::ZERO, Duration::MAX] {
        let pool = builder(32_767).queue_capacity(usize::MAX);
        let pool = pool.keep_alive(keep_alive).build().unwrap();
        assert_eq!(pool.submit(|| 7).unwrap().join().unwrap(), 7);
        pool.await_quiescence(Duration::MAX).unwrap();
        assert!(pool.pool_size() <= 2, "threads start only for work");
        pool.shutdown();
        pool.await_termination(Duration::MAX).unwrap();
    }
}

#[test]
fn the_parallelism_changes_under_load_and_the_surplus_retires() {
    let pool = builder(2).keep_alive(Duration::ZERO).build().unwrap();
    let gate = occupy(&pool);
    (0..14).for_each(|_| pool.execute(gate.task()).unwrap());
    pool.set_parallelism(16).unwrap();
    gate.await_arrivals(16);

    pool.set_parallelism(1).unwrap();
    assert!(pool.set_parallelism(0).is_err());
    let crowd = Arc::<Crowd>::default();
    for crowd in vec![Arc::clone(&crowd); 200] {
        pool.execute(move || crowd.measure()).unwrap();
    }
    gate.open();
    pool.await_quiescence(PATIENCE).unwrap();
    assert_eq!((crowd.most(), pool.parallelism()), (1, 1));
    eventually("the surplus retires", || pool.pool_size() == 1);
}

#[test]
fn workers_that_are_asleep_retire_when_the_parallelism_drops() {
    let pool = builder(8).keep_alive(Duration::ZERO).build().unwrap();
    occupy(&pool).open();
    pool.await_quiescence(PATIENCE).unwrap();
    pool.set_parallelism(3).unwrap();
    eventually("the surplus retires", || pool.pool_size() == 3);
}

#[test]
fn threads_have_distinct_names_that_the_kernel_keeps_whole() {
    let pool = builder(12).name("a-rather-long-pool-name").build().unwrap();
    let arrivals = Counter::new();
    let name = || {
        meet(&arrivals, 12);
        thread::current().name().unwrap().to_owned()
    };
    let names = BTreeSet::from_iter(pool.invoke_all([name; 12]).unwrap().into_iter().flatten());
    assert_eq!(names.iter().filter(|name| name.len() <= 15).count(), 12);
}

#[test]
fn the_default_parallelism_follows_the_available_cpus_and_starts_nothing() {
    let pool = ForkJoinPool::builder().build().unwrap();
    let cpus = thread::available_parallelism().unwrap().get();
    assert_eq!((pool.parallelism(), pool.pool_size()), (cpus, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn idle_workers_sleep_and_are_not_woken() {
    use std::{fs, path::Path};

    let (pool, arrivals) = (pool(4), Counter::new());
    let myself = || {
        meet(&arrivals, 4);
        Path::new("/proc/thread-self/status")
            .canonicalize()
            .unwrap()
    };
    let threads = Vec::from_iter(pool.invoke_all([myself; 4]).unwrap().into_iter().flatten());
    let activity = || {
        let all = String::from_iter(threads.iter().flat_map(fs::read_to_string));
        let is_activity = |line: &&str| line.contains("ctxt_switches") || line.contains("State");
        Vec::from_iter(all.lines().filter(is_activity).map(str::to_owned))
    };
    eventually("nothing stirs for a while", || {
        let before = activity();
        thread::sleep(Duration::from_millis(200));
        let asleep = before.iter().filter(|line| line.contains("sleeping"));
        asleep.count() == 4 && activity() == before
    });
}

/// The common pool reads its variable once, so this test runs itself again in other processes.
#[test]
fn the_environment_sizes_the_common_pool_and_a_bad_value_is_reported() {
    const VARIABLE: &str = "EXECUTOR_COMMON_PARALLELISM";
    const IS_CHILD: &str = "EXECUTOR_TEST_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        return eprintln!("parallelism {};", common_pool().parallelism());
    }
    let cpus = thread::available_parallelism().unwrap().get();
    for (value, expected) in [("7", 7), ("0", cpus), ("many", cpus), ("99999", cpus)] {
        let mut child = executor_testkit::this_program();
        child.args(["--nocapture", "the_environment_sizes_the_common_pool"]);
        let output = child.env(IS_CHILD, "1").env(VARIABLE, value).output();
        let said = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(said.contains(&format!("parallelism {expected};")), "{said}");
        let complaint = format!("{VARIABLE} is {value:?}");
        assert_eq!(said.contains(&complaint), value != "7", "{said}");
    }
}

/// The common pool reports its start, which must not happen under the lock that guards that start.
#[test]
fn a_subscriber_can_use_the_common_pool_as_that_starts() {
    use tracing::span::{Attributes, Id, Record};

    struct UsesThePool(Counter);

    impl tracing::Subscriber for UsesThePool {
        fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
            metadata.is_event()
        }
        fn event(&self, _: &tracing::Event<'_>) {
            common_pool().execute(self.0.task()).unwrap();
        }
        fn new_span(&self, _: &Attributes<'_>) -> Id {
            unreachable!("spans are not enabled")
        }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }

    executor_testkit::in_own_process(|| {
        executor_testkit::watchdog(|| {
            let events = Counter::new();
            tracing::subscriber::with_default(UsesThePool(events.clone()), common_pool);
            eventually("the subscriber's task runs", || events.get() > 0);
        });
    });
}
