//! Shares of the round's executor: a few that stay, and many that are made for a key and forgotten.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use executor_core::{ExecutorExt, Shares, SharesBuilder};

use super::{Door, Driver, serial};
use crate::ledger::Token;
use crate::round::poll_until;

/// The shares with keys below this stay.
const LASTING: usize = 3;
const KEYS: usize = 32;
const KEYED_LIMIT: usize = 2;

pub(super) struct Tenants {
    shares: Shares<usize>,
    running: Arc<[AtomicUsize; KEYS]>,
}

/// The most tasks that may run at once in a share.
fn limit(key: usize) -> usize {
    if key < LASTING { 1 << key } else { KEYED_LIMIT }
}

impl Tenants {
    pub(super) fn new(door: &Door) -> Self {
        let builder = SharesBuilder::new().max_running(KEYED_LIMIT);
        let shares = builder.build(door.clone()).expect("it is valid");
        for key in 0..LASTING {
            (shares.share(key).set_max_running(limit(key))).expect("it is valid");
        }
        let running = Arc::default();
        Self { shares, running }
    }

    /// Returns once the keyed shares are forgotten, and the others are empty.
    pub(super) fn await_idle(&self) {
        poll_until(|| {
            let left = self.shares.list().into_iter().map(|share| share.stats());
            left.map(|stats| stats.queued + stats.active)
                .eq([0; LASTING])
        });
    }
}

impl Driver<'_> {
    pub(super) fn fill_shares(&mut self) {
        let Tenants { shares, running } = &self.site.tenants;
        let tuned = shares.share(self.dice.roll(0..=LASTING - 1));
        (tuned.set_weight(self.dice.size(16) as u32)).expect("it is valid");
        (tuned.set_queue_capacity(self.dice.capacity())).expect("it is valid");
        for _ in 0..self.dice.size(256) {
            let token = Token::new(serial::lease(), &mut self.dice);
            let (id, key) = (token.id(), self.dice.size(KEYS) - 1);
            let (running, dawdles) = (Arc::clone(running), self.dice.one_in(128));
            let body = move || {
                token.run_task(|| {
                    let others = running[key].fetch_add(1, Relaxed);
                    id.assert(others < limit(key), "its share was at its limit");
                    _ = dawdles.then(thread::yield_now);
                    running[key].fetch_sub(1, Relaxed);
                })
            };
            let answer = match key {
                ..LASTING => shares.share(key).submit(body),
                _ => shares.for_key(key).submit(body),
            };
            if !self.keep(id, answer) {
                return self.settle_pending();
            }
        }
    }
}
