//! The signatures of `executor-forkjoin`.

use executor_forkjoin::*;

mod fork_join_pool {
    use super::*;

    fn builder() -> Builder {
        ForkJoinPool::builder()
    }
    fn handle(this: &ForkJoinPool) -> ForkJoinHandle {
        ForkJoinPool::handle(this)
    }
    fn invoke<R: Send>(this: &ForkJoinPool, f: impl FnOnce() -> R + Send) -> Result<R, Rejected> {
        ForkJoinPool::invoke(this, f)
    }
    fn spawn<F>(this: &ForkJoinPool, future: F) -> Result<TaskHandle<F::Output>, Rejected>
    where
        F: Future + Send + 'static,
        F::Output: Send,
    {
        ForkJoinPool::spawn(this, future)
    }
}

mod builder {
    use super::*;

    fn parallelism(this: Builder, workers: usize) -> Builder {
        Builder::parallelism(this, workers)
    }
    fn async_mode(this: Builder, fifo: bool) -> Builder {
        Builder::async_mode(this, fifo)
    }
    fn build(this: Builder) -> Result<ForkJoinPool, ConfigError> {
        Builder::build(this)
    }
}

mod functions {
    use super::*;

    fn common_pool() -> &'static ForkJoinHandle {
        executor_forkjoin::common_pool()
    }
    fn join<A: Send, B: Send>(
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        executor_forkjoin::join(a, b)
    }
    fn fork<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> TaskHandle<T> {
        executor_forkjoin::fork(f)
    }
    fn managed_block<R>(f: impl FnOnce() -> R) -> R {
        executor_forkjoin::managed_block(f)
    }
}
