//! The accepted tasks that wait for a thread to end.

use executor_core::Task;
use executor_core::kit::TaskId;
use std::collections::BTreeMap;

/// Tasks in order of arrival, from which a joiner takes its own without a scan.
#[derive(Default)]
pub(super) struct Pending {
    arrivals: u64,
    by_arrival: BTreeMap<u64, Task>,
    arrival_of: BTreeMap<TaskId, u64>,
}

impl Pending {
    pub(super) fn len(&self) -> usize {
        self.by_arrival.len()
    }

    pub(super) fn push(&mut self, task: Task) {
        self.arrivals += 1;
        (self.arrival_of).extend(TaskId::of(&task).map(|id| (id, self.arrivals)));
        self.by_arrival.insert(self.arrivals, task);
    }

    pub(super) fn pop(&mut self) -> Option<Task> {
        let (_, task) = self.by_arrival.pop_first()?;
        TaskId::of(&task).and_then(|id| self.arrival_of.remove(&id));
        Some(task)
    }

    pub(super) fn remove(&mut self, id: TaskId) -> Option<Task> {
        self.by_arrival.remove(&self.arrival_of.remove(&id)?)
    }
}
