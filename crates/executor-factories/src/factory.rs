//! The recipe of each executor.

use crate::alarm::Alarm;
use crate::kind::{Kind, QUEUED_TASKS};
use crate::unconfigurable::Unconfigurable;
use crate::virtual_threads::VirtualThreadExecutor;
use executor_core::runtime::ContextKind;
use executor_core::sync::{Arc, JoinHandle, unique_id};
use executor_core::{Clock, ConfigError, Hooks, Shedding, TaskContext, WorkerThread};
use executor_forkjoin::ForkJoinPool;
use executor_pool::queue::SynchronousQueue;
use executor_pool::{RejectionPolicy, ThreadPerTaskExecutor, ThreadPoolExecutor, WhenFull};
use executor_scheduled::ScheduledThreadPoolExecutor;
use std::time::Duration;
use std::{fmt, io};

const NO_BOUND: usize = usize::MAX;

type ThreadFactory = dyn Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync;

/// Makes any of the ready-made executors, with a name, a thread factory or another bound.
///
/// ```
/// use executor_factories::{Factory, prelude::*};
///
/// let pool = Factory::new().name("mail").bound(100).fixed_thread_pool(2)?;
/// let name = pool.submit(|| std::thread::current().name().map(str::to_owned))?;
/// assert_eq!(name.join()?.as_deref(), Some("mail-1"));
/// assert_eq!(pool.queue_capacity(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Every other setting is on the executor's own builder.
#[derive(Clone, Default)]
#[must_use = "a factory does nothing until it is asked for an executor"]
#[doc(alias = "Executors")]
pub struct Factory {
    name: Option<String>,
    bound: Option<usize>,
    stack_size: Option<usize>,
    thread_factory: Option<Arc<ThreadFactory>>,
    hooks: Vec<Arc<dyn Hooks>>,
    clock: Clock,
    context_kinds: Vec<ContextKind>,
    queue_timeout: Option<Duration>,
    shedding: Option<Shedding>,
}

/// Passes a factory's settings to a builder. The builders have these methods, but share no trait.
macro_rules! configure {
    ($builder:expr, $factory:expr, $name:expr) => {{
        let mut builder = $builder.name($name);
        if let Some(bytes) = $factory.stack_size {
            builder = builder.stack_size(bytes);
        }
        if let Some(spawn) = $factory.thread_factory.clone() {
            builder = builder.thread_factory(move |thread| spawn(thread));
        }
        if let Some(timeout) = $factory.queue_timeout {
            builder = builder.queue_timeout(timeout);
        }
        if let Some(shedding) = $factory.shedding {
            builder = builder.shedding(shedding);
        }
        for kind in &$factory.context_kinds {
            builder = builder.propagate_kind(*kind);
        }
        ($factory.hooks.iter().cloned()).fold(builder, |builder, hooks| builder.hooks(hooks))
    }};
}

/// # Settings
impl Factory {
    /// Starts from the defaults, with which it makes what the `new_` functions make.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the executor in errors and events, and its threads: see [`WorkerThread::name`].
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Replaces the bound that the executor's `new_` function states: on queued tasks, threads or
    /// virtual threads. `usize::MAX` is no bound, and warns as [`unbounded`](crate::unbounded) does.
    pub fn bound(mut self, bound: usize) -> Self {
        self.bound = Some(bound);
        self
    }

    /// The size of each thread's stack, in bytes. The default is the standard library's.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.stack_size = Some(bytes);
        self
    }

    /// Starts the threads with `spawn`: see [`WorkerThread`].
    #[doc(alias("ThreadFactory", "defaultThreadFactory"))]
    pub fn thread_factory(
        mut self,
        spawn: impl Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync + 'static,
    ) -> Self {
        self.thread_factory = Some(Arc::new(spawn));
        self
    }

    /// Adds hooks. Several sets are called in the order in which they were added.
    pub fn hooks(mut self, hooks: impl Hooks) -> Self {
        self.hooks.push(Arc::new(hooks));
        self
    }

    /// The clock for timers, sleeps and keep-alive. Tests give a [`ManualClock`](crate::ManualClock).
    pub fn clock(mut self, clock: impl Into<Clock>) -> Self {
        self.clock = clock.into();
        self
    }

    /// Carries a [`TaskContext`], such as a `tracing::Span`, from each submitter to its task.
    pub fn propagate<C: TaskContext>(mut self) -> Self {
        self.context_kinds.push(ContextKind::of::<C>());
        self
    }

    /// A task that has waited this long in the queue [expires](crate::TaskError::Expired).
    pub fn queue_timeout(mut self, timeout: Duration) -> Self {
        self.queue_timeout = Some(timeout);
        self
    }

    /// [Sheds](Shedding) stale tasks under overload.
    pub fn shedding(mut self, shedding: Shedding) -> Self {
        self.shedding = Some(shedding);
        self
    }
}

/// # Executors
///
/// Each fails if a setting cannot work, and says which.
impl Factory {
    /// As [`new_fixed_thread_pool`](crate::new_fixed_thread_pool).
    pub fn fixed_thread_pool(&self, threads: usize) -> Result<ThreadPoolExecutor, ConfigError> {
        self.make(Kind::FIXED, |recipe| recipe.queueing_pool(threads).build())
    }

    /// As [`new_cached_thread_pool`](crate::new_cached_thread_pool).
    pub fn cached_thread_pool(&self) -> Result<ThreadPoolExecutor, ConfigError> {
        self.make(Kind::CACHED, |recipe| {
            let builder = recipe.pool().core_threads(0).max_threads(recipe.bound);
            let builder = builder.queue(SynchronousQueue::new());
            let builder = recipe.watched(builder, |it, alarm| it.hooks(alarm.for_threads()));
            builder.build()
        })
    }

    /// As [`new_single_thread_executor`](crate::new_single_thread_executor).
    pub fn single_thread_executor(
        &self,
    ) -> Result<Unconfigurable<ThreadPoolExecutor>, ConfigError> {
        self.make(Kind::SINGLE, |recipe| {
            let builder = recipe.queueing_pool(1).strict_order(true);
            builder.build().map(Unconfigurable::new)
        })
    }

    /// As [`new_scheduled_thread_pool`](crate::new_scheduled_thread_pool).
    pub fn scheduled_thread_pool(
        &self,
        threads: usize,
    ) -> Result<ScheduledThreadPoolExecutor, ConfigError> {
        self.make(Kind::SCHEDULED, |recipe| recipe.scheduler(threads).build())
    }

    /// As [`new_single_thread_scheduled_executor`](crate::new_single_thread_scheduled_executor).
    pub fn single_thread_scheduled_executor(
        &self,
    ) -> Result<Unconfigurable<ScheduledThreadPoolExecutor>, ConfigError> {
        self.make(Kind::SINGLE_SCHEDULED, |recipe| {
            let builder = recipe.scheduler(1).strict_order(true);
            builder.build().map(Unconfigurable::new)
        })
    }

    /// As [`new_work_stealing_pool`](crate::new_work_stealing_pool).
    pub fn work_stealing_pool(&self) -> Result<ForkJoinPool, ConfigError> {
        self.make(Kind::WORK_STEALING, |recipe| recipe.fork_join().build())
    }

    /// As [`new_work_stealing_pool_with`](crate::new_work_stealing_pool_with).
    pub fn work_stealing_pool_with(&self, parallelism: usize) -> Result<ForkJoinPool, ConfigError> {
        self.make(Kind::WORK_STEALING, |recipe| {
            recipe.fork_join().parallelism(parallelism).build()
        })
    }

    /// As [`new_thread_per_task_executor`](crate::new_thread_per_task_executor).
    pub fn thread_per_task_executor(&self) -> Result<ThreadPerTaskExecutor, ConfigError> {
        self.make(Kind::PER_TASK, |recipe| {
            let builder = configure!(ThreadPerTaskExecutor::builder(), self, &recipe.name);
            let builder = builder.max_threads(recipe.bound).when_full(WhenFull::Block);
            let builder = builder.clock(recipe.clock());
            let builder = recipe.watched(builder, |it, alarm| it.hooks(alarm.for_threads()));
            builder.build()
        })
    }

    /// As [`new_virtual_thread_per_task_executor`](crate::new_virtual_thread_per_task_executor).
    /// The thread that times the sleeps comes from the thread factory too, but calls no hooks.
    pub fn virtual_thread_per_task_executor(&self) -> Result<VirtualThreadExecutor, ConfigError> {
        self.make(Kind::VIRTUAL, |recipe| {
            let carriers = recipe.carriers().fork_join();
            VirtualThreadExecutor::new(carriers, recipe.sleep_timer(), recipe.bound, recipe.alarm())
        })
    }

    fn make<E>(
        &self,
        kind: Kind,
        build: impl FnOnce(&Recipe<'_>) -> Result<E, ConfigError>,
    ) -> Result<E, ConfigError> {
        let recipe = Recipe {
            factory: self,
            kind,
            name: (self.name.clone()).unwrap_or_else(|| format!("{}-{}", kind.prefix, unique_id())),
            bound: self.bound.unwrap_or(kind.bound),
        };
        if recipe.bound == 0 {
            return Err(ConfigError::new(format!(
                "the bound on {} is 0; it must be at least 1",
                kind.resource.plural
            )));
        }
        let executor = build(&recipe)?;
        recipe.alarm().inspect(Alarm::warn_at_creation);
        Ok(executor)
    }
}

impl fmt::Debug for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Factory")
            .field("name", &self.name)
            .field("bound", &self.bound)
            .finish_non_exhaustive()
    }
}

/// One executor to be made, with its defaults filled in.
#[derive(Clone)]
struct Recipe<'a> {
    factory: &'a Factory,
    kind: Kind,
    name: String,
    bound: usize,
}

impl Recipe<'_> {
    /// Only an executor without a bound has one.
    fn alarm(&self) -> Option<Alarm> {
        (self.bound == NO_BOUND).then(|| Alarm::new(self.name.clone(), self.kind, self.clock()))
    }

    fn watched<B>(&self, builder: B, attach: impl FnOnce(B, Alarm) -> B) -> B {
        match self.alarm() {
            Some(alarm) => attach(builder, alarm),
            None => builder,
        }
    }

    fn clock(&self) -> Clock {
        self.factory.clock.clone()
    }

    fn pool(&self) -> executor_pool::Builder {
        let builder = configure!(ThreadPoolExecutor::builder(), self.factory, &self.name);
        (builder.clock(self.clock())).rejection_policy(RejectionPolicy::Block)
    }

    fn queueing_pool(&self, threads: usize) -> executor_pool::Builder {
        let builder = self.pool().threads(threads).queue_capacity(self.bound);
        self.watched(builder, |it, alarm| it.watch_backlog(alarm.for_backlog()))
    }

    fn scheduler(&self, threads: usize) -> executor_scheduled::Builder {
        let builder = ScheduledThreadPoolExecutor::builder().threads(threads);
        let builder = configure!(builder, self.factory, &self.name);
        let builder = builder.clock(self.clock()).queue_capacity(self.bound);
        self.watched(builder, |it, alarm| it.watch_backlog(alarm.for_backlog()))
    }

    fn fork_join(&self) -> executor_forkjoin::Builder {
        let builder = ForkJoinPool::builder()
            .async_mode(true)
            .when_full(WhenFull::Block);
        let builder = configure!(builder, self.factory, &self.name);
        let builder = builder.clock(self.clock()).queue_capacity(self.bound);
        self.watched(builder, |it, alarm| it.watch_backlog(alarm.for_backlog()))
    }

    /// The pool under virtual threads, whose own bound is on the tasks that have not started.
    fn carriers(&self) -> Self {
        let mut carriers = self.clone();
        carriers.kind.resource = QUEUED_TASKS;
        if self.bound != NO_BOUND {
            carriers.bound = self.bound.min(Kind::WORK_STEALING.bound);
        }
        carriers
    }

    /// Each sleep is a value that somebody holds, so the queue needs no bound of its own.
    fn sleep_timer(&self) -> executor_scheduled::Builder {
        let without_hooks = Factory {
            hooks: Vec::new(),
            context_kinds: Vec::new(),
            ..self.factory.clone()
        };
        let builder = ScheduledThreadPoolExecutor::builder().threads(1);
        let builder = configure!(builder, without_hooks, format!("sleep-{}", self.name));
        builder.clock(self.clock()).queue_capacity(NO_BOUND)
    }
}

/// For the functions that take no argument.
pub(crate) fn with_defaults<E>(made: Result<E, ConfigError>) -> E {
    made.expect("the default settings are valid")
}
