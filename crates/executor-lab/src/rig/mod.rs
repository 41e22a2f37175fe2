//! An executor with threads under test, and the steps that all such executors share.

mod tasks;
mod workers;

pub(crate) use tasks::{Fate, Id, Tasks, id_of};
pub(crate) use workers::{Gate, Workers, fail};

use crate::words::Words;
use anyhow::{Result, bail};
use executor_pool::{ExecutorService, RunState, Task};
use std::mem;
use workers::{Ending, PATIENCE};

pub(crate) struct Rig<E: ExecutorService> {
    /// Present until the drop.
    executor: Option<E>,
    pub(crate) workers: Workers,
    pub(crate) tasks: Tasks,
    /// What `shutdown_now` handed back. Dropping these would cancel their futures.
    returned: Vec<Task>,
}

impl<E: ExecutorService> Rig<E> {
    /// `executor` must have been built with the clock and the factory of `workers`.
    pub(crate) fn new(executor: E, workers: Workers) -> Self {
        Self {
            executor: Some(executor),
            workers,
            tasks: Tasks::default(),
            returned: Vec::new(),
        }
    }

    pub(crate) fn executor(&self) -> &E {
        self.executor.as_ref().expect("only the drop takes it")
    }

    /// Performs a shared step. The family's `own_steps` are listed if `verb` is none of them.
    pub(crate) fn perform(
        &self,
        verb: &str,
        words: &mut Words<'_>,
        own_steps: &str,
    ) -> Result<String> {
        match verb {
            "finish" => (self.workers).release(self.tasks.named(words)?, Ending::Return)?,
            "fail" => (self.workers).release(self.tasks.named(words)?, Ending::Panic)?,
            "cancel" => return Ok(self.cancel(words)?.to_string()),
            "shutdown" => self.executor().shutdown(),
            _ => bail!(
                "unknown step {verb:?}; this family has {own_steps}, finish, fail, cancel, \
                 shutdown and shutdown-now"
            ),
        }
        Ok("ok".into())
    }

    fn cancel(&self, words: &mut Words<'_>) -> Result<bool> {
        let future = self.tasks.future(self.tasks.named(words)?)?;
        Ok(match words.flag("interrupt") {
            true => future.cancel_and_interrupt(),
            false => future.cancel(),
        })
    }

    /// Returns the tasks that were handed back, in the executor's order.
    pub(crate) fn shutdown_now(&mut self) -> Result<Vec<Id>> {
        let returned = self.executor().shutdown_now();
        let ids = returned
            .iter()
            .map(|task| self.tasks.identify(task))
            .collect();
        self.returned.extend(returned);
        ids
    }

    pub(crate) fn state(&self) -> &'static str {
        match self.executor().run_state() {
            RunState::Running => "running",
            RunState::Shutdown | RunState::Stop | RunState::Tidying => "shutting-down",
            RunState::Terminated => "terminated",
        }
    }
}

impl<E: ExecutorService> Drop for Rig<E> {
    fn drop(&mut self) {
        drop(self.executor().shutdown_now());
        self.workers.release_all();
        if self.executor().await_termination(PATIENCE).is_err() {
            // Its own drop would wait for ever, and the fault would go unreported.
            mem::forget(self.executor.take());
        }
    }
}
