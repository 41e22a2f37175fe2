//! What a pool is doing now.

use crate::support::{Rig, SECOND, await_rest, hold, queue};
use executor_monitor::{PoolKind, Task, ThreadPoolExecutor, prelude::*};
use executor_pool::queue::{PriorityBlockingQueue, by_priority};

fn named(name: &'static str) -> Task {
    Task::new(|| ()).with_name(name)
}

#[test]
fn running_tasks_come_longest_first_with_their_workers() {
    let rig = Rig::new();
    let io = rig.pool("io", 3, 10);
    let held =
        ["first", "second", "third"].map(|name| (hold(&io, name), rig.clock.advance(SECOND)));
    let dump = io.dump();
    let seen = dump
        .running
        .iter()
        .map(|it| (it.name.as_deref().unwrap(), it.age.as_secs()));
    assert_eq!(
        Vec::from_iter(seen),
        [("first", 3), ("second", 2), ("third", 1)]
    );
    let workers = std::collections::BTreeSet::from_iter(dump.running.iter().map(|it| &it.worker));
    assert_eq!(workers.len(), 3);
    drop(held);
    await_rest(&io);

    let inside = io.clone();
    let look = move || {
        (
            inside.dump(),
            std::thread::current().name().map(str::to_owned),
        )
    };
    let (dump, thread) = io.submit(look).unwrap().join().unwrap();
    assert_eq!(
        (&dump.running[0].name, Some(&dump.running[0].worker)),
        (&None, thread.as_ref())
    );
}

#[test]
fn every_queue_shows_its_oldest_task() {
    let rig = Rig::new();
    for pool in rig.every_kind() {
        if pool.kind() == PoolKind::ThreadPerTask {
            continue;
        }
        let held = hold(&pool, "held");
        assert_eq!(pool.dump().oldest_queued, None);
        for name in ["older", "newer"] {
            pool.execute_task(named(name)).unwrap();
            rig.clock.advance(SECOND);
        }
        let dump = pool.dump();
        let mut expected = format!(
            "pool {:?}: 1 running, 2 queued\n  \"held\" has run for 2.0s on {:?}",
            pool.name(),
            dump.running[0].worker
        );
        if pool.kind() != PoolKind::Service {
            expected += "\n  \"older\" has been queued longest, for 2.0s";
        }
        assert_eq!(dump.to_string(), expected);
        drop(held);
        await_rest(&pool);
        assert_eq!(pool.stats().completed, 3);
    }
}

#[test]
fn in_a_priority_queue_the_oldest_task_is_not_the_next() {
    let (rig, builder) = (Rig::new(), ThreadPoolExecutor::builder().threads(1));
    let pool = builder
        .queue(PriorityBlockingQueue::bounded(10, by_priority))
        .build()
        .unwrap();
    let io = rig.monitor.register("io", &pool).unwrap();
    let _held = hold(&io, "held");
    io.execute_task(named("starved")).unwrap();
    rig.clock.advance(SECOND);
    io.execute_task(named("urgent").with_priority(9)).unwrap();
    assert_eq!(
        io.dump().oldest_queued.unwrap().name.as_deref(),
        Some("starved")
    );
}

#[test]
fn tasks_from_before_the_registration_are_counted_and_have_no_age() {
    let (rig, pool) = (
        Rig::new(),
        ThreadPoolExecutor::builder().threads(1).build().unwrap(),
    );
    let _held = hold(&pool, "held");
    pool.execute_task(named("early")).unwrap();
    let io = rig.monitor.register("io", &pool).unwrap();
    queue(&io, 1);
    assert_eq!(
        io.dump().to_string(),
        "pool \"io\": 1 running, 2 queued\n  1 running that the monitor did not see start\n  \
         \"early\" has been queued longest, since before the pool was registered"
    );
}
