//! Subscribers, recorders and services that panic inside the monitor.

use crate::support::{Rig, SECOND, hold, queue};
use executor_monitor::AlarmKind::QueueFill;
use executor_monitor::Settings;
use executor_testkit::in_own_process;
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

struct Panicking;

impl<S: Subscriber> Layer<S> for Panicking {
    fn on_event(&self, _: &Event<'_>, _: Context<'_, S>) {
        panic!("expected");
    }
}

#[test]
fn a_subscriber_that_panics_stops_no_change_and_no_alarm() {
    in_own_process(|| {
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Panicking))
            .unwrap();
        let rig = Rig::new();
        let pools = ["a", "b"].map(|name| rig.pool(name, 1, 10));
        let _held = pools.each_ref().map(|pool| {
            pool.tune(Settings::new().queue_capacity(2)).unwrap();
            let held = hold(pool, "held");
            queue(pool, 2);
            held
        });
        assert_eq!(rig.check_after(SECOND), [(QueueFill, true); 2]);
        #[cfg(feature = "file")]
        {
            let file = "[alarms]\nstall = \"5s\"\n[pools.a]\nthreads = 3\n[pools.new]";
            crate::file::Files::new().watch(&rig, file).unwrap();
            assert_eq!(pools[0].settings().max_threads, Some(3));
            assert!(rig.monitor.pool("new").is_some());
            rig.monitor.reload().unwrap_err();
        }
    });
}

#[cfg(feature = "metrics")]
#[test]
fn a_recorder_that_panics_stops_no_alarm() {
    use metrics::{Counter, Gauge, Histogram, Key, KeyName, Metadata, SharedString, Unit};

    struct Panicking;

    impl metrics::Recorder for Panicking {
        fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
        fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

        fn register_counter(&self, _: &Key, _: &Metadata<'_>) -> Counter {
            panic!("expected")
        }

        fn register_gauge(&self, _: &Key, _: &Metadata<'_>) -> Gauge {
            panic!("expected")
        }

        fn register_histogram(&self, _: &Key, _: &Metadata<'_>) -> Histogram {
            panic!("expected")
        }
    }

    let rig = Rig::new();
    let pools = ["a", "b"].map(|name| rig.pool(name, 1, 1));
    let _held = pools
        .each_ref()
        .map(|pool| (hold(pool, "held"), queue(pool, 1)));
    let check = || metrics::with_local_recorder(&Panicking, || rig.check_after(SECOND));
    assert_eq!(check(), [(QueueFill, true); 2]);
    assert!(rig.monitor.unregister("a") && rig.monitor.unregister("b"));
    assert_eq!(check(), [(QueueFill, false); 2]);
}

#[test]
fn a_service_that_panics_when_it_is_read_stops_no_other_pools_alarm() {
    use executor_core::{
        Executor, ExecutorService, Rejected, RunState, Stats, Task, Terminated, WaitError,
    };
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

    /// It answers once, for its registration.
    struct Service(AtomicBool);

    impl Executor for Service {
        fn execute_task(&self, _: Task) -> Result<(), Rejected> {
            unimplemented!()
        }
        fn try_execute_task(&self, _: Task) -> Result<(), Rejected> {
            unimplemented!()
        }
    }

    impl ExecutorService for Service {
        fn shutdown(&self) {}
        fn shutdown_now(&self) -> Vec<Task> {
            unimplemented!()
        }
        fn run_state(&self) -> RunState {
            panic!("expected")
        }
        fn await_termination(&self, _: std::time::Duration) -> Result<(), WaitError> {
            unimplemented!()
        }
        fn terminated(&self) -> Terminated {
            unimplemented!()
        }
        fn stats(&self) -> Stats {
            assert!(!self.0.swap(true, SeqCst), "expected");
            Stats::default()
        }
    }

    let rig = Rig::new();
    rig.monitor
        .register_service("a", Service(false.into()))
        .unwrap();
    let pool = rig.pool("b", 1, 1);
    let _held = hold(&pool, "held");
    queue(&pool, 1);
    assert_eq!(rig.check_after(SECOND), [(QueueFill, true)]);
    #[cfg(feature = "prometheus")]
    assert!(
        rig.monitor
            .prometheus_text()
            .contains("queued_tasks{pool=\"b\"} 1")
    );
}
