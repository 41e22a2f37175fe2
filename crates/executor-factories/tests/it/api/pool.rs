//! The signatures of `executor-pool`.

use executor_pool::queue::*;
use executor_pool::*;
use std::{io, thread::JoinHandle, time::Duration};

mod array_blocking_queue {
    use super::*;

    fn new<T>(capacity: usize) -> ArrayBlockingQueue<T> {
        ArrayBlockingQueue::new(capacity)
    }
}

mod linked_blocking_queue {
    use super::*;

    fn bounded<T>(capacity: usize) -> LinkedBlockingQueue<T> {
        LinkedBlockingQueue::bounded(capacity)
    }
    fn unbounded<T>() -> LinkedBlockingQueue<T> {
        LinkedBlockingQueue::unbounded()
    }
}

mod synchronous_queue {
    use super::*;

    fn new<T>() -> SynchronousQueue<T> {
        SynchronousQueue::new()
    }
}

mod thread_pool_executor {
    use super::*;

    fn builder() -> Builder {
        ThreadPoolExecutor::builder()
    }
    fn handle(this: &ThreadPoolExecutor) -> PoolHandle {
        ThreadPoolExecutor::handle(this)
    }
    fn shutdown_background(this: ThreadPoolExecutor) {
        ThreadPoolExecutor::shutdown_background(this)
    }
    fn resize(this: &ThreadPoolExecutor, core: usize, max: usize) -> Result<(), ConfigError> {
        ThreadPoolExecutor::resize(this, core, max)
    }
    fn set_queue_capacity(this: &ThreadPoolExecutor, capacity: usize) -> Result<(), ConfigError> {
        ThreadPoolExecutor::set_queue_capacity(this, capacity)
    }
    fn await_quiescence(this: &ThreadPoolExecutor, timeout: Duration) -> Result<(), WaitError> {
        ThreadPoolExecutor::await_quiescence(this, timeout)
    }
    fn remove_if(this: &ThreadPoolExecutor, matches: impl FnMut(&Task) -> bool) -> Vec<Task> {
        ThreadPoolExecutor::remove_if(this, matches)
    }
    fn purge(this: &ThreadPoolExecutor) -> usize {
        ThreadPoolExecutor::purge(this)
    }
}

mod builder {
    use super::*;

    fn name(this: Builder, name: impl Into<String>) -> Builder {
        Builder::name(this, name)
    }
    fn threads(this: Builder, threads: usize) -> Builder {
        Builder::threads(this, threads)
    }
    fn core_threads(this: Builder, threads: usize) -> Builder {
        Builder::core_threads(this, threads)
    }
    fn max_threads(this: Builder, threads: usize) -> Builder {
        Builder::max_threads(this, threads)
    }
    fn keep_alive(this: Builder, idle: Duration) -> Builder {
        Builder::keep_alive(this, idle)
    }
    fn allow_core_timeout(this: Builder, allow: bool) -> Builder {
        Builder::allow_core_timeout(this, allow)
    }
    fn growth(this: Builder, growth: Growth) -> Builder {
        Builder::growth(this, growth)
    }
    fn queue(this: Builder, queue: impl queue::BlockingQueue<Task> + 'static) -> Builder {
        Builder::queue(this, queue)
    }
    fn queue_capacity(this: Builder, capacity: usize) -> Builder {
        Builder::queue_capacity(this, capacity)
    }
    fn rejection_policy(this: Builder, policy: RejectionPolicy) -> Builder {
        Builder::rejection_policy(this, policy)
    }
    fn thread_factory(
        this: Builder,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Builder {
        Builder::thread_factory(this, spawn)
    }
    fn clock(this: Builder, clock: impl Into<Clock>) -> Builder {
        Builder::clock(this, clock)
    }
    fn build(this: Builder) -> Result<ThreadPoolExecutor, ConfigError> {
        Builder::build(this)
    }
}
