//! The deterministic executor's tests.

mod failures;
mod orders;
mod time;
mod waits;

use executor_core::kit::contract;
use executor_deterministic::{CommonSettings, DeterministicExecutor, FutureTask, Simulation};
use executor_deterministic::{TaskHandle, prelude::*};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);

/// Checks twenty seeds, whatever the environment says.
#[track_caller]
fn check(test: impl Fn(DeterministicExecutor) + Send + Sync + 'static) {
    Simulation::new().seeds(0..20).try_check(test).unwrap();
}

fn submit_named<T: Send + 'static>(
    executor: &DeterministicExecutor,
    name: &'static str,
    f: impl FnOnce() -> T + Send + 'static,
) -> TaskHandle<T> {
    let (task, handle) = FutureTask::new(f).split();
    executor.execute_task(task.with_name(name)).unwrap();
    handle
}

/// What tasks have done, in order. Clones share it.
#[derive(Clone)]
struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone + Send + 'static> Log<T> {
    fn new() -> Self {
        Self(Arc::default())
    }

    fn add(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    fn task(&self, entry: T) -> impl Fn() + Send + use<T> {
        let log = self.clone();
        move || log.add(entry.clone())
    }

    fn get(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

#[test]
fn it_keeps_the_contract() {
    let simulation = Simulation::new().seeds(0..3);
    let kept = simulation.try_check(|executor| {
        let make = |hooks| executor.sibling(CommonSettings::default().hooks(hooks));
        contract::check_without_threads(|hooks| make(hooks).unwrap());
        executor.take_panics();
    });
    kept.unwrap();
}
