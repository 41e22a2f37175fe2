//! The record of every task of the round.
//!
//! Each task captures a [`Token`], which writes down when it runs and when it is dropped. The ledger
//! is a static, so that a token owns nothing and a second drop is an entry rather than a crash.

mod history;
mod marks;
mod token;

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use history::{Ending, Event, History};
pub(crate) use marks::Marks;
pub(crate) use token::{Id, Lease, Output, Token, dropping_as, saw_panic};

/// The drivers stop at this many tasks in a round.
const QUOTA: u32 = 200_000;

/// The rest is for the work that is under way by then.
static ENTRIES: [AtomicU32; 2 * QUOTA as usize] = [const { AtomicU32::new(0) }; _];
static ISSUED: AtomicU32 = AtomicU32::new(0);

/// How many tasks had each [`Ending`].
pub(crate) type Tally = [u64; Ending::Dropped as usize + 1];

fn open_entry() -> u32 {
    ISSUED.fetch_add(1, Relaxed)
}

fn history(task: u32) -> History {
    History(ENTRIES[task as usize].load(Relaxed))
}

pub(crate) fn note(task: u32, event: Event) {
    let before = History(ENTRIES[task as usize].fetch_or(event.bit(), Relaxed));
    assert!(
        !before.has(event),
        "task {task}: {event:?} happened a second time, after {before:?}"
    );
}

pub(crate) fn is_full() -> bool {
    ISSUED.load(Relaxed) >= QUOTA
}

/// The tasks whose captures are still alive.
pub(crate) fn unfinished() -> impl Iterator<Item = (u32, History)> {
    // A task can add others while this is being read.
    let tasks = (0..).take_while(|&task| task < ISSUED.load(Relaxed));
    (tasks.map(|task| (task, history(task))))
        .filter(|(_, history)| !history.has(Event::CaptureDropped))
}

/// Returns once every capture has been dropped.
pub(crate) fn await_captures() {
    for (task, _) in unfinished() {
        crate::round::poll_until(|| history(task).has(Event::CaptureDropped));
    }
}

/// Checks that every task ended in exactly one way, and clears the ledger for the next round.
pub(crate) fn audit() -> Tally {
    let mut tally = Tally::default();
    for task in 0..ISSUED.load(Relaxed) {
        let history = history(task);
        match history.ending() {
            Ok(ending) => tally[ending as usize] += 1,
            Err(broken) => panic!("task {task}: {broken}. Its history is {history:?}"),
        }
    }
    let used = &ENTRIES[..ISSUED.swap(0, Relaxed) as usize];
    used.iter().for_each(|entry| entry.store(0, Relaxed));
    tally
}
