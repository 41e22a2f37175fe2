//! What tells the factories apart, besides the executor that each builds.

/// One of the factories.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kind {
    /// Begins the default name.
    pub(crate) prefix: &'static str,
    /// The function that makes the bounded form.
    pub(crate) function: &'static str,
    pub(crate) resource: Resource,
    /// The default bound on the resource.
    pub(crate) bound: usize,
}

/// What an executor uses more and more of when tasks arrive faster than they end.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Resource {
    pub(crate) plural: &'static str,
    /// What happens in the end if there is no bound.
    pub(crate) risk: &'static str,
    /// From how many an executor without a bound warns.
    pub(crate) threshold: usize,
}

pub(crate) const QUEUED_TASKS: Resource = Resource {
    plural: "queued tasks",
    risk: "memory can run out",
    threshold: 10_000,
};

const THREADS: Resource = Resource {
    plural: "threads",
    risk: "the system can run out of threads",
    threshold: 256,
};

const VIRTUAL_THREADS: Resource = Resource {
    plural: "virtual threads",
    risk: "memory can run out",
    threshold: 100_000,
};

const QUEUE_BOUND: usize = 1024;

/// For what is meant to wait in great numbers: timers and virtual threads.
const LARGE_BOUND: usize = 1 << 20;

impl Kind {
    pub(crate) const FIXED: Self = Self {
        prefix: "fixed",
        function: "new_fixed_thread_pool",
        resource: QUEUED_TASKS,
        bound: QUEUE_BOUND,
    };
    pub(crate) const CACHED: Self = Self {
        prefix: "cached",
        function: "new_cached_thread_pool",
        resource: THREADS,
        bound: 512,
    };
    pub(crate) const SINGLE: Self = Self {
        prefix: "single",
        function: "new_single_thread_executor",
        ..Self::FIXED
    };
    pub(crate) const SCHEDULED: Self = Self {
        prefix: "timer",
        function: "new_scheduled_thread_pool",
        resource: QUEUED_TASKS,
        bound: LARGE_BOUND,
    };
    pub(crate) const SINGLE_SCHEDULED: Self = Self {
        function: "new_single_thread_scheduled_executor",
        ..Self::SCHEDULED
    };
    pub(crate) const WORK_STEALING: Self = Self {
        prefix: "stealing",
        function: "new_work_stealing_pool",
        ..Self::FIXED
    };
    pub(crate) const PER_TASK: Self = Self {
        prefix: "per-task",
        function: "new_thread_per_task_executor",
        resource: THREADS,
        bound: 1024,
    };
    pub(crate) const VIRTUAL: Self = Self {
        prefix: "virtual",
        function: "new_virtual_thread_per_task_executor",
        resource: VIRTUAL_THREADS,
        bound: LARGE_BOUND,
    };
}
