//! The bound on the factories' virtual threads.

use executor_core::sync::loom::thread::spawn;
use executor_core::sync::{Model, stop_exploring, unexplored, yield_now};
use executor_factories::{Factory, FutureTask, RejectReason, Task, VirtualThreadExecutor};
use executor_pool::prelude::*;

/// An executor whose only permit is taken until the task has run.
fn full() -> (VirtualThreadExecutor, Task) {
    let executor = Factory::new().bound(1).virtual_thread_per_task_executor();
    let (executor, (release, released)) = (executor.unwrap(), FutureTask::new(|| ()).split());
    unexplored(|| {
        executor.spawn(released).unwrap();
        yield_now();
    });
    (executor, release)
}

/// Catches: `Permits::release` not notifying.
#[test]
fn a_spawner_at_the_bound_against_a_virtual_thread_ending() {
    Model::preemptions(2, 3).check(|| {
        let (executor, release) = full();
        release.run();
        executor.spawn(async {}).unwrap();
        stop_exploring();
    });
}

/// Catches: `VirtualThreadHandle::shutdown` not waking the spawners.
#[test]
fn a_spawner_at_the_bound_against_shutdown() {
    Model::preemptions(2, 3).check(|| {
        let (executor, release) = full();
        let handle = executor.handle();
        let closer = spawn(move || handle.shutdown());
        let refusal = executor.spawn(async {}).unwrap_err();
        stop_exploring();
        assert_eq!(refusal.reason(), RejectReason::Shutdown);
        closer.join().unwrap();
        release.run();
    });
}
