//! Running an executor's tasks and hooks, with their panics reported to it.

use super::hooks::Hooks;
use super::observer::{Observer, ObserverSlot};
use crate::error::{PanicHook, PanicReporter, contain};
use crate::sync::{Arc, unique_id};
use crate::task::{RunOutcome, Task};
use std::fmt;

/// An executor's id, name, hooks and observer. It runs tasks between those hooks.
pub struct ExecutorContext {
    id: u32,
    reporter: Arc<PanicReporter>,
    hooks: Vec<Arc<dyn Hooks>>,
    observer: ObserverSlot,
}

impl ExecutorContext {
    /// Creates a context. Without a `name` the executor is called `kind` and a number.
    pub fn new(kind: &str, name: Option<String>, hooks: Vec<Box<dyn Hooks>>) -> Arc<Self> {
        let id = unique_id();
        let name = name.unwrap_or_else(|| format!("{kind}-{id}"));
        let hooks: Vec<Arc<dyn Hooks>> = hooks.into_iter().map(Arc::from).collect();
        let on_panic =
            |hooks: Arc<dyn Hooks>| -> PanicHook { Box::new(move |it| hooks.on_panic(it)) };
        Arc::new(Self {
            id,
            reporter: PanicReporter::new(id, name, hooks.iter().cloned().map(on_panic).collect()),
            hooks,
            observer: ObserverSlot::default(),
        })
    }

    /// Tells this executor from all others. It is never 0.
    #[inline]
    pub fn id(&self) -> u32 {
        self.id
    }

    /// The executor's name.
    pub fn name(&self) -> &str {
        self.reporter.name()
    }

    pub(super) fn reporter(&self) -> &Arc<PanicReporter> {
        &self.reporter
    }

    /// How many panics have been contained.
    pub fn panicked(&self) -> u64 {
        self.reporter.count()
    }

    /// Runs `body` with this thread's panics reporting here.
    pub fn enter<R>(self: &Arc<Self>, body: impl FnOnce() -> R) -> R {
        self.reporter.enter(body)
    }

    /// Whether the caller is inside [`enter`](Self::enter): a task, a hook or a factory.
    pub fn is_entered(&self) -> bool {
        PanicReporter::with_current(|current| current.id()) == Some(self.id)
    }

    /// Has tasks stamped and run by an observer, and returns that: `candidate` the first time, and
    /// the same one ever after. Returns `None` if they are being observed already.
    pub fn observe(&self, candidate: Arc<dyn Observer>) -> Option<Arc<dyn Observer>> {
        self.observer.attach(candidate)
    }

    /// Undoes [`observe`](Self::observe).
    pub fn stop_observing(&self) {
        self.observer.detach();
    }

    /// Whether tasks are being [observed](Self::observe).
    #[inline]
    pub fn is_observed(&self) -> bool {
        self.observer.is_attached()
    }

    /// Notes on a submitted task which executor it is going to, and [when](Self::stamp).
    #[inline]
    pub fn adopt(&self, task: &mut Task) {
        if let Some(raw) = task.raw() {
            raw.set_executor_id(self.id);
        }
        self.stamp(task);
    }

    /// Notes that `task` is being submitted now, if anybody is observing.
    #[inline]
    pub fn stamp(&self, task: &mut Task) {
        if let Some(observer) = self.observer.observer() {
            task.stamp(observer.now());
        }
    }

    /// Runs a task between the hooks.
    #[inline]
    pub fn run(&self, task: Task) -> RunOutcome {
        if self.only_calls_tasks() {
            return task.run();
        }
        self.run_between_hooks(task)
    }

    /// [`run`](Self::run) without moving the task. It leaves `place` empty.
    #[inline(always)]
    pub fn run_from(&self, place: &mut Option<Task>) -> RunOutcome {
        match self.only_calls_tasks() {
            true => Task::run_from(place),
            false => (place.take()).map_or(RunOutcome::Skipped, |it| self.run_between_hooks(it)),
        }
    }

    /// Whether there are neither hooks nor an observer, so that [`run`](Self::run) may be bypassed.
    #[inline]
    pub fn only_calls_tasks(&self) -> bool {
        self.hooks.is_empty() && !self.is_observed()
    }

    fn run_between_hooks(&self, task: Task) -> RunOutcome {
        let run = |task| match self.observer.observer() {
            Some(observer) => observer.run(task),
            None => Task::run(task),
        };
        if self.hooks.is_empty() {
            return run(task);
        }
        let info = task.info();
        self.call_hooks(|hooks| hooks.before_task(&info));
        let outcome = run(task);
        self.call_hooks(|hooks| hooks.after_task(&info, outcome));
        outcome
    }

    /// Calls each set of hooks in the order given, and contains their panics.
    pub fn call_hooks(&self, call: impl Fn(&dyn Hooks)) {
        (self.hooks.iter()).for_each(|hooks| contain(|| call(&**hooks)));
    }
}

impl fmt::Debug for ExecutorContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ExecutorContext")
            .field("name", &self.name()))
        .finish_non_exhaustive()
    }
}
