//! A queue with many tasks in it: order, cancels, joins and removal.

use crate::rig::*;
use allocation_counter::measure;

/// A number below `limit` that looks unrelated to `n`.
fn scatter(n: u64, limit: u64) -> u64 {
    (n.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) % limit
}

#[test]
fn many_timers_run_on_time_and_in_order_when_most_are_cancelled() {
    let (rig, ran) = (Rig::new(single()), Log::new());
    let mut expected = Vec::new();
    let timers = Vec::from_iter((0..3000).map(|n| {
        let (ran, delay) = (ran.clone(), 20 * (1 + scatter(n, 50)));
        (
            delay,
            n,
            rig.schedule(ms(delay), move || ran.push((delay, n)))
                .unwrap(),
        )
    }));
    for (delay, n, timer) in timers {
        assert_eq!(timer.delay(), ms(delay));
        match n % 10 {
            0 => expected.push((delay, n)),
            _ => assert!(timer.cancel()),
        }
    }
    expected.sort_unstable();
    for now in (20..=1000).step_by(20) {
        rig.jump(ms(20));
        let due = expected.partition_point(|&(delay, _)| delay <= now);
        assert_eq!(ran.entries(), expected[..due]);
        assert_eq!(rig.stats().queued, expected.len() - due);
    }
}

#[test]
fn a_worker_wakes_by_itself_for_a_timer_among_many() {
    let rig = Rig::new(single());
    (0..200).for_each(|_| _ = rig.schedule(HOUR, || ()).unwrap());
    let timer = rig.schedule(ms(500), || ()).unwrap();
    rig.clock.advance(ms(500));
    outcome(timer).unwrap();
}

#[test]
fn a_cancelled_submit_leaves_the_queue_only_if_the_option_says_so() {
    for (removes, left) in [(true, 0), (false, 100)] {
        let rig = Rig::new(single().queue_capacity(100).remove_on_cancel(removes));
        let busy = rig.occupy();
        let tasks = Vec::from_iter((0..99).map(|_| rig.submit(|| ()).unwrap()));
        assert!((0..99).all(|n| tasks[n * 7 % 99].cancel()));
        let (task, handle) = FutureTask::new(|| ()).split();
        handle.cancel();
        rig.execute_task(task).unwrap();
        assert_eq!(rig.stats().queued, left);
        assert_eq!(rig.schedule(HOUR, || ()).is_ok(), removes);
        busy.open();
        rig.settle();
    }
}

/// Each task is cancelled only when the next has come, so the empty slots are never at an end.
#[test]
fn cancelled_tasks_between_waiting_ones_give_their_memory_back() {
    let rig = Rig::new(single());
    let busy = rig.occupy();
    let oldest = rig.submit(|| 7).unwrap();
    (0..100).for_each(|_| _ = rig.schedule(HOUR, || ()).unwrap());
    let used = measure(|| {
        let mut last = (
            rig.submit(|| ()).unwrap(),
            rig.schedule(HOUR, || ()).unwrap(),
        );
        for _ in 0..50_000 {
            let next = (
                rig.submit(|| ()).unwrap(),
                rig.schedule(HOUR, || ()).unwrap(),
            );
            let (task, timer) = std::mem::replace(&mut last, next);
            assert!(task.cancel() && timer.cancel());
        }
    });
    assert!(used.bytes_max < 64 * 1024, "{used:?}");
    assert!(oldest.cancel());
    assert_eq!(rig.stats().queued, 102);
    busy.open();
}

#[test]
fn putting_off_many_timers_allocates_nothing() {
    let rig = Rig::new(single());
    let busy = rig.occupy();
    let timers = Vec::from_iter((0..1000).map(|_| rig.schedule(HOUR, || ()).unwrap()));
    let used = measure(|| {
        for timer in timers.iter().cycle().take(5000) {
            rig.clock.advance(ms(1));
            assert!(timer.reschedule(HOUR));
        }
    });
    assert_eq!(used.count_total, 0);
    busy.open();
    rig.jump(HOUR - ms(500));
    assert_eq!(timers.iter().filter(|timer| timer.is_done()).count(), 500);
}

/// A search for each join would take some billion steps, and far longer than the patience.
#[test]
fn a_worker_joins_tasks_and_timers_from_the_middle_of_a_long_queue() {
    const COUNT: usize = 30_000;
    let rig = Rig::new(single());
    let own = rig.handle();
    let parent = rig.submit(move || {
        let strangers = || (0..COUNT).for_each(|_| own.execute(|| ()).unwrap());
        strangers();
        let children = Vec::from_iter((0..COUNT).map(|n| match n % 2 {
            0 => own.submit(move || n).unwrap(),
            _ => own.schedule(NOW, move || n).unwrap().into(),
        }));
        strangers();
        (children.into_iter().enumerate()).all(|(n, child)| child.join().unwrap() == n)
    });
    assert!(outcome(parent.unwrap()).unwrap());
}

#[test]
fn remove_if_shows_tasks_earliest_first_and_hands_back_those_picked() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    assert_eq!(rig.pool_size(), 0);
    let busy = rig.occupy();
    assert_eq!(rig.handle().pool_size(), 1);
    let named = |name, delay| {
        let periodic = Periodic::fixed_rate(HOUR).with_name(name);
        rig.schedule_periodic(delay, periodic, || Break(()))
            .unwrap()
    };
    (0..100).for_each(|_| _ = rig.schedule(3 * HOUR, runs.task()).unwrap());
    let (late, _soon) = (named("late", 2 * HOUR), named("soon", HOUR));
    rig.execute_task(Task::new(runs.task()).with_name("kept"))
        .unwrap();
    rig.execute_task(Task::new(|| ()).with_name("gone"))
        .unwrap();

    let mut seen = Vec::new();
    let removed = rig.remove_if(|task| {
        seen.extend(task.name().map(str::to_owned));
        late.belongs_to(task) || task.name() == Some("gone")
    });
    assert_eq!(seen, ["kept", "gone", "soon", "late"]);
    assert_eq!(
        Vec::from_iter(removed.iter().map(Task::name)),
        [Some("gone"), Some("late")]
    );
    drop(removed);
    assert!(late.is_cancelled());

    let panics =
        std::panic::catch_unwind(|| rig.scheduler.remove_if(|task| task.name().unwrap() != ""));
    assert!(panics.is_err());
    assert_eq!(rig.stats().queued, 102);
    busy.open();
    rig.jump(3 * HOUR);
    assert_eq!(runs.get(), 101);
}
