//! Shutting down, under each of the options.

use crate::rig::*;
use std::sync::Barrier;
use std::thread;

#[test]
fn a_cancelled_distant_timer_does_not_hold_up_termination() {
    for removes in [true, false] {
        for cancels_first in [true, false] {
            let rig = Rig::new(single().threads(2).remove_on_cancel(removes));
            let timers = [HOUR, 2 * HOUR].map(|delay| rig.schedule(delay, || ()).unwrap());
            eventually("the workers sleep", || rig.clock.sleepers() == 2);
            if !cancels_first {
                rig.shutdown();
            }
            assert!(timers[1].cancel() && timers[0].cancel());
            if cancels_first {
                rig.shutdown();
            }
            rig.assert_terminates();
        }
    }
}

#[test]
fn by_default_delayed_tasks_still_run_and_periodic_ones_are_cancelled() {
    let (rig, runs) = (Rig::new(single()), Counter::new());
    let delayed = rig.schedule(HOUR, || 42).unwrap();
    let periodic = rig
        .schedule_at_fixed_rate(ms(1), ms(1), counting(&runs))
        .unwrap();
    rig.shutdown();
    assert!(periodic.is_cancelled());
    assert_eq!(rig.await_termination(NOW), Err(WaitError::TimedOut));
    rig.clock.advance(HOUR);
    rig.assert_terminates();
    assert_eq!((delayed.join().unwrap(), runs.get()), (42, 0));
}

#[test]
fn without_delayed_tasks_only_those_that_are_due_still_run() {
    let rig = Rig::new(single().run_delayed_after_shutdown(false));
    let busy = rig.occupy();
    let [due, later] = [1, 2].map(|delay| rig.schedule(ms(delay), || ()).unwrap());
    rig.clock.advance(ms(1));
    rig.shutdown();
    assert!(later.is_cancelled());
    busy.open();
    rig.assert_terminates();
    assert_eq!(due.state(), TaskState::Succeeded);
}

#[test]
fn periodic_tasks_can_go_on_until_they_are_cancelled() {
    let rig = Rig::new(single().threads(2).run_periodic_after_shutdown(true));
    let runs = Counter::new();
    let tasks = [(); 2].map(|()| {
        rig.schedule_at_fixed_rate(ms(1), ms(1), counting(&runs))
            .unwrap()
    });
    rig.shutdown();
    rig.run_until(50);
    assert_eq!((runs.get(), rig.run_state()), (100, RunState::Shutdown));
    assert!(tasks.iter().all(ScheduledHandle::cancel));
    rig.assert_terminates();
}

#[test]
fn switching_an_option_off_after_a_shutdown_cancels_what_it_kept() {
    let rig = Rig::new(single().run_periodic_after_shutdown(true));
    let delayed = rig.schedule(HOUR, || ()).unwrap();
    let periodic = rig.schedule_with_fixed_delay(HOUR, HOUR, || ()).unwrap();
    rig.shutdown();
    rig.set_run_periodic_after_shutdown(false);
    assert!(periodic.is_cancelled() && !delayed.is_cancelled());
    rig.set_run_delayed_after_shutdown(false);
    assert!(delayed.is_cancelled());
    rig.assert_terminates();
}

#[test]
fn a_running_periodic_task_is_cancelled_when_its_run_returns() {
    let stop_now: fn(&Rig) = |rig| assert!(rig.shutdown_now().is_empty());
    for (goes_on, stop) in [(true, stop_now), (false, |rig| rig.shutdown())] {
        let (rig, gate) = (
            Rig::new(single().run_periodic_after_shutdown(goes_on)),
            Gate::new(),
        );
        let task = rig
            .schedule_at_fixed_rate(NOW, HOUR, passing(&gate))
            .unwrap();
        gate.await_arrivals(1);
        stop(&rig);
        assert_eq!(task.state(), TaskState::Running);
        gate.open();
        rig.assert_terminates();
        assert!(task.is_cancelled());
    }
}

#[test]
fn shutdown_now_hands_back_tasks_that_can_be_run_or_dropped() {
    let (rig, log) = (Rig::new(single()), Log::new());
    let dropped = rig.schedule(3 * HOUR, log.task("dropped")).unwrap();
    let periodic = rig
        .schedule_at_fixed_rate(2 * HOUR, HOUR, log.task("periodic"))
        .unwrap();
    let one_off = rig.schedule(HOUR, log.task("one-off")).unwrap();
    let returned = rig.shutdown_now();
    rig.assert_terminates();
    assert_eq!((returned.len(), dropped.state()), (3, TaskState::Pending));
    returned.into_iter().take(2).for_each(|task| _ = task.run());
    assert_eq!(log.entries(), ["one-off", "periodic"]);
    assert_eq!(one_off.state(), TaskState::Succeeded);
    assert!(periodic.is_cancelled() && dropped.is_cancelled());
}

#[test]
fn shutdown_now_interrupts_a_running_timer() {
    let (rig, started) = (Rig::new(single()), Counter::new());
    let announce = started.task();
    let sleeper = rig.schedule(NOW, move || {
        announce();
        interrupt::sleep(HOUR)
    });
    started.await_at_least(1);
    rig.shutdown_now();
    assert_eq!(outcome(sleeper.unwrap()).unwrap(), Err(Interrupted));
}

#[test]
fn after_a_shutdown_nothing_is_accepted_or_moved() {
    let rig = Rig::new(single());
    let timer = rig.schedule(HOUR, || ()).unwrap();
    rig.shutdown();
    for refused in [
        refusal(rig.schedule(NOW, || ())),
        refusal(rig.schedule_at_fixed_rate(NOW, HOUR, || ())),
        refusal(rig.submit(|| ())),
    ] {
        assert_eq!(refused.reason(), RejectReason::Shutdown);
    }
    assert!(!timer.reschedule(2 * HOUR));
    assert_eq!(timer.delay(), HOUR);
}

#[test]
fn each_timer_that_races_a_shutdown_is_run_refused_or_returned_once() {
    const SUBMITTERS: usize = 8;
    const EACH: u64 = 8;
    for round in 0..400 {
        let scheduler = single().threads(2).queue_capacity(16).build().unwrap();
        let (runs, start) = (Counter::new(), Barrier::new(SUBMITTERS + 1));
        let submit = || {
            start.wait();
            let timers = (0..EACH).map(|n| scheduler.schedule(ms(n) / 100, runs.task()));
            timers.filter(Result::is_err).count()
        };
        let (returned, refused) = thread::scope(|scope| {
            let submitters = [(); SUBMITTERS].map(|()| scope.spawn(submit));
            start.wait();
            let returned = if round % 2 == 0 {
                scheduler.shutdown_now().len()
            } else {
                scheduler.shutdown();
                0
            };
            let refused = submitters.map(|submitter| submitter.join().unwrap());
            (returned, refused.iter().sum::<usize>())
        });
        scheduler.await_termination(PATIENCE).unwrap();
        assert_eq!(runs.get() + returned + refused, SUBMITTERS * EACH as usize);
    }
}
