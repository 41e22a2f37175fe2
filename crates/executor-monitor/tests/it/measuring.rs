//! What a snapshot says.

use crate::support::{Rig, SECOND, await_rest, hold, queue};
use executor_forkjoin::{ForkJoinPool, fork, fork_scope, join};
use executor_monitor::{PoolKind, prelude::*};
use executor_pool::ThreadPoolExecutor;
use executor_testkit::{Call, Gate, PATIENCE, Recorder};

#[test]
fn every_kind_times_its_waits_and_runs() {
    let rig = Rig::new();
    for pool in rig.every_kind() {
        let held = hold(&pool, "held");
        queue(&pool, 2);
        let has_queue = pool.kind() != PoolKind::ThreadPerTask;
        executor_testkit::eventually("the two are queued or done", || {
            has_queue || pool.stats().completed == 2
        });
        rig.clock.advance(3 * SECOND);
        let busy = pool.snapshot();
        let queued = if has_queue { 2 } else { 0 };
        assert_eq!(
            (busy.stats.queued, busy.longest_running),
            (queued, 3 * SECOND),
            "{pool:?}"
        );
        drop(held);
        await_rest(&pool);

        let done = pool.snapshot();
        let waited = 3 * SECOND * queued as u32;
        assert_eq!(
            (done.queue_wait.count(), done.queue_wait.sum()),
            (3, waited),
            "{pool:?}"
        );
        assert_eq!(
            (done.run_time.count(), done.run_time.sum()),
            (3, 3 * SECOND),
            "{pool:?}"
        );
        assert_eq!(done.run_time.quantile(1.0), Some(5 * SECOND));
        assert!(done.longest_running.is_zero());
    }
}

#[test]
fn a_timer_waits_only_from_its_deadline() {
    let rig = Rig::new();
    let [_, pool, ..] = rig.every_kind();
    let timers = pool.as_scheduler().unwrap();
    let held = hold(timers, "held");
    for delay in [10, 20, 100] {
        timers.schedule(delay * SECOND, || ()).unwrap();
    }
    rig.clock.advance(21 * SECOND);
    let late = pool.snapshot();
    assert_eq!((late.stats.queued, late.pending_timers), (2, Some(1)));
    drop(held);
    timers.await_quiescence(PATIENCE).unwrap();
    assert_eq!(pool.snapshot().queue_wait.sum(), (11 + 1) * SECOND);
}

#[test]
fn a_task_from_before_the_registration_has_a_run_but_no_wait() {
    let (rig, pool) = (
        Rig::new(),
        ThreadPoolExecutor::builder().threads(1).build().unwrap(),
    );
    let held = hold(&pool, "held");
    queue(&pool, 1);
    let io = rig.monitor.register("io", &pool).unwrap();
    drop(held);
    await_rest(&io);
    assert_eq!(
        (
            io.snapshot().queue_wait.count(),
            io.snapshot().run_time.count()
        ),
        (0, 1)
    );
}

#[test]
fn a_cancelled_task_has_no_run_and_a_panicking_one_has() {
    let (rig, recorder) = (Rig::new(), Recorder::new());
    let pool = ThreadPoolExecutor::builder()
        .threads(1)
        .hooks(recorder.clone())
        .build()
        .unwrap();
    let io = rig.monitor.register("io", &pool).unwrap();
    let held = hold(&io, "held");
    io.submit(|| ()).unwrap().cancel();
    let panicked = io.submit(|| panic!("expected")).unwrap();
    drop(held);
    assert!(panicked.join().is_err());
    pool.await_quiescence(PATIENCE).unwrap();
    let now = io.snapshot();
    assert_eq!(
        (
            now.run_time.count(),
            now.stats.completed,
            now.stats.panicked
        ),
        (2, 2, 1)
    );
    let after = recorder
        .calls()
        .into_iter()
        .filter(|call| matches!(call, Call::After(..)));
    assert_eq!(after.count(), 3, "the pool's own hooks go on");
}

#[test]
fn a_task_that_its_joiner_runs_is_timed_inside_the_joiner() {
    let rig = Rig::new();
    let io = rig.pool("io", 1, 1);
    let (inner, clock) = (io.clone(), rig.clock.clone());
    let parent = move || {
        clock.advance(SECOND);
        let reader = inner.clone();
        let child = move || (clock.advance(2 * SECOND), reader.snapshot().longest_running).1;
        (
            inner.submit(child).unwrap().join().unwrap(),
            inner.snapshot().longest_running,
        )
    };
    assert_eq!(
        io.submit(parent).unwrap().join().unwrap(),
        (3 * SECOND, 3 * SECOND)
    );
    await_rest(&io);
    assert_eq!(io.snapshot().run_time.sum(), (3 + 2) * SECOND);
}

#[test]
fn forks_are_timed_whoever_runs_them_and_a_join_is_part_of_its_task() {
    let rig = Rig::new();
    let [_, _, cpu, ..] = rig.every_kind();
    let clock = rig.clock.clone();
    let parent = move || {
        let child = || {
            let clock = clock.clone();
            move || clock.advance(2 * SECOND)
        };
        let (older, newest) = (fork(child()), fork(child()));
        clock.advance(SECOND);
        newest.join().unwrap();
        older.join().unwrap();
        fork_scope(|scope| scope.fork(child()));
        join(child(), child());
        drop(fork(child()));
    };
    cpu.execute(parent).unwrap();
    cpu.as_fork_join()
        .unwrap()
        .await_quiescence(PATIENCE)
        .unwrap();
    let done = cpu.snapshot();
    let counts = [done.queue_wait.count(), done.run_time.count()];
    assert_eq!((counts, done.stats.completed), ([5, 5], 5));
    assert_eq!(done.queue_wait.sum(), (1 + 3) * SECOND);
    assert_eq!(done.run_time.sum(), (11 + 4 * 2) * SECOND);
}

#[test]
fn steals_are_counted() {
    let (rig, pool) = (
        Rig::new(),
        ForkJoinPool::builder().parallelism(2).build().unwrap(),
    );
    let (cpu, gate) = (rig.monitor.register("cpu", &pool).unwrap(), Gate::new());
    pool.invoke(|| join(gate.task(), || gate.open())).unwrap();
    assert_eq!(cpu.snapshot().steals, Some(1));
    assert_eq!(rig.pool("io", 1, 1).snapshot().steals, None);
}

#[test]
fn no_task_is_missed_when_many_threads_record() {
    let rig = Rig::new();
    let io = rig.pool("io", 8, usize::MAX);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| queue(&io, 5_000));
        }
    });
    await_rest(&io);
    assert_eq!(
        (
            io.snapshot().queue_wait.count(),
            io.snapshot().run_time.count()
        ),
        (20_000, 20_000)
    );
}
