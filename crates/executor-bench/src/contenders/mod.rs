//! The Rust contenders. To add one, implement a trait of [`traits`] and add a line to a list here.

pub mod baseline;
mod completable;
mod fork_join;
mod handmade;
mod inline_task;
mod our_fork_join;
pub mod ours;
mod ours_scheduled;
mod pools;
mod runtimes;
mod timers;
pub mod traits;
mod variants;

use crate::case::Role::{self, Floor, Ours, Peer};
use crate::case::{Case, Program};
use crate::harness::Suite;
use crate::workloads as w;
use crate::workloads::execute::BOUND;
use baseline::Sequential;
use executor_scheduled::ScheduledThreadPoolExecutor;
use handmade::{BoxChannel, InlineArray};
use runtimes::{Smol, Tasks, Tokio};
use timers::Scheduled;
use traits::{Pool, Runtime};
use variants::{CachedPool, CachedRustyPool, MutexHeap, WithHooks, Wrapping};

type Entry = (Role, &'static str, Suite);

pub fn all() -> Vec<Case> {
    let entries = [our_entries(), peer_entries(), floor_entries()].concat();
    let cases = entries.into_iter().flat_map(|(role, contender, suite)| {
        suite.into_iter().map(move |(workload, run)| Case {
            workload: workload.to_owned(),
            contender: contender.to_owned(),
            role,
            program: Program::Rust(run),
        })
    });
    cases.collect()
}

/// Ratios are taken against the first of these that enters a workload, so defaults come first.
#[rustfmt::skip]
fn our_entries() -> Vec<Entry> {
    vec![
        (Ours, "executor-pool", w::execute::suite::<ours::DefaultPool>()),
        (Ours, "executor-pool", w::execute::bounded::<ours::DefaultPool>()),
        (Ours, "executor-pool", w::submit::suite::<ours::DefaultPool>()),
        (Ours, "executor-pool", w::execute::large::<ours::DefaultPool>()),
        (Ours, "executor-pool", w::execute::hooked::<ours::BlockingPool<WithHooks>>()),
        (Ours, "executor-pool", w::execute::prioritized::<executor_pool::ThreadPoolExecutor>()),
        (Ours, "executor-pool", w::execute::queueless::<CachedPool>()),
        (Ours, "executor-pool", w::submit::cached::<CachedPool>()),
        (Ours, "executor-pool", w::service::suite::<ours::DefaultPool>()),
        (Ours, "executor-pool", w::refusal::suite::<executor_pool::ThreadPoolExecutor>()),
        (Ours, "executor-pool", w::overload::suite::<ours::BlockingPool<ours::WithShedding>>()),
        (Ours, "executor-pool", w::overload::shares()),
        (Ours, "executor-pool-no-shedding", w::overload::suite::<ours::DefaultPool>()),
        (Ours, "executor-pool-unbounded", unbounded_pool::<ours::UnboundedPool>()),
        (Ours, "executor-forkjoin", w::fork_join::suite::<executor_forkjoin::ForkJoinPool>()),
        (Ours, "executor-forkjoin", w::fork_join::forks::<executor_forkjoin::ForkJoinPool>()),
        (Ours, "executor-forkjoin", w::wide::suite::<executor_forkjoin::ForkJoinPool>()),
        (Ours, "executor-forkjoin", w::service::suite::<our_fork_join::Submissions>()),
        (Ours, "executor-forkjoin", w::refusal::suite::<our_fork_join::Submissions>()),
        (Ours, "executor-forkjoin", w::light::suite::<our_fork_join::VirtualThreads>()),
        (Ours, "executor-completable", completable::suite()),
        (Ours, "executor-scheduled", w::timers::cancelling::<ScheduledThreadPoolExecutor>()),
        (Ours, "executor-scheduled", w::timers::waiting::<ScheduledThreadPoolExecutor>()),
        (Ours, "executor-monitor", w::monitoring::suite()),
        (Ours, "executor-monitor", w::self_sizing::suite()),
        (Ours, "ours", w::scale::suite()),
    ]
}

#[rustfmt::skip]
fn peer_entries() -> Vec<Entry> {
    vec![
        (Peer, "rayon", peer_pool::<rayon::ThreadPool>()),
        (Peer, "threadpool", peer_pool::<threadpool::ThreadPool>()),
        (Peer, "rusty_pool", peer_pool::<rusty_pool::ThreadPool>()),
        (Peer, "tokio-blocking", peer_pool::<pools::TokioBlocking>()),
        (Peer, "tokio-blocking", w::overload::suite::<pools::BoundedTokioBlocking>()),
        // No crate here has a bound, so a bounded channel is what people write.
        (Peer, "box-channel", w::execute::bounded::<BoxChannel<BOUND>>()),
        (Peer, "box-channel", w::execute::queueless::<BoxChannel<0>>()),
        (Peer, "box-channel", w::refusal::suite::<BoxChannel<1>>()),
        // Nor has any a priority.
        (Peer, "mutex-heap", w::execute::prioritized::<MutexHeap>()),
        (Peer, "rayon", w::execute::hooked::<Wrapping<rayon::ThreadPool>>()),
        (Peer, "threadpool", w::execute::hooked::<Wrapping<threadpool::ThreadPool>>()),
        (Peer, "rusty_pool", w::execute::hooked::<Wrapping<rusty_pool::ThreadPool>>()),
        (Peer, "rusty_pool", w::submit::cached::<CachedRustyPool>()),
        (Peer, "tokio-blocking", w::submit::cached::<pools::TokioBlocking>()),
        (Peer, "tokio", runtime::<Tokio>()),
        (Peer, "smol", runtime::<Smol>()),
        (Peer, "scheduled-thread-pool", w::timers::waiting::<Scheduled>()),
        (Peer, "rayon", w::fork_join::suite::<rayon::ThreadPool>()),
        (Peer, "rayon", w::wide::suite::<rayon::ThreadPool>()),
        (Peer, "chili", w::fork_join::suite::<chili::ThreadPool>()),
        (Peer, "forte", w::fork_join::suite::<fork_join::Forte>()),
        (Peer, "futures-boxed", w::stages::boxed_map()),
        (Peer, "futures-shared", w::stages::shared_map()),
    ]
}

#[rustfmt::skip]
fn floor_entries() -> Vec<Entry> {
    vec![
        (Floor, "box-channel", unbounded_pool::<BoxChannel<{ usize::MAX }>>()),
        (Floor, "inline-array", small_tasks::<InlineArray<{ 1 << 20 }>>()),
        (Floor, "inline-array", w::execute::bounded::<InlineArray<BOUND>>()),
        (Floor, "caller-thread", w::execute::baseline::<Sequential>()),
        // Its cancel leaves the timer queued.
        (Floor, "scheduled-thread-pool", w::timers::cancelling::<Scheduled>()),
        (Floor, "sequential", w::fork_join::suite::<Sequential>()),
        (Floor, "machine", w::floors::suite()),
    ]
}

fn peer_pool<P: Pool>() -> Suite {
    [unbounded_pool::<P>(), w::service::suite::<P>()].concat()
}

fn unbounded_pool<P: Pool>() -> Suite {
    [small_tasks::<P>(), w::execute::large::<P>()].concat()
}

fn small_tasks<P: Pool>() -> Suite {
    [
        w::execute::suite::<P>(),
        w::execute::memory::<P>(),
        w::submit::suite::<P>(),
    ]
    .concat()
}

fn runtime<R: Runtime>() -> Suite {
    [
        peer_pool::<Tasks<R>>(),
        w::timers::cancelling::<Tasks<R>>(),
        w::timers::waiting::<Tasks<R>>(),
        w::fork_join::handles::<R>(),
        w::stages::suite::<R>(),
        w::light::suite::<Tasks<R>>(),
    ]
    .concat()
}
