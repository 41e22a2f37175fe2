//! What a serial task sees of its worker.
//!
//! It is the worker underneath in every way but one: it knows that a task which is waiting in the
//! same lane cannot run first, so that joining one is an error and not a hang.
#![allow(unsafe_code)]

use super::dispatch::{Dispatcher, Key};
use crate::future::Link;
use crate::runtime::{Help, Host, Latch, worker};
use crate::sync::Arc;
use crate::{RunOutcome, Task};
use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

struct Turn<K> {
    dispatcher: Arc<Dispatcher<K>>,
    key: Arc<K>,
    /// Not really `'static`: see [`take_turn`].
    worker: Option<&'static dyn Host>,
    /// Stands in where no worker is underneath.
    never_set: OnceCell<Latch>,
}

/// Runs `task`, which has the turn of the lane for `key`.
pub(super) fn take_turn<K: Key>(
    dispatcher: &Arc<Dispatcher<K>>,
    key: &Arc<K>,
    task: Task,
) -> RunOutcome {
    let mut task = Some(task);
    let mut run_on = |worker: Option<&dyn Host>| {
        // SAFETY: only the lifetime changes. `serve_as` drops the `Turn` before it returns, even
        // by unwinding. Meanwhile the `Turn` is lent only to closures on this thread, for the
        // length of their call, and what its methods return is tied to that loan.
        let worker =
            unsafe { mem::transmute::<Option<&dyn Host>, Option<&'static dyn Host>>(worker) };
        let turn = Rc::new(Turn {
            dispatcher: Arc::clone(dispatcher),
            key: Arc::clone(key),
            worker,
            never_set: OnceCell::new(),
        });
        worker::serve_as(turn, || task.take().map_or(RunOutcome::Skipped, Task::run))
    };
    worker::with_host(|worker| run_on(Some(worker))).unwrap_or_else(|| run_on(None))
}

impl<K: Key> Host for Turn<K> {
    fn executor(&self) -> u32 {
        self.worker.map_or(self.dispatcher.id, Host::executor)
    }

    fn stop(&self) -> &Latch {
        match self.worker {
            Some(worker) => worker.stop(),
            None => self.never_set.get_or_init(Latch::new),
        }
    }

    fn help(&self, task: &Link) -> Help {
        let may_be_ours = task.home() == self.dispatcher.id && !task.is_done();
        if may_be_ours && self.dispatcher.lanes.lock().holds(&self.key, task) {
            return Help::WouldDeadlock;
        }
        self.worker.map_or(Help::Unable, |worker| worker.help(task))
    }

    fn run_nested(&self, task: Task) {
        match self.worker {
            Some(worker) => worker.run_nested(task),
            None => _ = task.run(),
        }
    }
}
