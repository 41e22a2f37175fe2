//! Hooks that take notes.

use executor_core::{Hooks, Panic, RunOutcome, TaskInfo};
use parking_lot::Mutex;
use std::sync::Arc;

/// [`Hooks`] that record their calls. Give a clone to the builder, and keep one to read.
#[derive(Debug, Clone, Default)]
pub struct Recorder(Arc<Mutex<Vec<Call>>>);

/// One call of a hook. A missing name or message is the empty string.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Call {
    /// `on_thread_start`.
    ThreadStart,
    /// `before_task`, with the task's name.
    Before(String),
    /// `after_task`, with the task's name.
    After(String, RunOutcome),
    /// `on_panic`, with the message.
    Panic(String),
    /// `on_thread_stop`.
    ThreadStop,
    /// `on_terminated`.
    Terminated,
}

impl Recorder {
    /// A recorder that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every call so far, oldest first.
    pub fn calls(&self) -> Vec<Call> {
        self.0.lock().clone()
    }

    /// How many calls equal `call`.
    pub fn count(&self, call: &Call) -> usize {
        self.0.lock().iter().filter(|seen| *seen == call).count()
    }

    /// The messages that `on_panic` was given, oldest first.
    pub fn panics(&self) -> Vec<String> {
        let message = |call| match call {
            Call::Panic(message) => Some(message),
            _ => None,
        };
        self.calls().into_iter().filter_map(message).collect()
    }

    fn record(&self, call: Call) {
        self.0.lock().push(call);
    }
}

impl Hooks for Recorder {
    fn before_task(&self, task: &TaskInfo) {
        self.record(Call::Before(task.name().unwrap_or_default().into()));
    }

    fn after_task(&self, task: &TaskInfo, outcome: RunOutcome) {
        self.record(Call::After(task.name().unwrap_or_default().into(), outcome));
    }

    fn on_panic(&self, panic: &Panic) {
        self.record(Call::Panic(panic.message().unwrap_or_default().into()));
    }

    fn on_thread_start(&self) {
        self.record(Call::ThreadStart);
    }

    fn on_thread_stop(&self) {
        self.record(Call::ThreadStop);
    }

    fn on_terminated(&self) {
        self.record(Call::Terminated);
    }
}
