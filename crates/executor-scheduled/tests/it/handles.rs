//! Cancelling, watching and moving a timer.

use crate::rig::*;

#[test]
fn the_time_left_counts_down_to_zero() {
    let rig = Rig::new(single());
    let busy = rig.occupy();
    let timer = rig.schedule(ms(10), || ()).unwrap();
    assert_eq!(timer.delay(), ms(10));
    rig.clock.advance(ms(4));
    assert_eq!(timer.delay(), ms(6));
    rig.clock.advance(HOUR);
    assert_eq!(timer.delay(), NOW);
    busy.open();
}

#[test]
fn an_idle_timer_fires_only_after_the_last_message() {
    let rig = Rig::new(single());
    let (starts, body) = rig.timed(|_| 0);
    let idle = rig.schedule(ms(10), body).unwrap();
    for message in [9, 18, 27] {
        rig.run_until(message);
        assert!(idle.reschedule(ms(10)));
    }
    rig.run_until(60);
    assert_eq!(starts.entries(), [37]);
}

#[test]
fn bringing_a_timer_forward_wakes_the_worker() {
    let rig = Rig::new(single());
    rig.schedule(HOUR, || ()).unwrap();
    let timer = rig.schedule(Duration::MAX, || ()).unwrap();
    eventually("the worker sleeps", || rig.clock.sleepers() == 1);
    assert!(timer.reschedule(NOW));
    outcome(timer).unwrap();
}

#[test]
fn a_rescheduled_fixed_rate_counts_on_from_its_new_time() {
    let rig = Rig::new(single());
    let (starts, body) = rig.timed(|_| 0);
    let task = rig.schedule_at_fixed_rate(NOW, ms(10), body).unwrap();
    rig.run_until(12);
    assert!(task.reschedule(ms(3)));
    rig.run_until(40);
    assert_eq!(starts.entries(), [0, 10, 15, 25, 35]);
}

#[test]
fn a_timer_that_has_left_cannot_be_moved_and_disturbs_no_other() {
    let (rig, gate) = (Rig::new(single()), Gate::new());
    let fired = rig.schedule(NOW, gate.task()).unwrap();
    gate.await_arrivals(1);
    let successor = rig.schedule(HOUR, || ()).unwrap();
    assert_eq!((fired.state(), fired.delay()), (TaskState::Running, NOW));
    assert!(!fired.reschedule(ms(1)));
    gate.open();
    rig.settle();
    assert!(!fired.reschedule(ms(1)) && !fired.cancel());
    assert_eq!(successor.delay(), HOUR);
}

#[test]
fn a_cancel_frees_the_captures_at_once_and_the_room_by_default() {
    for (builder, left) in [(single(), 0), (single().remove_on_cancel(false), 1)] {
        let (rig, drops) = (Rig::new(builder), Counter::new());
        let timer = rig.schedule(HOUR, drops.drop_token().captured()).unwrap();
        assert!(timer.cancel() && !timer.cancel());
        assert_eq!((drops.get(), rig.stats().queued), (1, left));
        assert!(matches!(timer.join(), Err(TaskError::Cancelled)));
        rig.jump(HOUR);
        assert_eq!((rig.stats().queued, rig.stats().completed), (0, 0));
    }
}

#[test]
fn purge_removes_only_the_cancelled_timers() {
    let (rig, log) = (Rig::new(single()), Log::new());
    rig.set_remove_on_cancel(false);
    let timers = [4, 3, 2, 1].map(|id| rig.schedule(ms(id), log.task(id)).unwrap());
    assert!(timers[1].cancel() && timers[3].cancel());
    assert_eq!(rig.purge(), 2);
    assert_eq!(timers[2].delay(), ms(2));
    rig.jump(HOUR);
    assert_eq!(log.entries(), [2, 4]);
}

#[test]
fn a_canceller_or_a_plain_handle_also_removes_the_timer() {
    let rig = Rig::new(single());
    let timer = || rig.schedule(HOUR, || ()).unwrap();
    assert!(timer().canceller().cancel());
    assert!(TaskHandle::from(timer()).cancel());
    assert_eq!(rig.stats().queued, 0);
}

#[test]
fn an_interrupt_ends_the_running_timer_and_spares_the_next() {
    let (rig, started) = (Rig::new(single()), Counter::new());
    let mut announce = counting(&started);
    let sleeper = rig.schedule_at_fixed_rate(NOW, HOUR, move || {
        announce();
        interrupt::sleep(HOUR).unwrap_err();
    });
    let next = rig.schedule(NOW, interrupt::is_requested).unwrap();
    started.await_at_least(1);
    assert!(sleeper.unwrap().cancel_and_interrupt());
    assert!(!outcome(next).unwrap());
}

#[test]
fn a_result_can_be_waited_for_awaited_or_passed_to_a_callback() {
    let (rig, log) = (Rig::new(single()), Log::new());
    let [waited, awaited, called] = [1, 2, 3].map(|n| rig.schedule(HOUR, move || n).unwrap());
    let results = log.clone();
    called.on_complete(move |result| results.push(result.unwrap()));
    assert_eq!(waited.wait_timeout(NOW), Err(WaitError::TimedOut));
    let waiter = Background::blocked(move || waited.wait().map(|()| waited.join().unwrap()));
    let awaiter = Background::blocked(|| block_on(awaited).unwrap());
    rig.jump(HOUR);
    assert_eq!(
        (waiter.join(), awaiter.join(), log.entries()),
        (Ok(1), 2, vec![3])
    );
}

#[test]
fn a_captures_destructor_may_use_the_scheduler() {
    type Ending = fn(&Rig, &ScheduledHandle<()>);
    let endings: [Ending; 4] = [
        |_, timer| assert!(timer.cancel()),
        |rig, _| rig.jump(HOUR),
        |rig, _| rig.shutdown(),
        |rig, _| drop(rig.shutdown_now()),
    ];
    for end in endings {
        watchdog(move || {
            let (rig, calls) = (Rig::new(single()), Counter::new());
            let (scheduler, called) = (rig.handle(), calls.task());
            let capture = OnDrop::new(move || {
                drop(scheduler.schedule(HOUR, || ()));
                scheduler.purge();
                called();
            });
            let (periodic, mut capture) = (Periodic::fixed_rate(HOUR), Some(capture));
            let timer = rig.schedule_periodic(HOUR, periodic, move || {
                capture.take().map_or(Continue(()), |_| Break(()))
            });
            end(&rig, &timer.unwrap());
            assert_eq!(calls.get(), 1);
        });
    }
}
