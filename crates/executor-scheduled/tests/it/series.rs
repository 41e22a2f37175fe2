//! Jobs on a trigger, and their handle.

use crate::rig::*;
use executor_scheduled::trigger::*;

fn every(millis: u64) -> Periodic {
    Periodic::fixed_rate(ms(millis))
}

/// Gives its answers in turn, and notes what it is told.
struct Script(std::vec::IntoIter<NextRun>, Log<Option<LastRun>>);

fn script<const N: usize>(answers: [NextRun; N]) -> Script {
    Script(Vec::from(answers).into_iter(), Log::new())
}

impl Trigger for Script {
    fn next_run(&mut self, _: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
        self.1.push(last.copied());
        self.0.next()
    }
}

#[test]
fn a_trigger_hears_of_each_run_and_ends_the_series() {
    let rig = Rig::new(single());
    let (start, wall) = (rig.clock.now(), rig.clock.system_time());
    let trigger = script([NextRun::After(ms(10)), NextRun::AtSystemTime(wall + ms(20))]);
    let (told, (_, job)) = (trigger.1.clone(), rig.timed(|_| 3));
    let series = rig.schedule_series(trigger, job).unwrap();
    assert_eq!(series.next_run(), Some(wall + ms(10)));
    rig.jump(ms(12));
    assert_eq!(series.next_run(), Some(wall + ms(20)));
    rig.jump(ms(6));
    assert!(series.is_done() && series.next_run().is_none() && !series.run_now());
    assert!(matches!(series.join(), Ok(Ok(()))));

    let millis = |at: ClockReading| {
        assert_eq!(at.system_time, wall + (at.instant - start));
        (at.instant - start).as_millis()
    };
    let times = |run: LastRun| [run.planned, run.started, run.ended].map(millis);
    let told = Vec::from_iter(told.entries().into_iter().map(|run| run.map(times)));
    assert_eq!(told, [None, Some([10, 12, 15]), Some([20, 21, 24])]);
}

#[test]
fn a_trigger_with_no_first_time_never_runs_the_job() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let series = rig.schedule_series(script([]), counting(&runs)).unwrap();
    assert!(matches!(series.join(), Ok(Ok(()))));
    assert_eq!(runs.get(), 0);
}

#[test]
fn a_periodic_trigger_keeps_the_times_of_a_periodic_task() {
    let policies = [MissedTicks::Burst, MissedTicks::Skip, MissedTicks::Delay];
    let rates = policies.map(|policy| every(10).with_missed_ticks(policy));
    for periodic in rates.into_iter().chain([Periodic::fixed_delay(ms(10))]) {
        let [as_task, as_series] = [false, true].map(|is_series| {
            let rig = Rig::new(single());
            let (starts, mut job) = rig.timed(|run| if run == 1 { 25 } else { 0 });
            if is_series {
                let series = Series::new(periodic.clone()).first_run(NextRun::After(ms(4)));
                rig.schedule_series(series, job).unwrap();
            } else {
                let body = move || {
                    job();
                    Continue::<(), ()>(())
                };
                rig.schedule_periodic(ms(4), periodic.clone(), body)
                    .unwrap();
            }
            rig.run_until(60);
            starts.entries()
        });
        assert!(as_task.len() >= 4);
        assert_eq!(as_series, as_task, "{periodic:?}");
    }
}

#[test]
fn a_run_on_request_leaves_the_planned_times_alone() {
    let rig = Rig::new(single());
    let (starts, job) = rig.timed(|_| 0);
    let series = rig.schedule_series(every(10), job).unwrap();
    rig.run_until(4);
    assert!(series.run_now());
    rig.run_until(20);
    assert_eq!(starts.entries(), [4, 10, 20]);
}

#[test]
fn requests_during_a_run_give_one_more_run_after_it() {
    let (rig, gate) = (Rig::new(single().threads(2)), Gate::new());
    // Even if that was to be the last run.
    let series = rig
        .schedule_series(script([NextRun::After(NOW)]), passing(&gate))
        .unwrap();
    gate.await_arrivals(1);
    assert!(series.run_now() && series.run_now());
    outcome(rig.schedule(NOW, || ()).unwrap()).unwrap();
    assert_eq!(gate.arrivals(), 1);
    gate.open();
    assert!(matches!(series.join(), Ok(Ok(()))));
    assert_eq!(gate.arrivals(), 2);
}

#[test]
fn one_run_serves_a_request_and_a_time_that_has_come() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let series = rig.schedule_series(every(10), counting(&runs)).unwrap();
    let busy = rig.occupy();
    assert!(series.run_now());
    rig.clock.advance(ms(10));
    busy.open();
    rig.settle();
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_new_period_counts_from_the_change() {
    let rig = Rig::new(single());
    let (starts, job) = rig.timed(|_| 0);
    let series = rig.schedule_series(every(10), job).unwrap();
    rig.run_until(12);
    series.set_trigger(every(3)).unwrap();
    rig.run_until(19);
    series.set_trigger(every(20)).unwrap();
    assert!(
        series
            .set_trigger(every(0))
            .unwrap_err()
            .to_string()
            .contains("zero")
    );
    rig.run_until(60);
    assert_eq!(starts.entries(), [10, 15, 18, 39, 59]);
    assert!(series.cancel());
    assert!(
        series
            .set_trigger(every(1))
            .unwrap_err()
            .to_string()
            .contains("ended")
    );
    assert_eq!(rig.stats().queued, 0);
}

#[test]
fn a_trigger_that_is_set_during_a_run_plans_the_next() {
    let (rig, gate) = (Rig::new(single()), Gate::new());
    let series = rig
        .schedule_series(script([NextRun::After(NOW)]), passing(&gate))
        .unwrap();
    gate.await_arrivals(1);
    series.set_trigger(every(7)).unwrap();
    gate.open();
    rig.run_until(20);
    assert_eq!(gate.arrivals(), 3);
}

#[test]
fn errors_are_logged_and_end_the_series_only_if_asked() {
    for stops in [false, true] {
        let events = Events::of_pool("failing");
        let (rig, mut runs) = (Rig::new(single().name("failing")), 0);
        let job = move || {
            runs += 1;
            if runs == 1 { Ok(()) } else { Err(runs) }
        };
        let series = Series::new(every(1)).stop_on_error(stops);
        let series = rig.schedule_series(series, job).unwrap();
        rig.run_until(5);
        assert_eq!(series.take_error(), (!stops).then_some(5));
        assert_eq!(series.take_error(), None);
        let logged = events
            .all()
            .into_iter()
            .filter_map(|mut it| it.fields.remove("error"));
        assert_eq!(String::from_iter(logged), if stops { "2" } else { "2345" });
        assert_eq!(series.cancel(), !stops);
        assert_eq!(series.join().ok(), stops.then_some(Err(2)));
    }
}

#[test]
fn a_panic_is_reported_and_ends_the_series_unless_it_may_go_on() {
    for (continues, panics) in [(false, 1), (true, 3)] {
        let hooks = Recorder::new();
        let rig = Rig::new(single().hooks(hooks.clone()));
        let trigger = every(10).with_name("job").continue_after_panic(continues);
        let series = rig
            .schedule_series(trigger, || -> () { panic!("boom") })
            .unwrap();
        rig.run_until(35);
        assert_eq!(
            (rig.stats().panicked, series.is_done()),
            (panics, !continues)
        );
        assert!(hooks.calls().contains(&Call::Before("job".into())));
        assert!(hooks.calls().contains(&Call::Panic("boom".into())));
    }
}

#[test]
fn a_trigger_that_panics_ends_the_series() {
    struct Faulty;

    impl Trigger for Faulty {
        fn next_run(&mut self, _: ClockReading, last: Option<&LastRun>) -> Option<NextRun> {
            assert!(last.is_none());
            Some(NextRun::After(NOW))
        }
    }

    let (rig, runs) = (Rig::new(single()), Counter::new());
    let series = Series::new(Faulty).continue_after_panic(true);
    let series = rig.schedule_series(series, counting(&runs)).unwrap();
    series.wait_timeout(PATIENCE).unwrap();
    assert_eq!((runs.get(), rig.stats().panicked), (1, 1));
}

#[test]
fn a_series_is_refused_and_shut_down_like_a_periodic_task() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let refused = refusal(rig.schedule_series(every(0), || ()));
    assert_eq!(refused.reason(), RejectReason::ZeroPeriod);
    let never = rig
        .schedule_series(Periodic::fixed_rate(Duration::MAX), || ())
        .unwrap();
    assert_eq!(never.next_run(), None);
    rig.close();
    assert!(matches!(never.join(), Err(TaskError::Cancelled)));
    let refused = refusal(rig.schedule_series(every(1), counting(&runs)));
    assert_eq!(refused.reason(), RejectReason::Shutdown);
    refused.into_task().run();
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_cancel_frees_the_job_and_its_triggers() {
    struct Holds(#[expect(dead_code)] std::sync::Arc<()>);

    impl Trigger for Holds {
        fn next_run(&mut self, _: ClockReading, _: Option<&LastRun>) -> Option<NextRun> {
            Some(NextRun::After(HOUR))
        }
    }

    let (rig, token) = (Rig::new(single()), std::sync::Arc::new(()));
    let held = token.clone();
    let series = rig
        .schedule_series(Holds(token.clone()), move || drop(held.clone()))
        .unwrap();
    series.set_trigger(Holds(token.clone())).unwrap();
    assert!(series.cancel());
    assert_eq!(std::sync::Arc::strong_count(&token), 1);
}

#[test]
fn a_period_of_zero_is_refused_inside_a_box_too() {
    let rig = Rig::new(single());
    let boxed = |millis| Box::new(every(millis)) as Box<dyn Trigger>;
    let refused = refusal(rig.schedule_series(boxed(0), || ()));
    assert_eq!(refused.reason(), RejectReason::ZeroPeriod);
    let series = rig.schedule_series(boxed(10), || ()).unwrap();
    let planned = series.next_run();
    let error = series.set_trigger(boxed(0)).unwrap_err();
    assert!(error.to_string().contains("zero") && series.next_run() == planned);
}
