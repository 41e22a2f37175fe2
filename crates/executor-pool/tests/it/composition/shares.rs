//! Shares of one executor.

use super::pool;
use crate::support::*;
use executor_pool::queue::SynchronousQueue;
use executor_pool::{
    DirectExecutor, ManualClock, ManualExecutor, RejectReason, RejectionPolicy, SerialExecutor,
    Share, Shares, SharesBuilder,
};
use executor_testkit::watchdog;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

type Name = &'static str;

fn by_hand() -> (ManualExecutor, ManualClock, Shares<Name>) {
    let (threads, clock) = (ManualExecutor::new(), ManualClock::new());
    let shares = SharesBuilder::new()
        .clock(clock.clone())
        .build(threads.clone());
    (threads, clock, shares.unwrap())
}

/// Queues tasks that each take `millis` on the clock.
fn flood(share: &Share<Name>, tasks: usize, millis: u64, clock: &ManualClock) {
    for _ in 0..tasks {
        let clock = clock.clone();
        (share.execute(move || clock.advance(Duration::from_millis(millis)))).unwrap();
    }
}

fn run(threads: &ManualExecutor, tasks: usize) {
    (0..tasks).for_each(|_| _ = threads.run_next().unwrap());
}

#[test]
fn a_flood_takes_one_place_underneath_and_another_share_is_next() {
    let (threads, clock, shares) = by_hand();
    let (noisy, quiet) = (shares.share("noisy"), shares.share("quiet"));
    noisy.set_weight(100).unwrap();
    flood(&noisy, 1024, 1, &clock);
    assert_eq!(threads.queued(), 1);
    assert_mentions(noisy.execute(|| ()).unwrap_err(), &["noisy", "1024 tasks"]);
    for _ in 0..50 {
        run(&threads, 3);
        let reply = quiet.submit(|| ()).unwrap();
        run(&threads, 1);
        assert!(reply.is_done());
    }
}

#[test]
fn busy_shares_get_time_by_weight_whatever_the_length_of_their_tasks() {
    for (weight, millis, expected) in [(1, 1, 200), (3, 1, 300), (1, 3, 100), (3, 3, 200)] {
        let (threads, clock, shares) = by_hand();
        let (first, second) = (shares.share("first"), shares.share("second"));
        flood(&first, 1000, millis, &clock);
        flood(&second, 1000, 1, &clock);
        first.set_weight(weight).unwrap();
        run(&threads, 400);
        let completed = first.stats().completed;
        assert!(
            completed.abs_diff(expected) <= 4,
            "{completed} for {expected}"
        );
    }
}

#[test]
fn a_share_saves_up_nothing_while_it_is_idle() {
    let (threads, clock, shares) = by_hand();
    let (early, late) = (shares.share("early"), shares.share("late"));
    flood(&early, 1000, 1, &clock);
    run(&threads, 500);
    flood(&late, 1000, 1, &clock);
    run(&threads, 100);
    assert!(late.stats().completed.abs_diff(50) <= 4);
}

#[test]
fn a_share_that_returns_from_idle_is_next_for_three_tasks_however_long_it_was_idle() {
    for idle_for in [5, 500] {
        let ((threads, clock, shares), log) = (by_hand(), Log::new());
        let (noisy, quiet) = (shares.share("noisy"), shares.share("quiet"));
        let send = |share: &Share<Name>, tasks, name| {
            for _ in 0..tasks {
                let (clock, note) = (clock.clone(), log.task(name));
                let task = move || (clock.advance(Duration::from_millis(1)), note()).1;
                share.execute(task).unwrap();
            }
        };
        send(&quiet, 1, "q");
        send(&noisy, 1000, "-");
        run(&threads, idle_for);
        send(&quiet, 6, "q");
        run(&threads, 10);
        assert_eq!(log.entries()[idle_for..].concat(), "qqq-q-q-q-");
    }
}

#[test]
fn a_share_that_keeps_going_idle_gets_no_more_than_its_weight() {
    let (threads, clock, shares) = by_hand();
    let (heavy, light) = (shares.share("heavy"), shares.share("light"));
    heavy.set_weight(3).unwrap();
    flood(&heavy, 1000, 1, &clock);
    for _ in 0..400 {
        flood(&light, 1 - light.stats().queued, 1, &clock);
        run(&threads, 1);
    }
    let completed = light.stats().completed;
    assert!(completed.abs_diff(100) <= 4, "{completed}");
}

#[test]
fn a_flood_of_new_keys_does_not_starve_a_share() {
    let (threads, clock) = (ManualExecutor::new(), ManualClock::new());
    let shares = SharesBuilder::new().clock(clock.clone());
    let shares = shares.build(threads.clone()).unwrap();
    let send = |key| {
        let (share, clock) = (shares.for_key(key), clock.clone());
        (share.execute(move || clock.advance(Duration::from_millis(1)))).unwrap();
    };
    let steady = shares.share(0);
    (0..1000).for_each(|_| send(0));
    for key in 1..=400 {
        if shares.list().len() < 3 {
            send(key);
        }
        run(&threads, 1);
    }
    // It is one of three shares that have tasks waiting.
    let completed = steady.stats().completed;
    assert!(completed.abs_diff(133) <= 20, "{completed}");
}

#[test]
fn one_share_uses_every_worker_also_of_a_pool_that_grows() {
    let (pool, gate) = (
        builder().core_threads(2).max_threads(4).build().unwrap(),
        Gate::new(),
    );
    let share = Shares::new(pool.handle()).share("only");
    (0..6).for_each(|_| share.execute(gate.task()).unwrap());
    gate.await_arrivals(2);
    pool.set_core_threads(4).unwrap();
    gate.await_arrivals(4);
    assert_eq!((share.stats().active, share.stats().queued), (4, 2));
    gate.open();
}

#[test]
fn a_flood_that_fills_the_executor_underneath_displaces_no_other_share() {
    let handoff = || builder().threads(1).queue(SynchronousQueue::new());
    let blocking = handoff().rejection_policy(RejectionPolicy::Block);
    for builder in [builder().threads(1).queue_capacity(1), handoff(), blocking] {
        watchdog(|| {
            let (pool, log) = (builder.build().unwrap(), Log::new());
            let shares = Shares::new(pool.handle());
            let gate = occupy(&shares.share("noisy"), 1);
            (0..3).for_each(|_| shares.share("noisy").execute(log.task("noisy")).unwrap());
            shares.share("quiet").execute(log.task("quiet")).unwrap();
            gate.open();
            finish(&pool);
            assert_eq!(log.entries(), ["quiet", "noisy", "noisy", "noisy"]);
        });
    }
}

#[test]
fn a_flood_of_keys_is_bounded_by_the_executor_underneath() {
    let tenants = Shares::new(ManualExecutor::bounded(1));
    let accepted = (0..5000).filter(|key| tenants.for_key(*key).execute(|| ()).is_ok());
    assert_eq!((accepted.count(), tenants.list().len()), (1024, 1024));
}

#[test]
fn the_limit_holds_and_can_be_raised_and_lowered_while_tasks_wait() {
    let (pool, first, second) = (fixed(4), Gate::new(), Gate::new());
    let shares = SharesBuilder::new()
        .max_running(1)
        .build(pool.handle())
        .unwrap();
    let share = shares.share("limited");
    (0..3).for_each(|_| share.execute(first.task()).unwrap());
    (0..3).for_each(|_| share.execute(second.task()).unwrap());
    first.await_arrivals(1);
    value(shares.share("other").submit(|| ()).unwrap());
    assert_eq!((share.stats().active, share.stats().queued), (1, 5));
    share.set_max_running(3).unwrap();
    first.await_arrivals(3);
    share.set_max_running(1).unwrap();
    first.open();
    second.await_arrivals(1);
    let stats = share.stats();
    assert_eq!((stats.completed, stats.active, stats.queued), (3, 1, 2));
    second.open();
}

#[test]
fn the_limit_holds_under_load_on_a_pool_that_is_often_full() {
    watchdog(|| {
        let (pool, running) = (pool(4, 1), [(); 2].map(|()| AtomicUsize::new(0)));
        let builder = SharesBuilder::new().max_running(2).queue_capacity(4);
        let shares = builder.build(pool.handle()).unwrap();
        std::thread::scope(|threads| {
            for (key, running) in running.iter().enumerate() {
                let share = shares.share(key);
                let task = move || {
                    let others = running.fetch_add(1, SeqCst);
                    std::thread::yield_now();
                    running.fetch_sub(1, SeqCst);
                    others
                };
                let gate = occupy(&share, 1);
                threads.spawn(move || {
                    let others = share.invoke_all([task; 300]).unwrap();
                    gate.open();
                    assert!(others.into_iter().all(|others| others.unwrap() == 0));
                });
            }
        });
    });
}

#[test]
fn the_counts_add_up_and_the_bound_can_be_changed() {
    let (threads, _, shares) = by_hand();
    let share = shares.share("counted");
    share.set_queue_capacity(2).unwrap();
    share.execute(|| panic!("boom")).unwrap();
    let cancelled = share.submit(|| ()).unwrap();
    assert_eq!(reason(share.execute(|| ())), RejectReason::Saturated);
    cancelled.cancel();
    share.execute(|| ()).unwrap();
    share.set_queue_capacity(3).unwrap();
    share.execute(|| ()).unwrap();
    threads.run_until_idle();
    let stats = share.stats();
    let counts = [
        stats.submitted,
        stats.completed,
        stats.rejected,
        stats.panicked,
    ];
    assert_eq!((counts, stats.queued, stats.active), ([4, 3, 1, 1], 0, 0));
}

#[test]
fn a_setting_of_zero_is_refused_by_name_and_changes_nothing() {
    let share = Shares::new(DirectExecutor).share("strict");
    assert_mentions(share.set_weight(0).unwrap_err(), &["weight is 0"]);
    assert_mentions(share.set_max_running(0).unwrap_err(), &["max_running is 0"]);
    assert_mentions(
        share.set_queue_capacity(0).unwrap_err(),
        &["queue_capacity is 0"],
    );
    let settings = (share.weight(), share.max_running(), share.queue_capacity());
    assert_eq!(settings, (1, usize::MAX, 1024));
    assert!(
        SharesBuilder::new()
            .weight(0)
            .build::<u8>(DirectExecutor)
            .is_err()
    );
}

#[test]
fn a_share_by_key_is_forgotten_when_unused_and_a_named_one_when_released() {
    let (threads, key) = (ManualExecutor::new(), Arc::new("tenant"));
    let shares = Shares::new(threads.clone());
    shares.for_key(Arc::clone(&key)).execute(|| ()).unwrap();
    let listed = shares.list().remove(0);
    threads.run_until_idle();
    assert_eq!((listed.key(), listed.clone().stats().completed), (&key, 1));
    drop(listed);
    assert_eq!((shares.list().len(), Arc::strong_count(&key)), (0, 1));

    shares.share(Arc::clone(&key)).set_weight(3).unwrap();
    assert_eq!(shares.list()[0].weight(), 3);
    shares.release(Arc::clone(&key));
    assert_eq!((shares.list().len(), Arc::strong_count(&key)), (0, 1));
}

#[test]
fn a_task_on_the_only_worker_can_join_tasks_of_its_own_share_and_of_another() {
    let shares = SharesBuilder::new().max_running(1).queue_capacity(2);
    let pool = fixed(1);
    let shares = shares.build(pool.handle()).unwrap();
    let (own, other) = (shares.share("own"), shares.share("other"));
    let sum = shares.share("own").submit(move || {
        let all = own.invoke_all((1..=10).map(|n| move || n)).unwrap();
        let back = move || own.submit(|| 100).unwrap().join().unwrap();
        all.into_iter().flatten().sum::<u32>() + other.submit(back).unwrap().join().unwrap()
    });
    assert_eq!(value(sum.unwrap()), 155);
}

#[test]
fn a_shutdown_underneath_lets_accepted_tasks_run_and_shutdown_now_cancels_them() {
    for is_now in [false, true] {
        let pool = fixed(1);
        let share = Shares::new(pool.handle()).share("closing");
        let gate = occupy(&share, 1);
        let waiting = [(); 3].map(|()| share.submit(|| ()).unwrap());
        match is_now {
            true => drop(pool.shutdown_now()),
            false => pool.shutdown(),
        }
        gate.open();
        finish(&pool);
        assert_eq!(waiting.map(|task| outcome(task).is_err()), [is_now; 3]);
        assert_eq!(reason(share.execute(|| ())), RejectReason::Shutdown);
    }
}

#[test]
fn each_task_runs_in_its_own_submitters_span_if_the_pool_propagates_it() {
    use tracing::{Span, info_span};
    let _subscriber = executor_testkit::Events::of_pool("spans");
    for propagates in [true, false] {
        let (pool, gate) = busy(builder().propagate_span(propagates));
        let serial = SerialExecutor::new(pool.handle());
        let share = Shares::new(serial.clone()).share("on top");
        for executor in [&serial as &dyn Executor, &share] {
            let spans = [info_span!("first"), info_span!("second"), Span::none()];
            let tasks = spans.map(|span| {
                let expected = span.id().filter(|_| propagates);
                span.in_scope(|| executor.submit(move || Span::current().id() == expected))
            });
            gate.open();
            assert_eq!(tasks.map(|task| value(task.unwrap())), [true; 3]);
        }
    }
}

#[test]
fn an_observer_times_the_tasks_of_one_share_and_does_not_keep_it() {
    use executor_core::runtime::{Moment, Observer};
    use executor_pool::{Clock, RunOutcome, Task};

    struct Waits(Clock, Log<Option<u64>>);

    impl Observer for Waits {
        fn now(&self) -> Moment {
            self.0.moment()
        }

        fn run(&self, task: Task) -> RunOutcome {
            self.1.push(task.nanos_waited(self.now()));
            task.run()
        }
    }

    let (threads, clock, shares) = by_hand();
    let (share, waits) = (
        shares.for_key("observed"),
        Arc::new(Waits(clock.clone().into(), Log::new())),
    );
    assert!(share.set_observer(Some(waits.clone())) && !share.set_observer(Some(waits.clone())));
    share
        .execute_task(Task::new(|| ()).with_name("first"))
        .unwrap();
    shares.for_key("other").execute(|| ()).unwrap();
    drop(share);
    clock.advance(MINUTE);
    let (oldest, waited) = shares
        .get(&"observed")
        .unwrap()
        .oldest_queued(waits.now())
        .unwrap();
    assert_eq!((oldest.name(), waited), (Some("first"), Some(MINUTE)));
    threads.run_until_idle();
    assert_eq!(waits.1.entries(), [Some(60_000_000_000)]);
    assert!(shares.get(&"observed").is_none() && Arc::strong_count(&waits) == 1);
}

#[test]
fn a_watch_for_room_is_woken_by_room_and_not_by_a_refusal() {
    struct Wakes(Counter);

    impl std::task::Wake for Wakes {
        fn wake(self: Arc<Self>) {
            self.0.increment();
        }
    }

    let ((pool, gate), wakes) = (saturated(builder().queue_capacity(1)), Counter::new());
    let waker = Arc::new(Wakes(wakes.clone())).into();
    let serial = SerialExecutor::bounded(pool.handle(), 1);
    let _watch = serial.watch_room(&waker).unwrap();
    assert_eq!(reason(serial.try_execute(|| ())), RejectReason::Saturated);
    assert_eq!(wakes.get(), 0);
    gate.open();
    wakes.await_at_least(1);

    // With its own queue full, room underneath is no news.
    quiesce(&pool);
    let (wakes, gate) = (Counter::new(), occupy(&serial, 1));
    let waiting = serial.submit(|| ()).unwrap();
    let _watch = serial.watch_room(&Arc::new(Wakes(wakes.clone())).into());
    pool.set_queue_capacity(10).unwrap();
    assert_eq!(wakes.get(), 0);
    waiting.cancel();
    assert_eq!(wakes.get(), 1);
    gate.open();
}

#[test]
fn a_task_accepted_while_the_pool_is_full_starts_when_a_worker_is_free() {
    let handoff = builder().threads(2).queue(SynchronousQueue::new());
    for builder in [builder().threads(2).queue_capacity(1), handoff] {
        let pool = builder.build().unwrap();
        let shares = Shares::new(pool.handle());
        let (long, direct) = (occupy(&shares.share("long"), 1), occupy(&pool, 1));
        while pool.try_execute(|| ()).is_ok() {}
        let replies = ["long", "other"].map(|key| shares.share(key).submit(|| 1).unwrap());
        direct.open();
        assert_eq!(replies.map(value), [1, 1]);
        long.open();
    }
}

#[test]
fn a_task_whose_runner_is_discarded_starts_when_a_worker_is_free() {
    for policy in [RejectionPolicy::DiscardOldest, RejectionPolicy::Abort] {
        let builder = builder().threads(2).queue_capacity(1);
        let pool = builder.rejection_policy(policy).build().unwrap();
        let shares = Shares::new(pool.handle());
        let (long, direct) = (occupy(&shares.share("long"), 1), occupy(&pool, 1));
        let reply = shares.share("other").submit(|| 1).unwrap();
        if pool.execute(|| ()).is_err() {
            assert_eq!(pool.remove_if(|_| true).len(), 1);
        }
        direct.open();
        assert_eq!(value(reply), 1);
        long.open();
    }
}

#[test]
fn a_full_pool_that_cannot_start_threads_is_not_asked_again_and_again() {
    let attempts = Counter::new();
    let counted = attempts.clone();
    let pool = builder().core_threads(1).max_threads(2).queue_capacity(1);
    let pool = pool.thread_factory(move |worker| {
        counted.increment();
        match counted.get() {
            2..100 => Err(std::io::Error::other("out of threads")),
            _ => start(worker),
        }
    });
    let pool = pool.build().unwrap();
    let shares = Shares::new(pool.handle());
    let long = occupy(&shares.share("long"), 1);
    pool.execute(|| ()).unwrap();
    let reply = shares.share("other").submit(|| 1).unwrap();
    let attempts = attempts.get();
    long.open();
    assert!(attempts < 10, "{attempts}");
    assert_eq!(value(reply), 1);
}
