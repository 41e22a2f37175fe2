//! What a service needs around its executor: state for each worker, ending work, and adapters.

mod cancel_on_drop;
mod shutdown;
mod spawn;
mod tower;
mod when_ready;
mod worker_state;

use executor_core::kit::RoomWatch;
use executor_factories::{
    Factory, ForkJoinPool, Rejected, ScheduledThreadPoolExecutor, Task, ThreadPerTaskExecutor,
    ThreadPoolExecutor, prelude::*,
};
use executor_testkit::{Gate, watchdog};
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

/// The timeout of a wait that is meant to time out.
const BRIEFLY: Duration = Duration::from_millis(5);

type Service = Arc<dyn ExecutorService>;

/// Calls `test` with the owner and a handle of each kind of executor, all with small bounds.
fn on_every_kind(test: fn(Service, Service)) {
    macro_rules! try_on {
        ($($owner:expr,)*) => {$({
            println!("on {}", stringify!($owner));
            let owner = $owner.unwrap();
            let handle = Arc::new(owner.handle());
            watchdog(move || test(Arc::new(owner), handle));
        })*};
    }
    try_on! {
        ThreadPoolExecutor::builder().threads(1).queue_capacity(2).build(),
        ScheduledThreadPoolExecutor::builder().threads(1).queue_capacity(2).build(),
        ForkJoinPool::builder().parallelism(1).queue_capacity(2).build(),
        ThreadPerTaskExecutor::builder().max_threads(2).build(),
        Factory::new().bound(2).single_thread_executor(),
        Factory::new().bound(2).cached_thread_pool(),
        Factory::new().bound(2).virtual_thread_per_task_executor(),
    }
}

fn pool(threads: usize, capacity: usize) -> ThreadPoolExecutor {
    let builder = ThreadPoolExecutor::builder().threads(threads);
    builder.queue_capacity(capacity).build().unwrap()
}

/// Holds one worker at a gate.
fn occupy(executor: &(impl Executor + ?Sized)) -> Gate {
    let gate = Gate::new();
    executor.execute(gate.task()).unwrap();
    gate.await_arrivals(1);
    gate
}

/// Holds the only worker at a gate, and fills the queue.
fn saturate(executor: &(impl Executor + ?Sized)) -> Gate {
    let gate = occupy(executor);
    while executor.try_execute(|| ()).is_ok() {}
    gate
}

fn on_tokio<F: Future>(future: F) -> F::Output {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().build().unwrap().block_on(future)
}

/// An executor that does not report room.
struct Silent<E>(E);

impl<E: Executor> Executor for Silent<E> {
    fn execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.execute_task(task)
    }

    fn try_execute_task(&self, task: Task) -> Result<(), Rejected> {
        self.0.try_execute_task(task)
    }

    fn watch_room(&self, _: &Waker) -> Option<RoomWatch> {
        None
    }
}
