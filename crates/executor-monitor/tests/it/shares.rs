//! Shares of an executor, one by one and as a group.

use crate::support::{Rig, SECOND, await_rest, hold, queue};
use executor_monitor::AlarmKind::{QueueFill, Rejections};
use executor_monitor::{
    ManualExecutor, PoolKind, Settings, Shares, ThreadPoolExecutor, prelude::*,
};

fn names(rig: &Rig) -> Vec<String> {
    rig.monitor.check();
    rig.monitor
        .pools()
        .iter()
        .map(|it| it.name().to_owned())
        .collect()
}

#[test]
fn a_share_is_timed_raises_alarms_and_is_tuned_like_a_pool() {
    let (rig, pool) = (
        Rig::new(),
        ThreadPoolExecutor::builder().threads(2).build().unwrap(),
    );
    let share = Shares::new(pool.handle()).share("reports");
    let reports = rig.monitor.register("reports", &share).unwrap();
    assert!(rig.monitor.register("again", &share).is_err());
    let change = || Settings::new().max_running(1).queue_capacity(2);
    for bad in [
        change().weight(0),
        change().max_running(0),
        change().threads(2),
    ] {
        reports.tune(bad).unwrap_err();
        assert_eq!(share.queue_capacity(), 1024);
    }
    reports.tune(change().weight(3)).unwrap();
    assert_eq!(
        (share.max_running(), share.queue_capacity(), share.weight()),
        (1, 2, 3)
    );

    let held = hold(&share, "held");
    queue(&reports, 2);
    share.execute(|| ()).unwrap_err();
    assert_eq!(
        rig.check_after(SECOND),
        [(QueueFill, true), (Rejections, true)]
    );
    let (now, dump) = (reports.snapshot(), reports.dump());
    assert_eq!((now.kind, now.activity), (PoolKind::Share, Some(1.0)));
    assert_eq!(dump.running[0].name.as_deref(), Some("held"));
    assert_eq!(dump.oldest_queued.unwrap().age, Some(SECOND));
    #[cfg(feature = "prometheus")]
    for line in [
        "weight{pool=\"reports\"} 3",
        "max_running_tasks{pool=\"reports\"} 1",
    ] {
        assert!(rig.monitor.prometheus_text().contains(line), "{line}");
    }
    drop(held);
    await_rest(&reports);
    assert_eq!(reports.snapshot().queue_wait.sum(), 2 * SECOND);

    reports.close();
    assert!(!pool.is_shutdown() && rig.monitor.unregister("reports"));
    rig.monitor.register("again", &share).unwrap();
}

#[test]
fn the_monitor_follows_shares_that_come_and_go_and_keeps_none_alive() {
    let (rig, threads) = (Rig::new(), ManualExecutor::new());
    let tenants = Shares::new(threads.clone());
    tenants.share(1);
    rig.monitor.register_shares("t", &tenants).unwrap();
    assert!(rig.monitor.register_shares("t", &tenants).is_err());
    queue(&tenants.for_key(2), 1);
    assert_eq!(names(&rig), ["t/1", "t/2"]);

    // It is forgotten and made again between two checks.
    threads.run_next().unwrap();
    assert!(tenants.get(&2).is_none());
    let second = tenants.for_key(2);
    assert_eq!(names(&rig), ["t/1", "t/2"]);
    queue(&second, 1);
    threads.run_next().unwrap();
    assert_eq!(
        rig.monitor
            .pool("t/2")
            .unwrap()
            .snapshot()
            .queue_wait
            .count(),
        1
    );
    drop(second);
    assert_eq!(names(&rig), ["t/1"]);

    let many = Vec::from_iter((0..300).map(|key| tenants.for_key(key)));
    assert_eq!(names(&rig).len(), 256);
    assert!(rig.monitor.unregister("t"));
    assert_eq!((names(&rig).len(), many.len()), (0, 300));
}

#[cfg(feature = "file")]
#[test]
fn the_file_tunes_a_share_whenever_it_appears() {
    let (rig, files) = (Rig::new(), crate::file::Files::new());
    let table = "[pools.\"t/alice\"]\nkind = \"registered\"\nmax_running = 2\n";
    files.watch(&rig, format!("{table}weight = 5")).unwrap();
    let tenants = Shares::new(ManualExecutor::new());
    rig.monitor.register_shares("t", &tenants).unwrap();
    for _ in 0..2 {
        let alice = tenants.for_key("alice");
        rig.monitor.check();
        assert_eq!((alice.max_running(), alice.weight()), (2, 5));
    }
    let alice = tenants.for_key("alice");
    rig.monitor.check();
    files.edit(&rig, table).unwrap();
    assert_eq!((alice.max_running(), alice.weight()), (2, 1));
}
