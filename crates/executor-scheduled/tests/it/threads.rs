//! Starting, failing to start and resizing the workers.

use crate::rig::*;
use std::error::Error;
use std::{io, thread};

/// A builder whose factory first calls `before` with the number of the attempt, from 1.
fn with_factory(before: impl Fn(usize) -> io::Result<()> + Send + Sync + 'static) -> Builder {
    let attempts = Counter::new();
    single().thread_factory(move |worker| {
        attempts.increment();
        before(attempts.get())?;
        thread::Builder::new().spawn(|| worker.run())
    })
}

fn no_threads() -> io::Result<()> {
    Err(io::Error::other("out of threads"))
}

#[test]
fn each_of_the_first_timers_starts_a_thread() {
    let rig = Rig::new(single().threads(2));
    let sizes = [(); 4].map(|()| {
        let size = rig.stats().pool_size;
        rig.schedule(HOUR, || ()).unwrap();
        size
    });
    assert_eq!(sizes, [0, 1, 2, 2]);
}

#[test]
fn by_default_there_is_a_thread_for_each_cpu() {
    let scheduler = ScheduledThreadPoolExecutor::builder().build().unwrap();
    assert_eq!(
        scheduler.threads(),
        thread::available_parallelism().unwrap().get()
    );
}

#[test]
fn threads_are_named_after_the_scheduler() {
    let rig = Rig::new(single().name("cron"));
    let name = rig.schedule(NOW, || thread::current().name().map(str::to_owned));
    assert_eq!(outcome(name.unwrap()).unwrap().as_deref(), Some("cron-1"));
    assert!(single().name("a\0b").build().is_err());
}

#[test]
fn growing_puts_new_workers_on_the_timers_that_wait() {
    let (rig, gate) = (Rig::new(single()), Gate::new());
    for delay in [NOW, NOW, HOUR] {
        rig.schedule(delay, gate.task()).unwrap();
    }
    gate.await_arrivals(1);
    rig.set_threads(3).unwrap();
    gate.await_arrivals(2);
    rig.clock.advance(HOUR);
    gate.await_arrivals(3);
    gate.open();
}

#[test]
fn shrinking_leaves_a_worker_watching_the_next_deadline() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    rig.schedule_at_fixed_rate(ms(1), ms(1), counting(&runs))
        .unwrap();
    for round in 1..=30 {
        rig.set_threads(4).unwrap();
        rig.prestart_all_core_threads();
        rig.set_threads(1).unwrap();
        eventually("the surplus leaves", || rig.stats().pool_size == 1);
        rig.jump(ms(1));
        assert_eq!(runs.get(), round);
    }
}

#[test]
fn without_a_first_thread_the_timer_is_handed_back_and_the_scheduler_recovers() {
    let (runs, fail) = (Counter::new(), |attempt| match attempt {
        1 => no_threads(),
        2 => panic!("out of threads"),
        _ => Ok(()),
    });
    let rig = Rig::new(with_factory(fail));
    for _ in 0..2 {
        let refused = refusal(rig.schedule(HOUR, runs.task()));
        assert_eq!(refused.reason(), RejectReason::SpawnFailed);
        assert!(
            refused
                .source()
                .unwrap()
                .to_string()
                .contains("out of threads")
        );
        assert_eq!((rig.stats().pool_size, rig.stats().queued), (0, 0));
        refused.into_task().run();
    }
    rig.schedule(HOUR, runs.task()).unwrap();
    rig.jump(HOUR);
    assert_eq!(runs.get(), 3);
}

#[test]
fn without_a_second_thread_the_first_does_the_work() {
    let only_one = |attempt| if attempt == 1 { Ok(()) } else { no_threads() };
    let (rig, runs) = (Rig::new(with_factory(only_one).threads(2)), Counter::new());
    for _ in 0..3 {
        rig.schedule(HOUR, runs.task()).unwrap();
    }
    rig.jump(HOUR);
    assert_eq!((runs.get(), rig.stats().pool_size), (3, 1));
}

/// Schedules a timer while another thread is held in the factory, which then does `verdict`.
fn schedule_during_slow_start(verdict: fn() -> io::Result<()>) -> (Rig, ScheduledHandle<()>) {
    let factory = Gate::new();
    let held = factory.clone();
    let rig = Rig::new(with_factory(move |_| {
        held.pass();
        verdict()
    }));
    let scheduler = rig.handle();
    let starter = Background::start(move || scheduler.schedule(HOUR, || ()).is_ok());
    factory.await_arrivals(1);
    let timer = rig.schedule(HOUR, || ());
    factory.open();
    assert_eq!(starter.join(), verdict().is_ok());
    (rig, timer.unwrap())
}

#[test]
fn a_first_thread_that_is_slow_to_start_costs_no_timer() {
    let (rig, timer) = schedule_during_slow_start(|| Ok(()));
    rig.jump(HOUR);
    assert_eq!(timer.state(), TaskState::Succeeded);
}

#[test]
fn a_timer_that_counted_on_a_thread_that_never_came_is_cancelled() {
    let (rig, timer) = schedule_during_slow_start(no_threads);
    assert!(timer.is_cancelled());
    rig.shutdown();
    rig.assert_terminates();
}

#[test]
fn a_delay_counts_from_the_call_however_long_the_first_thread_takes_to_start() {
    let clock = ManualClock::new();
    let in_factory = clock.clone();
    let slow = with_factory(move |_| {
        in_factory.advance(ms(30));
        Ok(())
    });
    let scheduler = slow.clock(clock).build().unwrap();
    let timer = scheduler.schedule(ms(100), || ()).unwrap();
    assert_eq!(timer.delay(), ms(70));
}
