//! Tasks that wait for the wall clock, while it is set forwards and back.

use crate::rig::*;
use std::time::{SystemTime, UNIX_EPOCH};

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_step_forwards_is_noticed_within_a_second_and_moves_no_other_timer() {
    let rig = Rig::new(single());
    let time = rig.clock.system_time() + 5 * HOUR;
    let by_wall = rig.schedule_at_system_time(time, || 7).unwrap();
    let by_delay = rig.schedule(HOUR, || ()).unwrap();
    assert_eq!(by_wall.delay(), 5 * HOUR);
    eventually("the worker sleeps", || rig.clock.sleepers() == 1);
    rig.clock.set_system_time(time);
    rig.clock.advance(SECOND);
    assert_eq!(outcome(by_wall).unwrap(), 7);
    assert_eq!(by_delay.delay(), HOUR - SECOND);
}

#[test]
fn a_step_back_puts_the_task_off() {
    let rig = Rig::new(single());
    let start = rig.clock.system_time();
    let task = rig.schedule_at_system_time(start + HOUR, || ()).unwrap();
    rig.clock.set_system_time(start - HOUR);
    rig.jump(2 * HOUR - ms(1));
    assert_eq!((task.is_done(), task.delay()), (false, ms(1)));
    rig.clock.advance(ms(1));
    outcome(task).unwrap();
}

#[test]
fn tasks_that_one_step_makes_due_run_in_order_of_their_times() {
    let (rig, ran) = (Rig::new(single()), Log::new());
    let start = rig.clock.system_time();
    for (name, hours) in [("c", 3), ("a", 1), ("d", 3), ("b", 2), ("later", 9)] {
        let ran = ran.clone();
        rig.schedule_at_system_time(start + hours * HOUR, move || ran.push(name))
            .unwrap();
    }
    rig.clock.set_system_time(start + 4 * HOUR);
    rig.settle();
    assert_eq!(ran.entries(), ["a", "b", "c", "d"]);
    assert_eq!(rig.stats().completed, 4);
}

#[test]
fn the_only_worker_notices_a_step_while_it_joins() {
    let (rig, joining) = (Rig::new(single()), Counter::new());
    let time = rig.clock.system_time() + HOUR;
    let (child, announce) = (
        rig.schedule_at_system_time(time, || 7).unwrap(),
        joining.task(),
    );
    let parent = rig.submit(move || {
        announce();
        child.join()
    });
    joining.await_at_least(1);
    eventually("the joiner sleeps", || rig.clock.sleepers() == 1);
    rig.clock.set_system_time(time);
    rig.clock.advance(SECOND);
    assert_eq!(outcome(parent.unwrap()).unwrap().unwrap(), 7);
}

#[test]
fn any_time_is_valid_and_the_handle_works_as_for_a_delay() {
    let rig = Rig::new(single().run_delayed_after_shutdown(false));
    outcome(
        rig.schedule_at_system_time(UNIX_EPOCH - HOUR, || ())
            .unwrap(),
    )
    .unwrap();
    let distant = UNIX_EPOCH + 1000 * 366 * 24 * HOUR;
    let [moved, cancelled, dropped] =
        [(); 3].map(|()| rig.schedule_at_system_time(distant, || ()).unwrap());
    assert_eq!(moved.delay(), Duration::MAX);
    assert!(moved.reschedule(ms(1)) && cancelled.cancel());
    rig.jump(ms(1));
    assert_eq!(
        (moved.state(), rig.stats().queued),
        (TaskState::Succeeded, 1)
    );
    rig.close();
    assert!(dropped.is_cancelled());
}

#[test]
fn on_the_real_clock_a_task_is_not_early() {
    let (scheduler, time) = (single().build().unwrap(), SystemTime::now() + ms(20));
    let task = scheduler
        .schedule_at_system_time(time, SystemTime::now)
        .unwrap();
    assert!(outcome(task).unwrap() >= time);
}
