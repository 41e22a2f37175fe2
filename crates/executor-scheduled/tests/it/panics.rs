//! Panics are contained and seen.

use crate::rig::*;
use tracing::Level;

fn failing_on_run(fatal: usize, runs: &Counter) -> impl FnMut() + Send + use<> {
    let runs = runs.clone();
    move || {
        runs.increment();
        assert!(runs.get() != fatal, "boom");
    }
}

#[test]
fn a_periodic_panic_that_nobody_holds_reaches_hook_counter_and_log() {
    let (hooks, events, runs) = (Recorder::new(), Events::of_pool("unheld"), Counter::new());
    let rig = Rig::new(single().name("unheld").hooks(hooks.clone()));
    rig.schedule_at_fixed_rate(NOW, ms(1), failing_on_run(3, &runs))
        .unwrap();
    rig.run_until(10);
    assert_eq!((runs.get(), rig.stats().queued), (3, 0));
    assert_eq!(hooks.panics(), ["boom"]);
    assert_eq!(rig.stats().panicked, 1);
    assert_eq!(events.messages(Level::ERROR), ["panicked: boom"]);
    assert_eq!(
        outcome(rig.schedule(NOW, || "alive").unwrap()).unwrap(),
        "alive"
    );
}

#[test]
fn a_periodic_panic_is_reported_once_and_also_goes_to_the_handle() {
    let (hooks, runs) = (Recorder::new(), Counter::new());
    let rig = Rig::new(single().hooks(hooks.clone()));
    let task = rig.schedule_with_fixed_delay(NOW, ms(1), failing_on_run(2, &runs));
    rig.run_until(10);
    assert_eq!(hooks.panics(), ["boom"]);
    let result = outcome(task.unwrap());
    assert!(matches!(&result, Err(TaskError::Panicked(panic)) if panic.message() == Some("boom")));
    drop(result);
    assert_eq!((runs.get(), hooks.panics().len()), (2, 1));
}

#[test]
fn a_task_can_keep_its_rate_after_a_panic() {
    let (events, runs) = (Events::of_pool("hardy"), Counter::new());
    let rig = Rig::new(single().name("hardy"));
    let periodic = Periodic::fixed_rate(ms(2))
        .with_name("pulse")
        .continue_after_panic(true);
    let mut body = failing_on_run(2, &runs);
    let task = rig.schedule_periodic(NOW, periodic, move || {
        body();
        Continue::<(), ()>(())
    });
    rig.run_until(10);
    assert_eq!((runs.get(), rig.stats().panicked), (6, 1));
    assert_eq!(task.unwrap().state(), TaskState::Pending);
    assert_eq!(
        events.messages(Level::ERROR),
        [r#"task "pulse" panicked: boom"#]
    );
}

#[test]
fn a_one_off_panic_goes_to_the_handle_or_else_to_the_hook() {
    let hooks = Recorder::new();
    let rig = Rig::new(single().hooks(hooks.clone()));
    let held = rig.schedule(ms(1), || panic!("held")).unwrap();
    rig.schedule(ms(1), || panic!("detached")).unwrap();
    rig.jump(ms(1));
    assert!(matches!(held.join(), Err(TaskError::Panicked(_))));
    assert_eq!(hooks.panics(), ["detached"]);
    assert_eq!(rig.stats().panicked, 2);
}

#[test]
fn destructors_that_panic_in_a_shutdown_are_contained() {
    let hooks = Recorder::new();
    let rig = Rig::new(
        single()
            .hooks(hooks.clone())
            .run_delayed_after_shutdown(false),
    );
    let bomb = || OnDrop::new(|| panic!("bomb")).captured();
    let timers = [bomb(), bomb()].map(|body| rig.schedule(HOUR, body).unwrap());
    rig.shutdown();
    rig.assert_terminates();
    assert!(timers.iter().all(ScheduledHandle::is_cancelled));
    assert_eq!(hooks.panics(), ["bomb", "bomb"]);
}
