//! Every kind of executor, factory and wrapper, as its owner and through a handle.

use super::rig::{BOUND, Rig, Shape};
use executor_factories::{
    ExecutorService, Factory, ForkJoinPool, Growth, RejectionPolicy, ScheduledThreadPoolExecutor,
    ThreadPerTaskExecutor, ThreadPoolExecutor, Unconfigurable, queue,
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
    };
}

fn bounded(hooks: Recorder) -> Factory {
    Factory::new().hooks(hooks).bound(BOUND)
}

fn unbounded(hooks: Recorder) -> Factory {
    executor_factories::unbounded::factory().hooks(hooks)
}

fn pool(hooks: Recorder) -> executor_factories::pool::Builder {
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
    thread_pool: Shape::queueing(2).refusing(), |hooks| pool(hooks).build().unwrap();
    threads_first_pool: Shape::queueing(2).refusing(), |hooks| {
        let builder = pool(hooks).core_threads(0).growth(Growth::ThreadsFirst);
        builder.build().unwrap()
    };
    priority_pool: Shape::queueing(2), |hooks| {
        let builder = pool(hooks).queue(queue::PriorityBlockingQueue::bounded(BOUND, queue::by_priority));
        builder.rejection_policy(RejectionPolicy::Block).build().unwrap()
    };
    scheduler: Shape::queueing(1).refusing(), |hooks| {
        let builder = ScheduledThreadPoolExecutor::builder().hooks(hooks);
        builder.threads(1).queue_capacity(BOUND).build().unwrap()
    };
    fork_join: Shape::queueing(1).refusing(), |hooks| {
        let builder = ForkJoinPool::builder().hooks(hooks);
        builder.parallelism(1).queue_capacity(BOUND).build().unwrap()
    };
    per_task: Shape::handing_over().refusing(), |hooks| {
        ThreadPerTaskExecutor::builder().hooks(hooks).max_threads(BOUND).build().unwrap()
    };

    fixed: Shape::queueing(1), |hooks| bounded(hooks).fixed_thread_pool(1).unwrap();
    cached: Shape::handing_over(), |hooks| bounded(hooks).cached_thread_pool().unwrap();
    single: Shape::queueing(1).strict(), |hooks| bounded(hooks).single_thread_executor().unwrap();
    scheduled: Shape::queueing(2).refusing(), |hooks| {
        bounded(hooks).scheduled_thread_pool(2).unwrap()
    };
    single_scheduled: Shape::queueing(1).refusing().strict(), |hooks| {
        bounded(hooks).single_thread_scheduled_executor().unwrap()
    };
    work_stealing: Shape::queueing(2), |hooks| bounded(hooks).work_stealing_pool_with(2).unwrap();
    thread_per_task: Shape::handing_over(), |hooks| {
        bounded(hooks).thread_per_task_executor().unwrap()
    };
    virtual_threads: Shape::carriers(), |hooks| {
        bounded(hooks).virtual_thread_per_task_executor().unwrap()
    };

    unbounded_fixed: Shape::queueing(2).unbounded(), |hooks| {
        unbounded(hooks).fixed_thread_pool(2).unwrap()
    };
    unbounded_cached: Shape::handing_over().unbounded(), |hooks| {
        unbounded(hooks).cached_thread_pool().unwrap()
    };
    unbounded_single: Shape::queueing(1).strict().unbounded(), |hooks| {
        unbounded(hooks).single_thread_executor().unwrap()
    };
    unbounded_scheduled: Shape::queueing(2).unbounded(), |hooks| {
        unbounded(hooks).scheduled_thread_pool(2).unwrap()
    };
    unbounded_single_scheduled: Shape::queueing(1).strict().unbounded(), |hooks| {
        unbounded(hooks).single_thread_scheduled_executor().unwrap()
    };
    unbounded_work_stealing: Shape::queueing(2).unbounded(), |hooks| {
        unbounded(hooks).work_stealing_pool_with(2).unwrap()
    };
    unbounded_thread_per_task: Shape::handing_over().unbounded(), |hooks| {
        unbounded(hooks).thread_per_task_executor().unwrap()
    };
    unbounded_virtual_threads: Shape::carriers().unbounded(), |hooks| {
        unbounded(hooks).virtual_thread_per_task_executor().unwrap()
    };

    unconfigurable_pool: Shape::queueing(2).refusing(), |hooks| {
        unconfigurable_executor_service(pool(hooks).build().unwrap())
    };
    unconfigurable_scheduler: Shape::queueing(2).refusing(), |hooks| {
        unconfigurable_scheduled_executor_service(bounded(hooks).scheduled_thread_pool(2).unwrap())
    };
    unconfigurable_fork_join: Shape::queueing(1), |hooks| {
        Unconfigurable::new(bounded(hooks).work_stealing_pool_with(1).unwrap())
    };
    pointers: Shape::queueing(2).refusing(), |hooks| {
        Pointers(Arc::new(pool(hooks).build().unwrap()))
    };
}
