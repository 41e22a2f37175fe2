//! State for each worker, which must stay on its thread and end with it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, ThreadId};

use executor_core::{ExecutorExt, WorkerState};

use super::Driver;
use crate::ledger::{Lease, Token};
use crate::round::poll_until;

/// The values that are alive, except on the soak's own thread, which outlives the check.
static ALIVE: AtomicUsize = AtomicUsize::new(0);

pub(super) type Connections = WorkerState<Connection, ()>;

pub(super) struct Connection {
    home: ThreadId,
    is_counted: bool,
}

/// Each round has its own, so a long-lived worker that hoards their values shows as a leak.
pub(super) fn connections() -> Connections {
    let (own_thread, attempts) = (thread::current().id(), AtomicUsize::new(0));
    WorkerState::new(move || {
        if attempts.fetch_add(1, Relaxed) % 8 == 7 {
            return Err(());
        }
        let home = thread::current().id();
        let is_counted = home != own_thread;
        ALIVE.fetch_add(is_counted.into(), Relaxed);
        Ok(Connection { home, is_counted })
    })
}

/// Returns once every value has been dropped. Call it when all executors are closed.
pub(crate) fn await_worker_states() {
    poll_until(|| ALIVE.load(Relaxed) == 0);
}

impl Connection {
    fn assert_is_at_home(&self) {
        assert_eq!(self.home, thread::current().id(), "a worker's state moved");
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.assert_is_at_home();
        ALIVE.fetch_sub(self.is_counted.into(), Relaxed);
    }
}

impl Driver<'_> {
    pub(super) fn use_worker_state(&mut self) {
        for _ in 0..self.dice.size(128) {
            let token = Token::new(Lease::Firm, &mut self.dice);
            let (id, state) = (token.id(), self.site.connections.clone());
            let (nests, discards) = (self.dice.one_in(16), self.dice.one_in(32));
            let use_it = move || {
                _ = state.with(|outer| {
                    outer.assert_is_at_home();
                    if nests {
                        let is_same = state.with(|inner| std::ptr::eq(inner, outer));
                        id.assert(is_same != Ok(true), "one value was lent twice");
                    }
                });
                _ = discards.then(|| state.discard());
            };
            let answer = self.site.door.submit(|| token.run_task(use_it));
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }
}
