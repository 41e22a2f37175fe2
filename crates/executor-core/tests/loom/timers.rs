//! The kit's timers.

use executor_core::kit::{CommonSettings, Lifecycle, Timers};
use executor_core::runtime::Due;
use executor_core::sync::Model;
use executor_core::sync::loom::thread::spawn;
use executor_core::{ManualClock, Periodic, ScheduledHandle};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

/// Runs a periodic task once while another thread calls `end`, after which it must be gone.
fn check_run_against(end: fn(&Timers, &ScheduledHandle<()>)) {
    Model::preemptions(3, 4).check(move || {
        let lifecycle = Lifecycle::new("model", CommonSettings::default()).unwrap();
        let timers = Arc::new(Timers::new(ManualClock::new(), || ()));
        let (now, hourly) = (Due::after(Duration::ZERO), Duration::from_secs(3600));
        let again = || ControlFlow::Continue(());
        let (task, handle) =
            ScheduledHandle::repeated(now, Periodic::fixed_rate(hourly), again).unwrap();
        timers.insert(&lifecycle, task).unwrap();
        let worker = {
            let timers = Arc::clone(&timers);
            spawn(move || _ = timers.take_due(0).map(|task| task.run()))
        };
        end(&timers, &handle);
        worker.join().unwrap();
        assert!(
            handle.is_cancelled() && timers.is_empty(),
            "the timer came back"
        );
    });
}

/// Catches: `add_if` not looking for a cancel.
#[test]
fn a_cancel_against_a_periodic_task_coming_back() {
    check_run_against(|_, handle| assert!(handle.cancel()));
}

#[test]
fn a_shutdown_against_a_periodic_task_coming_back() {
    check_run_against(|timers, _| timers.shutdown());
}
