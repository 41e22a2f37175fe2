//! Says what an operation means. One for which there are no words is not worth a step of its own.

use crate::source::Line;
use executor_core::sync::Action;
use std::panic::Location;

/// An atomic word that a level shows.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) address: usize,
    pub(crate) name: &'static str,
    pub(crate) describe: fn(u64) -> String,
}

/// What an operation is about.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Word(Word),
    Lock(&'static str),
    /// It is a part of this.
    Deed(&'static str),
}

/// Mutexes, by the file that locks them.
const LOCKS: &[(&str, &str)] = &[
    ("task/listeners.rs", "the task's list of listeners"),
    ("wait/unblocker.rs", "the unblocker's slot"),
    ("engine/chain.rs", "the chain"),
    ("queue/locked.rs", "the queue"),
];

/// What a call of each function amounts to. The innermost counts.
#[rustfmt::skip]
const DEEDS: &[(&str, &str, &str)] = &[
    ("ring/mod.rs", "offer_from", OFFERS),
    ("ring/slots.rs", "write", PUTS),
    ("ring/mod.rs", "poll_into", POLLS),
    ("ring/mod.rs", "advance", TAKES),
    ("ring/mod.rs", "remove_if", "takes out all that is in the queue"),
    ("ring/mod.rs", "is_empty", "looks whether the queue is empty"),
    ("ring/mod.rs", "is_full", "looks whether the queue is full"),
    ("ring/mod.rs", "close", "closes the queue"),
    ("queue/synchronous.rs", "offer", "offers the task to an idle worker, if there is one"),
    ("wait/waiters.rs", "register", "puts itself on the list of sleepers"),
    ("service/lifecycle.rs", "interrupt_all", "interrupts the running tasks"),
    ("queue/heap.rs", "find", "looks for its timer at the index that the timer remembers"),
    ("queue/heap.rs", "remove", "takes a timer out of the heap, and moves another into the gap"),
    ("forkjoin/src/permits.rs", "try_acquire", "takes a permit to compute"),
    ("queue/modelled.rs", "push", "pushes a job on its deque"),
    ("queue/modelled.rs", "pop", POPS),
    ("queue/modelled.rs", "len", "looks at the length of a deque"),
    ("queue/modelled.rs", "take_oldest", STEALS),
    ("src/stack_job.rs", "set_done", "marks the job as done"),
    ("src/stack_job.rs", "is_done", "looks whether the thief is done"),
    ("engine/chain.rs", "publish", "ends the chain with the value"),
];

/// An attempt, what a step says if that works, and what to say if it does not.
#[rustfmt::skip]
const ATTEMPTS: &[(&str, &str, &str)] = &[
    (OFFERS, PUTS, "offers the task to the queue, which refuses it"),
    (POLLS, TAKES, "looks in the queue for a task, and finds none"),
    (POPS, GETS, "tries to pop from its own deque, and gets nothing"),
    (STEALS, GETS, "tries to steal, and gets nothing"),
];

const OFFERS: &str = "offers the task to the queue";
const PUTS: &str = "puts it in";
const POLLS: &str = "looks in the queue for a task";
const TAKES: &str = "takes one out, and looks for a sleeper who waits for room";
const POPS: &str = "tries to pop from its own deque";
const STEALS: &str = "tries to steal";
const GETS: &str = "gets the job";

/// What these do is beside the point: they count references, or glance at the deques.
const UNSPOKEN: &[&str] = &[
    "add_reference",
    "drop_reference",
    "allow_next_push",
    "if_part_of",
    "sees_work",
];

pub(crate) fn lock_named(locker: &Location<'_>) -> Option<Subject> {
    let file = locker.file().replace('\\', "/");
    let lock = LOCKS.iter().find(|(end, _)| file.ends_with(end));
    lock.map(|(_, name)| Subject::Lock(name))
}

/// `word` is the shown word that the operation uses, if there is one.
pub(crate) fn subject(
    word: Option<Word>,
    caller: &Location<'_>,
    stack: &[Line],
) -> Option<Subject> {
    if stack.iter().any(|it| UNSPOKEN.contains(&it.function())) {
        return None;
    }
    if let Some(word) = word {
        return Some(Subject::Word(word));
    }
    let deed = |line: &Line| DEEDS.iter().find(|deed| line.is_in(deed.0, deed.1));
    let deed = stack.iter().rev().find_map(deed);
    let is_lock = stack.iter().any(|it| it.is_in("stepped/mutex.rs", "lock"));
    (deed.map(|deed| Subject::Deed(deed.2))).or_else(|| lock_named(caller).filter(|_| is_lock))
}

/// Says so of each attempt in a whole step that came to nothing.
pub(crate) fn note_failures(deeds: &mut [String]) {
    for (attempt, success, failure) in ATTEMPTS {
        if !deeds.iter().any(|it| it == success)
            && let Some(deed) = deeds.iter_mut().find(|it| it == attempt)
        {
            *deed = failure.to_string();
        }
    }
}

impl Subject {
    pub(crate) fn phrase(self, action: Action) -> Option<String> {
        Some(match (self, action) {
            (Self::Deed(POPS | STEALS), Action::Write(..)) => GETS.to_owned(),
            (Self::Deed(deed), _) => deed.to_owned(),
            (Self::Lock(name), Action::Lock) => format!("locks {name}"),
            (Self::Lock(name), Action::Unlock) => format!("unlocks {name}"),
            (Self::Word(Word { name, describe, .. }), _) => match action {
                Action::Write(old, new) if describe(old) != describe(new) => {
                    format!("changes {name} to: {}", describe(new))
                }
                Action::Read(bits) | Action::Write(_, bits) => {
                    format!("reads {name}: {}", describe(bits))
                }
                Action::FailedSwap(bits) => {
                    format!("fails to swap {name}, which is now: {}", describe(bits))
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
