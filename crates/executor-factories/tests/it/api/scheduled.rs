//! The signatures of `executor-scheduled`.

use executor_scheduled::*;

mod scheduled_thread_pool_executor {
    use super::*;

    fn builder() -> Builder {
        ScheduledThreadPoolExecutor::builder()
    }
    fn handle(this: &ScheduledThreadPoolExecutor) -> SchedulerHandle {
        ScheduledThreadPoolExecutor::handle(this)
    }
}

mod builder {
    use super::*;

    fn threads(this: Builder, threads: usize) -> Builder {
        Builder::threads(this, threads)
    }
    fn clock(this: Builder, clock: impl Into<Clock>) -> Builder {
        Builder::clock(this, clock)
    }
    fn build(this: Builder) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
        Builder::build(this)
    }
}
