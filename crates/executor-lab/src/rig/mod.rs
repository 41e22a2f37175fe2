//! An executor with threads under test, and the steps that all such executors share.

mod future;
mod tasks;
mod workers;

pub(crate) use future::Future;
pub(crate) use tasks::{Fate, Id, Tasks, id_of};
pub(crate) use workers::{Gate, Workers, fail};

use crate::snapshot::Activity;
use crate::words::Words;
use anyhow::Result;
use executor_pool::{ExecutorService, Task};
use std::mem;
use workers::{Ending, PATIENCE};

pub(crate) struct Rig<E: ExecutorService> {
    /// Present until the drop.
    executor: Option<E>,
    pub(crate) workers: Workers,
    pub(crate) tasks: Tasks,
    /// What `shutdown_now` handed back. Dropping these would cancel their futures.
    returned: Vec<(Id, Task)>,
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

    /// Performs a shared step, and returns `None` if `verb` is not one.
    pub(crate) fn perform(&self, verb: &str, words: &mut Words<'_>) -> Result<Option<String>> {
        match verb {
            "finish" => (self.workers).release(self.tasks.named(words)?, Ending::Return)?,
            "fail" => (self.workers).release(self.tasks.named(words)?, Ending::Panic)?,
            "cancel" => {
                let future = self.tasks.future(self.tasks.named(words)?)?;
                return Ok(Some(future.cancel(words.flag("interrupt")).to_string()));
            }
            "shutdown" => self.executor().shutdown(),
            _ => return Ok(None),
        }
        Ok(Some("ok".into()))
    }

    /// Returns the tasks that were handed back, in the executor's order.
    pub(crate) fn shutdown_now(&mut self) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for task in self.executor().shutdown_now() {
            let id = self.tasks.identify(&task)?;
            self.returned.push((id, task));
            ids.push(id);
        }
        Ok(ids)
    }

    /// Waits until nothing more can happen, and looks.
    pub(crate) fn activity(&self) -> Result<Activity> {
        self.workers.settle()?;
        Ok(Activity {
            state: self.executor().run_state(),
            stats: self.executor().stats(),
            busy: self.workers.busy(),
            interrupted: self.workers.interrupted(),
            returned: self.returned.iter().map(|&(id, _)| id).collect(),
            fates: self.tasks.fates(),
            next_id: self.tasks.next_id(),
        })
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
