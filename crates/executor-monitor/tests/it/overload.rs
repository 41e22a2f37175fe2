//! Queue timeouts and shedding: setting them, and counting what they drop.

use crate::support::{Rig, SECOND, hold, queue};
use executor_monitor::{PoolKind, Settings, Shares, Shedding, ThreadPoolExecutor, prelude::*};
use executor_testkit::eventually;
use std::time::Duration;

#[test]
fn every_kind_but_a_service_takes_a_timeout_and_shedding() {
    let rig = Rig::new();
    let share = Shares::new(executor_monitor::DirectExecutor).share("share");
    let pools = rig.every_kind().into_iter();
    let shedding = Some(Shedding::default().newest_first(true));
    for pool in pools.chain(rig.monitor.register("share", &share)) {
        let tuned = pool.tune(Settings::new().queue_timeout(SECOND).shedding(shedding));
        assert_eq!(tuned.is_err(), pool.kind() == PoolKind::Service);
        if tuned.is_ok() {
            let error = pool.tune(Settings::new().queue_timeout(Duration::ZERO).shedding(None));
            assert!(
                error
                    .unwrap_err()
                    .to_string()
                    .contains("every task would expire")
            );
            let now = pool.settings();
            assert_eq!(
                (now.queue_timeout, now.shedding),
                (Some(SECOND), Some(shedding))
            );
        }
    }
    assert_eq!(
        (share.queue_timeout(), share.shedding()),
        (Some(SECOND), shedding)
    );
    let off = Settings::new().queue_timeout(Duration::MAX).shedding(None);
    rig.monitor.pool("share").unwrap().tune(off).unwrap();
    assert_eq!((share.queue_timeout(), share.shedding()), (None, None));
}

#[test]
fn expired_and_shed_tasks_are_counted_and_have_no_run_time() {
    let rig = Rig::new();
    let builder = ThreadPoolExecutor::builder()
        .threads(1)
        .clock(rig.clock.clone());
    let pool = builder.build().unwrap();
    let io = rig.monitor.register("io", &pool).unwrap();
    io.tune(Settings::new().queue_timeout(SECOND)).unwrap();
    let held = hold(&io, "held");
    queue(&io, 3);
    rig.clock.advance(2 * SECOND);
    drop(held);
    eventually("they have expired", || io.stats().expired == 3);

    let shedding = Settings::new().shedding(Some(Shedding::default()));
    io.tune(shedding.queue_timeout(Duration::MAX)).unwrap();
    let (held, clock) = (hold(&io, "held"), rig.clock.clone());
    io.execute(move || clock.advance(SECOND)).unwrap();
    queue(&io, 2);
    rig.clock.advance(SECOND);
    drop(held);
    pool.await_quiescence(Duration::MAX).unwrap();
    let now = io.snapshot();
    assert_eq!((now.stats.shed, now.run_time.count()), (2, 3));
    #[cfg(feature = "prometheus")]
    for line in [
        "expired_tasks_total{pool=\"io\"} 3\n",
        "shed_tasks_total{pool=\"io\"} 2\n",
    ] {
        assert!(rig.monitor.prometheus_text().contains(line), "{line}");
    }
}

#[cfg(feature = "file")]
#[test]
fn the_file_sets_them_and_takes_them_back() {
    let (rig, files) = (Rig::new(), crate::file::Files::new());
    let io = rig.pool("io", 1, 1);
    let default = Shedding::default();
    let slow = Shedding::new(SECOND, default.interval()).newest_first(true);
    files.watch(&rig, "[pools.declared]").unwrap();
    for (lines, timeout, shedding) in [
        (
            "queue_timeout = \"1s\"\nshedding = \"on\"",
            SECOND,
            Some(default),
        ),
        (
            "shedding = { target = \"1s\", newest_first = true }",
            Duration::MAX,
            Some(slow),
        ),
        ("shedding = false", Duration::MAX, None),
        ("shedding = true", Duration::MAX, Some(default)),
        ("", Duration::MAX, None),
    ] {
        files
            .edit(
                &rig,
                &format!("[pools.io]\n{lines}\n[pools.declared]\n{lines}"),
            )
            .unwrap();
        for pool in [&io, &rig.monitor.pool("declared").unwrap()] {
            let pool = pool.as_thread_pool().unwrap();
            assert_eq!(
                (pool.queue_timeout(), pool.shedding()),
                (timeout, shedding),
                "{lines}"
            );
        }
    }
    for bad in ["{ target = 5 }", "{ targte = \"5ms\" }", "\"5ms\""] {
        let error = files
            .edit(&rig, &format!("[pools.io]\nshedding = {bad}"))
            .unwrap_err();
        assert!(
            error.to_string().contains("line 2: expected \"on\""),
            "{error}"
        );
    }
}
