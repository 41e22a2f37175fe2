//! One executor's tasks and timers, which wait until the seed picks them.

use executor_core::kit::{Lifecycle, Load, TaskId, TaskSource, Timers};
use executor_core::{ManualClock, RejectReason, Rejected, RunState, ScheduledTask, Stats, Task};
use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, Thread};

pub(crate) struct Queue {
    pub(crate) lifecycle: Lifecycle,
    pub(crate) timers: Timers,
    state: Mutex<State>,
    /// The simulation's thread, which may be waiting for another to submit something.
    driver: Thread,
}

#[derive(Default)]
struct State {
    /// Each with its number.
    tasks: VecDeque<(u64, Task)>,
    submitted: u64,
    /// Which of the ready tasks `poll` gives out next.
    choice: usize,
    started: Option<Started>,
}

/// A task that `poll` has given out.
pub(crate) struct Started {
    pub(crate) name: String,
    pub(crate) id: Option<TaskId>,
}

impl Queue {
    pub(crate) fn new(lifecycle: Lifecycle, clock: ManualClock, driver: Thread) -> Arc<Self> {
        Arc::new_cyclic(|this: &Weak<Self>| {
            let this = Weak::clone(this);
            let on_change = move || this.upgrade().into_iter().for_each(|it| it.after_change());
            Self {
                lifecycle,
                timers: Timers::new(clock, on_change),
                state: Mutex::default(),
                driver,
            }
        })
    }

    pub(crate) fn submit(&self, task: Task) -> Result<(), Rejected> {
        let task = self.lifecycle.prepare(task);
        let _notice = self.lifecycle.queue_notice(&task);
        let mut state = self.state();
        if self.lifecycle.run_state() != RunState::Running {
            drop(state);
            return Err(self.refuse(task));
        }
        state.submitted += 1;
        let number = state.submitted;
        state.tasks.push_back((number, task));
        drop(state);
        self.wake_driver();
        Ok(())
    }

    pub(crate) fn schedule(&self, task: ScheduledTask) -> Result<(), Rejected> {
        (self.timers.insert(&self.lifecycle, task)).map_err(|task| self.refuse(task))?;
        self.state().submitted += 1;
        Ok(())
    }

    fn refuse(&self, task: Task) -> Rejected {
        let Stats { active, queued, .. } = self.stats();
        (self.lifecycle).reject(task, RejectReason::Shutdown, Load::new(active, queued))
    }

    pub(crate) fn shutdown(&self) {
        self.lifecycle.shutdown();
        self.timers.shutdown();
        self.after_change();
    }

    pub(crate) fn shutdown_now(&self) -> Vec<Task> {
        self.lifecycle.stop();
        let queued = mem::take(&mut self.state().tasks);
        let unstarted = queued.into_iter().map(|(_, task)| task);
        let unstarted = unstarted.chain(self.timers.drain()).collect();
        self.lifecycle.interrupt_all();
        self.after_change();
        self.lifecycle.hand_back(unstarted)
    }

    pub(crate) fn stats(&self) -> Stats {
        let (mut stats, timers) = (self.lifecycle.stats(), self.timers.len());
        let state = self.state();
        stats.queued = state.tasks.len() + timers;
        stats.submitted += state.submitted;
        stats
    }

    /// How many tasks could start now.
    pub(crate) fn ready(&self) -> usize {
        let queued = self.state().tasks.len();
        queued + self.timers.due()
    }

    /// Has the next `poll` give out that one of them: first the queued tasks, then the due timers.
    pub(crate) fn choose(&self, index: usize) {
        self.state().choice = index;
    }

    /// What the last `poll` gave out.
    pub(crate) fn take_started(&self) -> Option<Started> {
        self.state().started.take()
    }

    fn after_change(&self) {
        self.lifecycle.try_terminate(|| self.is_empty());
        self.wake_driver();
    }

    fn wake_driver(&self) {
        if thread::current().id() != self.driver.id() {
            self.driver.unpark();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no user code runs under the lock")
    }
}

impl TaskSource for Queue {
    fn lifecycle(&self) -> &Lifecycle {
        &self.lifecycle
    }

    fn poll(&self) -> Option<Task> {
        let mut state = self.state();
        let (choice, queued) = (mem::take(&mut state.choice), state.tasks.len());
        let removed = state.tasks.remove(choice);
        drop(state);
        let (number, task) = match removed {
            Some((number, task)) => (Some(number), task),
            None => (None, self.timers.take_due(choice - queued)?),
        };
        let name = match (task.name(), number) {
            (Some(name), _) => format!("task {name:?}"),
            (None, Some(number)) => format!("task {number}"),
            (None, None) => "a timer".to_owned(),
        };
        let id = TaskId::of(&task);
        self.state().started = Some(Started { name, id });
        Some(task)
    }

    fn take(&self) -> Option<Task> {
        self.poll()
    }

    /// A joiner waits like anybody else, so that the seed alone decides when a task starts.
    fn remove(&self, _: TaskId) -> Option<Task> {
        None
    }

    fn is_empty(&self) -> bool {
        let has_no_task = self.state().tasks.is_empty();
        has_no_task && self.timers.is_empty()
    }
}
