//! The warnings of an executor that has no bound.
//!
//! Whoever adds to the load also measures it, so there is no thread here and no timer.

use crate::kind::Kind;
use executor_core::runtime::{BacklogWatch, Moment, log_event};
use executor_core::sync::Ordering::Relaxed;
use executor_core::sync::{AtomicUsize, Mutex};
use executor_core::{Clock, Hooks};
use std::time::Duration;

/// How long after a warning only a doubling of the load brings another.
const QUIET_TIME: Duration = Duration::from_secs(60);

/// Warns when one executor uses more and more of its resource.
pub(crate) struct Alarm {
    pool: String,
    kind: Kind,
    clock: Clock,
    last: Mutex<Option<Warning>>,
}

struct Warning {
    count: usize,
    at: Moment,
}

impl Alarm {
    pub(crate) fn new(pool: String, kind: Kind, clock: Clock) -> Self {
        Self {
            pool,
            kind,
            clock,
            last: Mutex::new(None),
        }
    }

    /// Warns that an executor without a bound has been made.
    pub(crate) fn warn_at_creation(&self) {
        let (pool, Kind { resource, .. }) = (self.pool.as_str(), self.kind);
        log_event!(
            warn,
            pool,
            "{pool} has no bound on its {}, so {} if tasks arrive faster than they end; \
             executor_factories::{} has one",
            resource.plural,
            resource.risk,
            self.kind.function,
        );
    }

    /// Warns if the executor's `count` of its resource calls for it.
    pub(crate) fn observe(&self, count: usize) {
        let (pool, Kind { resource, .. }) = (self.pool.as_str(), self.kind);
        if count >= resource.threshold && self.is_worth_a_warning(count) {
            log_event!(
                warn,
                pool,
                count,
                "{pool} has {count} {} and no bound, so {}; executor_factories::{} has one",
                resource.plural,
                resource.risk,
                self.kind.function,
            );
        }
    }

    fn is_worth_a_warning(&self, count: usize) -> bool {
        let now = self.clock.moment();
        let mut last = self.last.lock();
        let is_worth_a_warning = (last.as_ref())
            .is_none_or(|last| count / 2 >= last.count || now.since(last.at) >= QUIET_TIME);
        if is_worth_a_warning {
            *last = Some(Warning { count, at: now });
        }
        is_worth_a_warning
    }

    pub(crate) fn for_backlog(self) -> BacklogWatch {
        BacklogWatch::new(move |queued| self.observe(queued))
    }

    pub(crate) fn for_threads(self) -> impl Hooks {
        ThreadWatch {
            alarm: self,
            threads: AtomicUsize::new(0),
        }
    }
}

struct ThreadWatch {
    alarm: Alarm,
    threads: AtomicUsize,
}

impl Hooks for ThreadWatch {
    fn on_thread_start(&self) {
        self.alarm.observe(self.threads.fetch_add(1, Relaxed) + 1);
    }

    fn on_thread_stop(&self) {
        self.threads.fetch_sub(1, Relaxed);
    }
}
