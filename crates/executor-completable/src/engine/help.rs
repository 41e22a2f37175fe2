//! A worker that joins a future first runs the tasks in its own pool on which that future depends.
//! Otherwise a pool whose workers all join would starve.

use super::chain::Chain;
use super::source::Source;
use executor_core::runtime::{Help, Host, Link, worker};
use executor_core::sync::Arc;
use std::collections::HashSet;

pub(super) fn help(awaited: &Arc<Chain>) -> Help {
    worker::with_host(|host| help_as(host, awaited)).unwrap_or(Help::Unable)
}

/// A search towards the sources. It comes back to each chain, which may by then have moved on.
fn help_as(host: &dyn Host, awaited: &Arc<Chain>) -> Help {
    let (mut to_visit, mut visited) = (vec![Arc::clone(awaited)], HashSet::new());
    while let Some(chain) = to_visit.pop().filter(|_| !awaited.is_done()) {
        if chain.is_done() || !visited.insert(Arc::as_ptr(&chain)) {
            continue;
        }
        to_visit.push(Arc::clone(&chain));
        match look_upstream(&chain, &mut to_visit).map(|task| host.help(&task)) {
            Some(Help::Ran) => visited = HashSet::new(),
            Some(Help::WouldDeadlock) => return Help::WouldDeadlock,
            Some(Help::Unable) | None => {}
        }
    }
    Help::Unable
}

/// The task that `chain` waits for; or else adds the chains that it waits for to `inputs`.
///
/// It looks past neither a timer nor a race, because those may end long before the task would.
fn look_upstream(chain: &Chain, inputs: &mut Vec<Arc<Chain>>) -> Option<Link> {
    let state = chain.lock();
    match &state.source {
        _ if state.is_timed => {}
        Source::Task(task) => return Some(task.link().clone()),
        Source::Input(input) => inputs.push(Arc::clone(&input.chain)),
        Source::Inputs(group) if !group.is_race => {
            let subscriptions = group.subscriptions.iter().rev();
            inputs.extend(subscriptions.map(|input| Arc::clone(&input.chain)));
        }
        Source::Inputs(_) | Source::Adopted(_) | Source::Unknown => {}
    }
    None
}
