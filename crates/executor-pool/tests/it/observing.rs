//! Counts, views of the queue, and messages.

use crate::support::*;
use executor_pool::{Stats, TaskInfo};

fn counts(stats: &Stats) -> [u64; 4] {
    [
        stats.submitted,
        stats.completed,
        stats.rejected,
        stats.panicked,
    ]
}

#[test]
fn the_counts_follow_each_fate_of_a_task() {
    on_storing_queues(|kind| {
        let pool = kind.builder(3).threads(2).build().unwrap();
        assert_eq!(pool.stats(), Stats::default());
        let gate = occupy(&pool, 2);
        pool.execute(|| panic!()).unwrap();
        submit_named(&pool, "skipped").cancel();
        submit_named(&pool, "removed");
        pool.execute(|| ()).unwrap_err();
        let stats = pool.stats();
        assert_eq!((stats.pool_size, stats.active, stats.queued), (2, 2, 3));
        assert_eq!((counts(&stats), pool.active_count()), ([5, 0, 1, 0], 2));

        pool.remove_if(|task| task.name() == Some("removed"));
        gate.open();
        quiesce(&pool);
        assert_eq!(
            (counts(&pool.stats()), pool.active_count()),
            ([5, 3, 1, 1], 0)
        );
        finish(&pool);
        let stats = pool.stats();
        assert_eq!((stats.pool_size, stats.largest_pool_size), (0, 2));
        assert_eq!(counts(&stats), [5, 3, 1, 1]);
    });
}

#[test]
fn the_counts_never_go_back_while_workers_come_and_go() {
    let pool = Kind::Synchronous.builder(0).core_threads(0).max_threads(4);
    let pool = pool.keep_alive(std::time::Duration::ZERO).build().unwrap();
    let mut before = [0; 4];
    for _ in 0..500 {
        drop(pool.execute(|| ()));
        let now = counts(&pool.stats());
        assert!(now.iter().zip(before).all(|(&now, before)| now >= before));
        assert!(now[1] <= now[0] && now[0] + now[2] == before[0] + before[2] + 1);
        before = now;
    }
}

#[test]
fn the_view_of_the_queue_is_in_order_and_a_purge_takes_only_the_cancelled() {
    on_storing_queues(|kind| {
        let (pool, gate) = busy(kind.builder(3));
        let [a, b, c] = ["a", "b", "c"].map(|name| submit_named(&pool, name));
        let describe =
            |task: &TaskInfo| format!("{}:{}", task.name().unwrap(), task.is_cancelled());
        let view = || Vec::from_iter(pool.queued_tasks().iter().map(describe));
        b.cancel();
        assert_eq!(view(), ["a:false", "b:true", "c:false"]);
        assert_eq!((pool.purge(), pool.purge()), (1, 0));
        assert_eq!(view(), ["a:false", "c:false"]);
        gate.open();
        [a, c].into_iter().for_each(value);
    });
}

#[test]
fn a_pool_and_its_refusals_name_it_with_its_state_and_counts() {
    let (pool, gate) = saturated(builder().name("io").queue_capacity(2));
    let condition = ["io", "running", "pool size = 1", "active = 1", "queued = 2"];
    assert_mentions(&pool, &condition);
    assert_eq!(pool.handle().to_string(), pool.to_string());
    assert_mentions(
        format!("{pool:?}"),
        &["ThreadPoolExecutor", "io", "Running"],
    );

    let full = pool.execute(|| ()).unwrap_err();
    assert_mentions(&full, &condition);
    assert_mentions(&full, &["full", "rejected = 1"]);
    gate.open();
    finish(&pool);
    let closed = pool.execute(|| ()).unwrap_err();
    assert_mentions(closed, &["io", "terminated", "completed = 3", "shut down"]);
}
