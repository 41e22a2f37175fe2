//! The signatures of `executor-factories`.

use executor_factories::*;

mod functions {
    use super::*;

    fn new_fixed_thread_pool(threads: usize) -> Result<ThreadPoolExecutor, ConfigError> {
        executor_factories::new_fixed_thread_pool(threads)
    }
    fn new_cached_thread_pool() -> ThreadPoolExecutor {
        executor_factories::new_cached_thread_pool()
    }
    fn new_single_thread_executor() -> Unconfigurable<ThreadPoolExecutor> {
        executor_factories::new_single_thread_executor()
    }
    fn new_scheduled_thread_pool(
        threads: usize,
    ) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
        executor_factories::new_scheduled_thread_pool(threads)
    }
    fn new_work_stealing_pool() -> ForkJoinPool {
        executor_factories::new_work_stealing_pool()
    }
}
