//! What becomes of a scheduler when its owner lets go.

use crate::rig::*;
use std::cell::Cell;
use std::sync::{Arc, mpsc};
use std::thread;

#[test]
fn a_drop_cancels_what_is_not_due_and_waits_for_the_rest() {
    let rig = Rig::new(single().run_periodic_after_shutdown(true));
    let busy = rig.occupy();
    let due = rig.schedule(NOW, || ()).unwrap();
    let distant = rig.schedule(HOUR, || ()).unwrap();
    let periodic = rig.schedule_at_fixed_rate(HOUR, HOUR, || ()).unwrap();
    let handle = rig.handle();
    let dropper = Background::blocked(|| drop(rig));
    assert!(matches!(outcome(distant), Err(TaskError::Cancelled)));
    assert!(matches!(outcome(periodic), Err(TaskError::Cancelled)));
    busy.open();
    dropper.join();
    assert_eq!(due.state(), TaskState::Succeeded);
    assert!(handle.is_terminated());
}

#[test]
fn a_drop_also_cancels_what_an_earlier_shutdown_kept() {
    let rig = Rig::new(single());
    let distant = rig.schedule(HOUR, || ()).unwrap();
    rig.shutdown();
    watchdog(|| drop(rig));
    assert!(distant.is_cancelled());
}

#[test]
fn close_waits_for_delayed_tasks() {
    let rig = Rig::new(single());
    let (delayed, handle) = (rig.schedule(HOUR, || ()).unwrap(), rig.handle());
    let closer = Background::blocked(move || handle.close());
    rig.clock.advance(HOUR);
    closer.join();
    assert_eq!(delayed.state(), TaskState::Succeeded);
}

#[test]
fn a_background_shutdown_keeps_delayed_tasks_and_does_not_wait() {
    let rig = Rig::new(single());
    let (delayed, terminated) = (rig.schedule(HOUR, || ()).unwrap(), rig.terminated());
    watchdog(|| rig.scheduler.shutdown_background());
    rig.clock.advance(HOUR);
    block_on(terminated);
    assert_eq!(delayed.state(), TaskState::Succeeded);
}

#[test]
fn a_drop_during_a_panic_cancels_everything_and_does_not_wait() {
    let rig = Rig::new(single());
    let busy = rig.occupy();
    let timers = [NOW, HOUR].map(|delay| rig.schedule(delay, || ()).unwrap());
    let owner = thread::spawn(move || {
        let _owned = rig;
        panic!("the owner fails");
    });
    assert!(watchdog(|| owner.join()).is_err());
    assert!(timers.iter().all(ScheduledHandle::is_cancelled));
    busy.open();
}

#[test]
fn a_task_may_close_await_and_drop_its_own_scheduler() {
    let scheduler = single().build().unwrap();
    let (handle, distant) = (scheduler.handle(), scheduler.schedule(HOUR, || ()).unwrap());
    let (give, take) = mpsc::channel::<ScheduledThreadPoolExecutor>();
    let task = scheduler.schedule(NOW, move || {
        let own = take.recv().unwrap();
        own.close();
        (own.await_termination(HOUR), own.await_quiescence(HOUR))
    });
    give.send(scheduler).unwrap();
    let timed_out = Err(WaitError::TimedOut);
    assert_eq!(outcome(task.unwrap()).unwrap(), (timed_out, timed_out));
    handle.await_termination(PATIENCE).unwrap();
    assert!(distant.is_cancelled());
}

#[test]
fn the_workers_thread_locals_are_destroyed_before_a_drop_returns() {
    thread_local!(static LOCAL: Cell<Option<OnDrop>> = const { Cell::new(None) });
    let (rig, destructor) = (Rig::new(single()), Gate::new());
    let local = OnDrop::new(destructor.task());
    rig.schedule(NOW, || LOCAL.set(Some(local))).unwrap();
    let dropper = Background::blocked(|| drop(rig));
    destructor.await_arrivals(1);
    assert!(!dropper.is_finished());
    destructor.open();
    dropper.join();
}

#[test]
fn nothing_keeps_a_dropped_scheduler_alive() {
    let hooks = Arc::new(Recorder::new());
    let builder = single().hooks(Arc::clone(&hooks)).remove_on_cancel(false);
    let rig = Rig::new(builder.propagate_span(true));
    let (own, also_own) = (rig.handle(), rig.handle());
    rig.schedule(Duration::MAX, || drop(own)).unwrap();
    rig.schedule_at_fixed_rate(NOW, HOUR, move || _ = also_own.stats())
        .unwrap();
    rig.schedule(HOUR, || ()).unwrap().cancel();
    let outlives = rig.schedule(HOUR, || ()).unwrap();
    rig.settle();
    drop(rig);
    assert!(!outlives.reschedule(NOW) && outlives.delay().is_zero());
    drop(outlives);
    assert_eq!(Arc::strong_count(&hooks), 1);
}
