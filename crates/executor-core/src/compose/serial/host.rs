//! What a serial task sees of its worker.
//!
//! It is the worker underneath in every way but one: it knows that a task which is waiting in the
//! same lane cannot run first, so that joining one is an error and not a hang.

use super::dispatch::{Dispatcher, Key};
use crate::future::RawTask;
use crate::runtime::{Help, Host, Latch, worker};
use crate::sync::Arc;
use crate::{RunOutcome, Task};
use std::cell::OnceCell;
use std::rc::Rc;

struct Turn<K> {
    dispatcher: Arc<Dispatcher<K>>,
    key: Arc<K>,
    worker: Option<Rc<dyn Host>>,
    /// Stands in where no worker is underneath.
    never_set: OnceCell<Latch>,
}

/// Runs `task`, which has the turn of the lane for `key`.
pub(super) fn take_turn<K: Key>(
    dispatcher: &Arc<Dispatcher<K>>,
    key: &Arc<K>,
    task: Task,
) -> RunOutcome {
    let turn = Rc::new(Turn {
        dispatcher: Arc::clone(dispatcher),
        key: Arc::clone(key),
        worker: worker::host(),
        never_set: OnceCell::new(),
    });
    worker::serve_as(turn, || task.run())
}

impl<K: Key> Host for Turn<K> {
    fn executor(&self) -> u32 {
        (self.worker.as_deref()).map_or(self.dispatcher.id, Host::executor)
    }

    fn stop(&self) -> &Latch {
        match &self.worker {
            Some(worker) => worker.stop(),
            None => self.never_set.get_or_init(Latch::new),
        }
    }

    fn help(&self, task: &RawTask) -> Help {
        let may_be_ours = task.home() == self.dispatcher.id && !task.is_done();
        if may_be_ours && self.dispatcher.lanes.lock().holds(&self.key, task) {
            return Help::WouldDeadlock;
        }
        (self.worker.as_deref()).map_or(Help::Unable, |worker| worker.help(task))
    }

    fn wait_for(&self, task: &RawTask) {
        if let Some(worker) = &self.worker {
            worker.wait_for(task);
        }
    }

    fn run_nested(&self, task: Task) {
        match &self.worker {
            Some(worker) => worker.run_nested(task),
            None => _ = task.run(),
        }
    }
}
