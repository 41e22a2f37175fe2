//! A worker that joins a future runs the tasks in its own pool on which that future depends.
//! Otherwise a pool whose workers all join would starve.

use super::agenda::catch_up;
use super::chain::Chain;
use super::handle::Handle;
use super::source::Source;
use executor_core::runtime::{Help, Host, RawTask, Wait, waker_calling};
use executor_core::sync::RecycledArc;
use executor_core::{Clock, FutureTask};
use std::collections::HashSet;
use std::time::Duration;

/// A stage's task may reach the pool after the joiner has gone to sleep, and nobody tells it. So
/// it looks again after this long, and then less and less often.
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(320);

/// The pool's order is strict, and the future cannot end without a task that is queued there.
pub(super) struct WouldDeadlock;

pub(super) fn help_until_done(host: &dyn Host, awaited: &Handle) -> Result<(), WouldDeadlock> {
    let (clock, mut pause) = (Clock::system(), FIRST_PAUSE);
    loop {
        help_with_needed_tasks(host, awaited.chain())?;
        let_another_take_over(host, awaited);
        let mut wait = Wait::idle(&clock, clock.moment().after(pause), &|| false);
        if awaited.wait(&mut wait).is_ok() {
            return Ok(());
        }
        // Only now, because the race may be won elsewhere while this thread is busy with a loser.
        if !help_with_one_racer(host, awaited.chain())? {
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

/// A fork-join worker cannot reach every task of its pool, so it has a spare run them while it
/// sleeps. It knows only how to wait for a task, hence one that ends with the future. Other
/// workers return at once.
fn let_another_take_over(host: &dyn Host, awaited: &Handle) {
    if awaited.chain().is_done() {
        return;
    }
    let (task, proxy) = FutureTask::new(|| ()).split();
    let key = awaited.watch(waker_calling(move || drop(task)));
    host.wait_for(proxy.raw());
    awaited.unwatch(key);
}

fn help_with_needed_tasks(
    host: &dyn Host,
    awaited: &RecycledArc<Chain>,
) -> Result<(), WouldDeadlock> {
    let mut search = Search::from(awaited);
    while !awaited.is_done()
        && let Some(leaf) = search.next_leaf(Races::Skip)
    {
        match leaf.map(|task| host.help(&task)) {
            Some(Help::Ran) => {
                catch_up();
                search.visited = HashSet::new();
            }
            Some(Help::WouldDeadlock) => return Err(WouldDeadlock),
            Some(Help::Unable) | None => {}
        }
    }
    Ok(())
}

/// Returns whether it ran a task.
fn help_with_one_racer(
    host: &dyn Host,
    awaited: &RecycledArc<Chain>,
) -> Result<bool, WouldDeadlock> {
    let mut search = Search::from(awaited);
    let (mut is_blocked, mut has_hope) = (false, false);
    while let Some(leaf) = search.next_leaf(Races::Enter) {
        match leaf.map(|task| host.help(&task)) {
            Some(Help::Ran) => return Ok(true),
            Some(Help::WouldDeadlock) => is_blocked = true,
            Some(Help::Unable) | None => has_hope = true,
        }
    }
    match is_blocked && !has_hope {
        true => Err(WouldDeadlock),
        false => Ok(false),
    }
}

#[derive(PartialEq, Eq)]
enum Races {
    Skip,
    Enter,
}

/// A walk towards the sources. It comes back to each chain, and if `visited` has been cleared
/// meanwhile, sees what that chain waits for by then.
struct Search {
    to_visit: Vec<RecycledArc<Chain>>,
    visited: HashSet<*const Chain>,
}

impl Search {
    fn from(awaited: &RecycledArc<Chain>) -> Self {
        Self {
            to_visit: vec![RecycledArc::clone(awaited)],
            visited: HashSet::new(),
        }
    }

    /// The next source that is not a chain: a task, or `None` if a worker can do nothing for it.
    fn next_leaf(&mut self, races: Races) -> Option<Option<RawTask>> {
        loop {
            let chain = self.to_visit.pop()?;
            if !self.visited.insert(RecycledArc::as_ptr(&chain)) {
                continue;
            }
            if chain.is_done() {
                return Some(None);
            }
            self.to_visit.push(RecycledArc::clone(&chain));
            let state = chain.lock();
            let inputs = match &state.source {
                // Running the task here could make the join outlast the timeout.
                _ if state.is_timed => return Some(None),
                Source::Task(task) => return Some(Some(task.raw().clone())),
                Source::Adopted(task) => return Some(Some(task.clone())),
                Source::Input(input) => std::slice::from_ref(input),
                Source::Inputs(group) if !group.is_race || races == Races::Enter => {
                    &group.subscriptions
                }
                Source::Inputs(_) | Source::Unknown => return Some(None),
            };
            (self.to_visit).extend(
                inputs
                    .iter()
                    .rev()
                    .map(|input| RecycledArc::clone(&input.chain)),
            );
        }
    }
}
