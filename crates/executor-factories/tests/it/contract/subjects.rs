//! Every kind of executor, factory and wrapper, each with a test that checks core's contract on it.

use super::rig::Rig;
use executor_core::kit::contract::{self, BOUND, Shape};
use executor_factories::{
    ExecutorService, Factory, ForkJoinPool, Growth, Hooks, RejectionPolicy,
    ScheduledThreadPoolExecutor, ThreadPerTaskExecutor, ThreadPoolExecutor, Unconfigurable, queue,
    unconfigurable_executor_service, unconfigurable_scheduled_executor_service,
};
use executor_testkit::Recorder;
use std::sync::Arc;

/// Makes a new executor to be tested as its owner, or else through its handle.
pub(super) type Make = fn(bool) -> Rig;

macro_rules! subjects {
    ($($name:ident: $shape:expr, |$hooks:ident| $make:expr;)*) => {
        pub(super) const SUBJECTS: &[(&str, Make)] = &[$((stringify!($name), |as_owner| {
            let recorder = Recorder::new();
            let $hooks = recorder.clone();
            let owner = $make;
            let handle = Arc::new(owner.handle());
            Rig::new(Arc::new(owner), handle, as_owner, recorder, $shape)
        })),*];

        $(#[test]
        fn $name() {
            contract::check($shape, |$hooks| {
                let owner = $make;
                let handle = owner.handle();
                (owner, handle)
            });
        })*
    };
}

/// The shape of the virtual-thread executor, which has a worker for each CPU.
fn carriers() -> Shape {
    Shape::with_queue(std::thread::available_parallelism().unwrap().get())
}

fn bounded(hooks: impl Hooks) -> Factory {
    Factory::new().hooks(hooks).bound(BOUND)
}

fn unbounded(hooks: impl Hooks) -> Factory {
    executor_factories::unbounded::factory().hooks(hooks)
}

fn pool(hooks: impl Hooks) -> executor_factories::pool::Builder {
    let builder = ThreadPoolExecutor::builder().hooks(hooks);
    builder.threads(2).queue_capacity(BOUND)
}

/// An owner and a handle behind the pointers for which the traits are forwarded.
struct Pointers(Arc<ThreadPoolExecutor>);

impl Pointers {
    fn handle(&self) -> Arc<Box<dyn ExecutorService>> {
        Arc::new(Box::new(self.0.handle()))
    }
}

executor_core::forward_service!(impl[] for Pointers, |this| this.0);

subjects! {
    thread_pool: Shape::with_queue(2), |hooks| pool(hooks).build().unwrap();
    threads_first_pool: Shape::with_queue(2), |hooks| {
        let builder = pool(hooks).core_threads(0).growth(Growth::ThreadsFirst);
        builder.build().unwrap()
    };
    priority_pool: Shape::with_queue(2).blocking(), |hooks| {
        let builder = pool(hooks).queue(queue::PriorityBlockingQueue::bounded(BOUND, queue::by_priority));
        builder.rejection_policy(RejectionPolicy::Block).build().unwrap()
    };
    scheduler: Shape::with_queue(1), |hooks| {
        let builder = ScheduledThreadPoolExecutor::builder().hooks(hooks);
        builder.threads(1).queue_capacity(BOUND).build().unwrap()
    };
    fork_join: Shape::with_queue(1), |hooks| {
        let builder = ForkJoinPool::builder().hooks(hooks);
        builder.parallelism(1).queue_capacity(BOUND).build().unwrap()
    };
    per_task: Shape::without_queue(), |hooks| {
        ThreadPerTaskExecutor::builder().hooks(hooks).max_threads(BOUND).build().unwrap()
    };

    fixed: Shape::with_queue(1).blocking(), |hooks| bounded(hooks).fixed_thread_pool(1).unwrap();
    cached: Shape::without_queue().blocking(), |hooks| bounded(hooks).cached_thread_pool().unwrap();
    single: Shape::with_queue(1).blocking().strict(), |hooks| bounded(hooks).single_thread_executor().unwrap();
    scheduled: Shape::with_queue(2), |hooks| {
        bounded(hooks).scheduled_thread_pool(2).unwrap()
    };
    single_scheduled: Shape::with_queue(1).strict(), |hooks| {
        bounded(hooks).single_thread_scheduled_executor().unwrap()
    };
    work_stealing: Shape::with_queue(2).blocking(), |hooks| bounded(hooks).work_stealing_pool_with(2).unwrap();
    thread_per_task: Shape::without_queue().blocking(), |hooks| {
        bounded(hooks).thread_per_task_executor().unwrap()
    };
    virtual_threads: carriers().blocking(), |hooks| {
        bounded(hooks).virtual_thread_per_task_executor().unwrap()
    };

    unbounded_fixed: Shape::with_queue(2).unbounded(), |hooks| {
        unbounded(hooks).fixed_thread_pool(2).unwrap()
    };
    unbounded_cached: Shape::without_queue().unbounded(), |hooks| {
        unbounded(hooks).cached_thread_pool().unwrap()
    };
    unbounded_single: Shape::with_queue(1).strict().unbounded(), |hooks| {
        unbounded(hooks).single_thread_executor().unwrap()
    };
    unbounded_scheduled: Shape::with_queue(2).unbounded(), |hooks| {
        unbounded(hooks).scheduled_thread_pool(2).unwrap()
    };
    unbounded_single_scheduled: Shape::with_queue(1).strict().unbounded(), |hooks| {
        unbounded(hooks).single_thread_scheduled_executor().unwrap()
    };
    unbounded_work_stealing: Shape::with_queue(2).unbounded(), |hooks| {
        unbounded(hooks).work_stealing_pool_with(2).unwrap()
    };
    unbounded_thread_per_task: Shape::without_queue().unbounded(), |hooks| {
        unbounded(hooks).thread_per_task_executor().unwrap()
    };
    unbounded_virtual_threads: carriers().unbounded(), |hooks| {
        unbounded(hooks).virtual_thread_per_task_executor().unwrap()
    };

    unconfigurable_pool: Shape::with_queue(2), |hooks| {
        unconfigurable_executor_service(pool(hooks).build().unwrap())
    };
    unconfigurable_scheduler: Shape::with_queue(2), |hooks| {
        unconfigurable_scheduled_executor_service(bounded(hooks).scheduled_thread_pool(2).unwrap())
    };
    unconfigurable_fork_join: Shape::with_queue(1).blocking(), |hooks| {
        Unconfigurable::new(bounded(hooks).work_stealing_pool_with(1).unwrap())
    };
    pointers: Shape::with_queue(2), |hooks| {
        Pointers(Arc::new(pool(hooks).build().unwrap()))
    };
}
