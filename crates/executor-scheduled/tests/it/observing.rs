//! Hooks, counts and spans.

use crate::rig::*;
use tracing::{Span, info_span};

#[test]
fn hooks_surround_each_run_and_the_life_of_the_scheduler() {
    let (hooks, mut runs) = (Recorder::new(), 0);
    let rig = Rig::new(single().hooks(hooks.clone()));
    let periodic = Periodic::fixed_rate(ms(1)).with_name("tick");
    let fails_second = move || {
        runs += 1;
        assert!(runs < 2, "boom");
        Continue::<(), ()>(())
    };
    rig.schedule_periodic(NOW, periodic, fails_second).unwrap();
    rig.run_until(5);
    rig.close();
    let expected = [
        Call::ThreadStart,
        Call::Before("tick".into()),
        Call::After("tick".into(), RunOutcome::Completed),
        Call::Before("tick".into()),
        Call::Panic("boom".into()),
        Call::After("tick".into(), RunOutcome::Panicked),
        Call::ThreadStop,
        Call::Terminated,
    ];
    assert_eq!(hooks.calls(), expected);
}

#[test]
fn the_counts_follow_timers_and_each_periodic_run() {
    let rig = Rig::new(single().threads(2).queue_capacity(3));
    assert_eq!(rig.stats(), Stats::default());
    rig.schedule(ms(1), || ()).unwrap();
    rig.schedule(HOUR, || ()).unwrap().cancel();
    rig.schedule(HOUR, || ()).unwrap();
    rig.schedule_at_fixed_rate(ms(1), ms(1), || ()).unwrap();
    refusal(rig.schedule(HOUR, || ()));
    rig.run_until(3);
    let busy = rig.occupy();
    let mut expected = Stats::default();
    (
        expected.pool_size,
        expected.largest_pool_size,
        expected.active,
    ) = (2, 2, 1);
    (expected.queued, expected.completed, expected.rejected) = (2, 4, 1);
    // Five calls were accepted, and the periodic task has been queued three more times.
    expected.submitted = 8;
    assert_eq!(rig.stats(), expected);
    busy.open();
}

#[test]
fn tasks_run_in_the_span_that_scheduled_them_only_if_asked() {
    let _subscriber = Events::of_pool("spans");
    for propagates in [true, false] {
        let (rig, seen) = (Rig::new(single().propagate_span(propagates)), Log::new());
        let look = || {
            let seen = seen.clone();
            move || seen.push(Span::current().id())
        };
        let span = info_span!("request");
        assert!(span.id().is_some());
        span.in_scope(|| {
            rig.execute(look()).unwrap();
            rig.schedule(ms(1), look()).unwrap();
            rig.schedule_at_fixed_rate(ms(1), ms(1), look()).unwrap();
        });
        rig.schedule(ms(2), look()).unwrap();
        rig.run_until(2);
        let mut expected = vec![span.id().filter(|_| propagates); 4];
        expected.push(None);
        assert_eq!(seen.entries(), expected);
    }
}

#[test]
fn a_handle_does_not_keep_the_span_of_a_finished_timer_open() {
    use tracing_subscriber::{Registry, registry::LookupSpan};

    let _subscriber = Events::of_pool("spans");
    let is_open = |id| {
        tracing::dispatcher::get_default(|dispatch| {
            dispatch
                .downcast_ref::<Registry>()
                .unwrap()
                .span(id)
                .is_some()
        })
    };
    let rig = Rig::new(single().propagate_span(true));
    let spans = [(); 3].map(|()| info_span!("request"));
    let [of_run, of_cancelled, of_periodic] = spans.each_ref().map(|span| span.id().unwrap());
    let _run = spans[0].in_scope(|| rig.schedule(ms(1), || ()).unwrap());
    let cancelled = spans[1].in_scope(|| rig.schedule(HOUR, || ()).unwrap());
    let _periodic = spans[2].in_scope(|| rig.schedule_at_fixed_rate(NOW, HOUR, || ()).unwrap());
    drop(spans);
    rig.jump(ms(1));
    assert!(!is_open(&of_run) && is_open(&of_cancelled));
    cancelled.cancel();
    assert!(!is_open(&of_cancelled) && is_open(&of_periodic));
    rig.shutdown();
    assert!(!is_open(&of_periodic));
}

#[test]
fn a_monitor_sees_the_task_that_has_been_due_the_longest() {
    let rig = Rig::new(single());
    let oldest = || {
        let (info, waited) = rig.handle().oldest_queued(rig.clock().moment())?;
        Some((info.name()?.to_owned(), waited?))
    };
    let busy = rig.occupy();
    let periodic = Periodic::fixed_rate(HOUR).with_name("timer");
    let timer = rig.schedule_periodic(ms(2), periodic, || Break(()));
    assert_eq!(oldest(), None);
    rig.clock.advance(ms(3));
    rig.execute_task(Task::new(|| ()).with_name("task"))
        .unwrap();
    rig.clock.advance(ms(4));
    assert_eq!(oldest(), Some(("timer".to_owned(), ms(5))));
    timer.unwrap().cancel();
    assert_eq!(oldest(), Some(("task".to_owned(), ms(4))));
    busy.open();
}
