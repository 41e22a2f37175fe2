//! Serial and keyed executors on top of the round's executor.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use executor_core::{ExecutorExt, KeyedSerialExecutor, SerialExecutor};

use super::{Door, Driver, MAX_DRIVERS};
use crate::conditions::Condition;
use crate::ledger::{Id, Lease, Token};

const KEYS: usize = 16;
const CAPACITY: usize = 256;

pub(super) struct Lanes {
    keyed: KeyedSerialExecutor<usize>,
    /// It stands for the last key.
    single: SerialExecutor,
    watches: Arc<[Watch; KEYS + 1]>,
}

/// Checks that one lane's tasks run one at a time, and each driver's in order.
#[derive(Default)]
struct Watch {
    is_taken: AtomicBool,
    latest: [AtomicU32; MAX_DRIVERS],
}

impl Lanes {
    pub(super) fn new(door: &Door) -> Self {
        Self {
            keyed: KeyedSerialExecutor::bounded(door.clone(), CAPACITY),
            single: SerialExecutor::bounded(door.clone(), CAPACITY),
            watches: Arc::default(),
        }
    }

    pub(super) fn assert_idle(&self) {
        let left = (self.keyed.active_keys(), self.single.queued());
        assert_eq!(left, (0, 0), "keys and serial tasks that are left over");
    }
}

impl Watch {
    fn pass(&self, driver: usize, id: Id, dawdles: bool) {
        id.assert(!self.is_taken.swap(true, Relaxed), "it overlapped another");
        let previous = self.latest[driver].swap(id.number, Relaxed);
        id.assert(previous <= id.number, "it was overtaken in its lane");
        if dawdles {
            std::thread::yield_now();
        }
        self.is_taken.store(false, Relaxed);
    }
}

impl Driver<'_> {
    pub(super) fn fill_lanes(&mut self) {
        let (lanes, driver) = (&self.site.lanes, self.index);
        for _ in 0..self.dice.size(256) {
            let token = Token::new(lease(), &mut self.dice);
            let (id, key) = (token.id(), KEYS + 1 - self.dice.size(KEYS + 1));
            let (watches, dawdles) = (Arc::clone(&lanes.watches), self.dice.one_in(256));
            let body = move || token.run_task(|| watches[key].pass(driver, id, dawdles));
            let answer = match key {
                KEYS => lanes.single.submit(body),
                _ => lanes.keyed.submit(key, body),
            };
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }
}

/// When the executor drops a share's runner, whichever thread is last cancels the share's tasks.
pub(super) fn lease() -> Lease {
    match Condition::Lossy.holds() {
        true => Lease::Loose,
        false => Lease::UntilStop,
    }
}
