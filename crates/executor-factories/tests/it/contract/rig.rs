//! One executor under test, and the little that a clause may know about it.

use executor_core::kit::contract::Shape;
use executor_factories::{ExecutorService, TaskHandle, prelude::*};
use executor_testkit::{Gate, Recorder};
use std::ops::Deref;
use std::sync::Arc;

pub(super) type Service = Arc<dyn ExecutorService>;

/// Derefs to the executor: its owner or its handle.
pub(super) struct Rig {
    subject: Service,
    _owner: Service,
    /// Does not keep the executor open.
    pub(super) handle: Service,
    pub(super) hooks: Recorder,
    pub(super) shape: Shape,
    pub(super) is_owner: bool,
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
            _owner: owner,
            handle,
            hooks,
            shape,
            is_owner: as_owner,
        }
    }

    /// The executor under test, for another thread.
    pub(super) fn share(&self) -> Service {
        Arc::clone(&self.subject)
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
