//! One executor under test, and the little that a clause may know about it.

use super::support::{Counter, Gate, Recorder, eventually};
use crate::prelude::*;
use crate::{FutureTask, TaskHandle};
use std::ops::Deref;
use std::sync::Arc;

/// The bound to give the executor: on its queued tasks or, if it has no queue, on its threads.
pub const BOUND: usize = 3;

/// What the contract needs to know about an executor.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[must_use]
pub struct Shape {
    /// How many tasks it runs at once.
    pub workers: usize,
    /// Whether tasks wait in it for a worker.
    pub has_queue: bool,
    /// Whether it can be full.
    pub is_bounded: bool,
    /// Whether `execute` waits for room when it is full.
    pub waits: bool,
    /// Whether its workers get `WouldDeadlock` instead of running a task out of turn.
    pub is_strict: bool,
}

impl Shape {
    /// It has `workers` threads, queues [`BOUND`] tasks and then refuses.
    pub fn with_queue(workers: usize) -> Self {
        Self {
            workers,
            has_queue: true,
            is_bounded: true,
            waits: false,
            is_strict: false,
        }
    }

    /// It has no queue, runs [`BOUND`] tasks at once and then refuses.
    pub fn without_queue() -> Self {
        Self {
            has_queue: false,
            ..Self::with_queue(BOUND)
        }
    }

    /// When it is full, `execute` waits.
    pub fn blocking(mut self) -> Self {
        self.waits = true;
        self
    }

    /// It never runs a task out of turn.
    pub fn strict(mut self) -> Self {
        self.is_strict = true;
        self
    }

    /// It is never full.
    pub fn unbounded(mut self) -> Self {
        self.is_bounded = false;
        self
    }
}

pub(super) fn has_queue(shape: Shape) -> bool {
    shape.has_queue
}

pub(super) fn is_bounded(shape: Shape) -> bool {
    shape.is_bounded
}

pub(super) fn blocks(shape: Shape) -> bool {
    shape.is_bounded && shape.waits
}

/// One test, and the executors that it is for.
pub(super) struct Clause {
    pub(super) name: &'static str,
    pub(super) applies: fn(Shape) -> bool,
    pub(super) check: fn(Rig),
}

/// Lists clauses, each as `function` or `function if condition`.
macro_rules! clauses {
    ($($check:ident $(if $applies:ident)?,)*) => {
        &[$(Clause {
            name: stringify!($check),
            applies: |_shape| true $(& $applies(_shape))?,
            check: $check,
        }),*]
    };
}

pub(super) use clauses;

pub(super) type Service = Arc<dyn ExecutorService>;

/// Derefs to the executor under test: its owner or its handle.
pub(super) struct Rig {
    subject: Service,
    owner: Service,
    /// Does not keep the executor open.
    pub(super) handle: Service,
    pub(super) hooks: Arc<Recorder>,
    pub(super) shape: Shape,
}

impl Rig {
    pub(super) fn new(
        owner: Service,
        handle: Service,
        as_owner: bool,
        hooks: Arc<Recorder>,
        shape: Shape,
    ) -> Self {
        Self {
            subject: Arc::clone(if as_owner { &owner } else { &handle }),
            owner,
            handle,
            hooks,
            shape,
        }
    }

    /// The executor under test, for another thread.
    pub(super) fn share(&self) -> Service {
        Arc::clone(&self.subject)
    }

    /// The only reference to the owner.
    pub(super) fn into_owner(self) -> Service {
        self.owner
    }

    /// Holds every worker at a gate.
    pub(super) fn occupy(&self) -> Gate {
        self.occupy_some(self.shape.workers)
    }

    pub(super) fn occupy_some(&self, workers: usize) -> Gate {
        let gate = Gate::new();
        for arrived in 1..=workers {
            self.execute(gate.task()).unwrap();
            gate.await_arrivals(arrived);
        }
        gate
    }

    /// Fills the queue of an occupied executor with tasks that count their `runs`.
    pub(super) fn fill(&self, runs: &Counter) -> Vec<TaskHandle<()>> {
        let room = if self.shape.has_queue { BOUND } else { 0 };
        (0..room)
            .map(|_| self.try_submit(runs.task()).unwrap())
            .collect()
    }

    /// Submits `f`, and tries again for as long as the executor is full.
    pub(super) fn insist<T: Send + 'static>(
        &self,
        f: impl FnOnce() -> T + Send + 'static,
    ) -> TaskHandle<T> {
        let (task, handle) = FutureTask::new(f).split();
        let mut task = Some(task);
        eventually("there is room", || {
            let refused = self.execute_task(task.take().unwrap()).err();
            task = refused.map(|refused| refused.into_task());
            task.is_none()
        });
        handle
    }
}

impl Deref for Rig {
    type Target = Service;

    fn deref(&self) -> &Service {
        &self.subject
    }
}
