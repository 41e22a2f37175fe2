//! What `--check` requires of each row.

use self::Bar::{AnyPeer, AtMost, Rayon, RustPeer};
use crate::case::{Case, Language, Role};

pub struct Target {
    pub workload: &'static str,
    pub unit: &'static str,
    pub bar: Bar,
    /// Which of ours is judged, if not the first that enters the row.
    pub contender: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Bar {
    /// The best peer's median over ours must reach the first ratio. The second is the aim.
    AnyPeer(f64, f64),
    /// The same, against rayon alone.
    Rayon(f64, f64),
    /// We must be level with the best Rust peer.
    RustPeer,
    /// Our own median must not exceed this.
    AtMost(f64),
}

impl Target {
    /// Whether the target is set against this case.
    pub fn counts_peer(&self, case: &Case) -> bool {
        (case.workload == self.workload && case.role == Role::Peer)
            && match self.bar {
                AnyPeer(..) => true,
                Rayon(..) => case.contender == "rayon",
                RustPeer => case.language() == Language::Rust,
                AtMost(_) => false,
            }
    }

    /// The one of `cases` that has to meet the target.
    pub fn judged<'a>(&self, cases: impl IntoIterator<Item = &'a Case>) -> Option<&'a Case> {
        cases.into_iter().find(|case| {
            (case.workload == self.workload && case.role == Role::Ours)
                && self.contender.is_none_or(|name| case.contender == name)
        })
    }

    const fn of(mut self, contender: &'static str) -> Self {
        self.contender = Some(contender);
        self
    }
}

pub const fn target(workload: &'static str, unit: &'static str, bar: Bar) -> Target {
    Target {
        workload,
        unit,
        bar,
        contender: None,
    }
}

const POOL: &str = "executor-pool";
const FORK_JOIN: &str = "executor-forkjoin";

/// How much more a task may cost at ten times the count.
const GROWTH: f64 = 1.5;
/// The same for a heap, which is a fifth deeper with a million entries than with 100,000.
const HEAP_GROWTH: f64 = GROWTH * 1.2;
/// The share of a burst's memory that may stay allocated.
const KEPT_PERCENT: f64 = 2.0;

/// With a computing thread on every core.
#[rustfmt::skip]
pub const BUSY: &[Target] = &[
    target("flood-1p", "ns/task", AnyPeer(2.0, 4.0)).of(POOL),
    target("flood-1p", "ns/task", AnyPeer(2.0, 4.0)).of(FORK_JOIN),
    target("flood-16p", "ns/task", AnyPeer(2.0, 4.0)).of(POOL),
    target("flood-16p", "ns/task", AnyPeer(2.0, 4.0)).of(FORK_JOIN),
    target("clients-1", "us/trip", AnyPeer(0.9, 1.5)).of(POOL),
    target("clients-1", "us/trip", AnyPeer(0.9, 1.5)).of(FORK_JOIN),
    target("clients-8", "us/trip", AnyPeer(0.9, 1.5)).of(POOL),
    target("clients-8", "us/trip", AnyPeer(0.9, 1.5)).of(FORK_JOIN),
    target("paced", "p50-us", AnyPeer(0.9, 1.5)).of(POOL),
    target("paced", "p50-us", AnyPeer(0.9, 1.5)).of(FORK_JOIN),
    target("paced", "p99-us", AnyPeer(2.0, 50.0)).of(POOL),
    target("paced", "p99-us", AnyPeer(2.0, 50.0)).of(FORK_JOIN),
];

/// With nothing else running.
#[rustfmt::skip]
pub const QUIET: &[Target] = &[
    target("execute-1p", "ns/task", AnyPeer(3.0, 5.0)),
    target("execute-4p", "ns/task", AnyPeer(1.8, 3.0)),
    target("execute-64w", "ns/task", AnyPeer(3.0, 5.0)),
    target("execute-bounded-1p", "ns/task", AnyPeer(3.5, 6.0)),
    target("execute-bounded-4p", "ns/task", AnyPeer(3.5, 6.0)),
    target("execute-5us", "ns/task", AnyPeer(0.97, 1.0)),
    target("submit-get", "ns/task", AnyPeer(1.0, 1.5)),
    target("ping-pong", "p50-us", AnyPeer(1.2, 3.0)),
    target("cold-wake", "cpu-us/round", AnyPeer(0.8, 1.0)),
    target("timer-cancel-now", "ns/pair", AnyPeer(1.0, 1.5)),
    target("timer-cancel-all", "ns/pair", AnyPeer(1.0, 1.5)),
    target("timer-fire", "p99-us", AnyPeer(0.8, 1.2)),
    target("timer-fixed-rate", "p50-us", AnyPeer(0.95, 2.0)),
    target("fj-fib", "ns/join", AnyPeer(1.1, 1.4)),
    target("fj-tree-16m", "ms", AnyPeer(1.1, 1.4)),
    target("fj-queens", "ms", AnyPeer(1.3, 1.7)),
    target("fj-unbalanced", "ms", AnyPeer(1.3, 1.7)),
    target("fj-quicksort", "ms", AnyPeer(0.95, 1.0)),
    target("fj-tree-1k", "us", AnyPeer(0.8, 2.0)),
    target("fj-handles", "ns/fork", AnyPeer(0.8, 1.2)),
    target("wide-join-even", "ms", Rayon(0.95, 1.2)),
    target("wide-join-skewed", "ms", Rayon(0.95, 1.2)),
    target("wide-for-each-even", "ms", Rayon(0.95, 1.2)),
    target("wide-for-each-skewed", "ms", Rayon(0.95, 1.2)),
    target("stage-chain", "ns/stage", AnyPeer(0.7, 1.2)),
    target("stage-all-of", "ns/task", AnyPeer(0.8, 1.2)),
    target("stage-chain-async", "ns/stage", AnyPeer(1.2, 2.0)),
    target("light-1m", "ms", AnyPeer(1.0, 1.5)),
    target("light-1m", "peak-rss-mb", AnyPeer(1.0, 1.5)),
    target("execute-large", "ns/task", RustPeer),
    target("execute-hooks", "ns/task", RustPeer),
    target("execute-priority", "ns/task", RustPeer),
    target("hand-off-trip", "p50-us", RustPeer),
    target("hand-off-stream", "ns/task", RustPeer),
    target("scale-execute", "x-at-10x", AtMost(GROWTH)),
    target("scale-submit-get", "x-at-10x", AtMost(GROWTH)),
    target("scale-forks", "x-at-10x", AtMost(GROWTH)),
    target("scale-stages", "x-at-10x", AtMost(GROWTH)),
    target("scale-timers", "x-at-10x", AtMost(HEAP_GROWTH)),
    target("burst-tasks", "kept-%", AtMost(KEPT_PERCENT)),
    target("burst-timers", "kept-%", AtMost(KEPT_PERCENT)),
    target("burst-virtual-threads", "kept-%", AtMost(KEPT_PERCENT)),
    target("overload-2x", "lost-%", AtMost(10.0)),
    target("overload-10x", "lost-%", AtMost(10.0)),
    target("overload-share", "p99-tasks", AtMost(2.0)),
    target("monitor-5us", "cost-%", AtMost(3.0)),
    target("self-sizing", "cpu-lost-%", AtMost(15.0)),
    target("self-sizing", "sleep-lost-%", AtMost(15.0)),
    target("self-sizing", "mixed-lost-%", AtMost(15.0)),
    target("self-sizing", "cpu-threads/core", AtMost(2.0)),
];
