//! One executor under test, and the little that a clause may know about it.

use executor_factories::{ExecutorService, TaskHandle, prelude::*};
use executor_testkit::{Counter, Gate, Recorder};
use std::ops::Deref;
use std::sync::Arc;

/// The bound of each subject that has one.
pub(super) const BOUND: usize = 3;

pub(super) type Service = Arc<dyn ExecutorService>;

/// Derefs to the executor: its owner or its handle.
pub(super) struct Rig {
    subject: Service,
    owner: Service,
    /// Does not keep the executor open.
    pub(super) handle: Service,
    pub(super) hooks: Recorder,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// How many running tasks leave no worker for another, if it has a bound on workers.
    pub(super) workers: usize,
    pub(super) has_queue: bool,
    pub(super) is_bounded: bool,
    /// When it is full the caller waits.
    pub(super) waits: bool,
    pub(super) is_strict: bool,
}

impl Shape {
    pub(super) fn queueing(workers: usize) -> Self {
        Self {
            workers,
            has_queue: true,
            is_bounded: true,
            waits: true,
            is_strict: false,
        }
    }

    /// It has no queue, and its bound is on threads.
    pub(super) fn handing_over() -> Self {
        Self {
            has_queue: false,
            ..Self::queueing(BOUND)
        }
    }

    /// It has a worker for each CPU.
    pub(super) fn carriers() -> Self {
        Self::queueing(std::thread::available_parallelism().unwrap().get())
    }

    pub(super) fn refusing(mut self) -> Self {
        self.waits = false;
        self
    }

    pub(super) fn strict(mut self) -> Self {
        self.is_strict = true;
        self
    }

    pub(super) fn unbounded(mut self) -> Self {
        self.is_bounded = false;
        self
    }
}

impl Rig {
    pub(super) fn new(
        owner: Service,
        handle: Service,
        as_owner: bool,
        hooks: Recorder,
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
        let gate = Gate::new();
        for arrived in 1..=self.shape.workers {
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
        let (task, handle) = executor_factories::FutureTask::new(f).split();
        let mut task = Some(task);
        executor_testkit::eventually("there is room", || {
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

pub(super) fn has_queue(rig: &Rig) -> bool {
    rig.shape.has_queue
}

pub(super) fn is_bounded(rig: &Rig) -> bool {
    rig.shape.is_bounded
}
