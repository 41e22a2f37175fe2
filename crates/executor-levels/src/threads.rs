//! Real threads, of which one runs at a time: the other side of the facade's `Scheduler`.
//!
//! A thread stops before an operation if that belongs to another *stop* than its last one: a line of
//! the level's file, or one of the level's [`Stop`]s. So a step is a line, with all that it calls,
//! like a debugger's "step over".
//!
//! Threads that have not ended when a run is given up stay stopped for ever. To unwind them would
//! run destructors in states that a bug has broken.

use crate::level::{Level, Stop};
use crate::source::{self, Line};
use crate::words::{self, Subject, Word};
use executor_core::sync::{Action, Awaited, Operation, Scheduler, set_scheduler};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;
use std::{mem, thread};

/// A step takes milliseconds. One that takes this long has blocked or spun outside the facade.
const PATIENCE: Duration = Duration::from_secs(120);

/// The threads of one run of a level.
pub(crate) struct Threads {
    level: &'static Level,
    has_bug: bool,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) threads: Vec<Thread>,
    /// Until then a thread stops only in [`work`].
    pub(crate) has_begun: bool,
    pub(crate) words: Vec<Word>,
    /// What to call the next threads that an executor starts.
    pub(crate) names: Vec<&'static str>,
    /// By address, the length of each fork-join deque.
    pub(crate) deques: BTreeMap<usize, u64>,
    running: Option<usize>,
    /// What has been done in this step, in words.
    deeds: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct Thread {
    pub(crate) name: String,
    pub(crate) status: Status,
    /// The stops that it is in, outermost first.
    place: Vec<Line>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    New,
    /// Before its line.
    Stopped,
    /// Within its line, until that address is written.
    Blocked(Awaited, usize),
    /// Within its line, and free to go on.
    Woken,
    Ended,
}

impl Thread {
    pub(crate) fn line(&self) -> Option<Line> {
        self.place.last().copied()
    }

    /// The line that its next step begins, unless that goes on with one.
    pub(crate) fn next_line(&self) -> Option<Line> {
        self.line().filter(|_| self.status == Status::Stopped)
    }

    pub(crate) fn can_run(&self) -> bool {
        matches!(self.status, Status::New | Status::Stopped | Status::Woken)
    }

    pub(crate) fn is_asleep(&self) -> bool {
        matches!(self.status, Status::Blocked(Awaited::WakeUp, _))
    }
}

impl Threads {
    pub(crate) fn new(level: &'static Level, has_bug: bool) -> &'static Self {
        Box::leak(Box::new(Self {
            level,
            has_bug,
            state: Mutex::default(),
            changed: Condvar::new(),
        }))
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Adds a thread, which waits for its first step. Returns its index.
    pub(crate) fn start(&'static self, name: String, body: Box<dyn FnOnce() + Send>) -> usize {
        let (mut state, status, place) = (self.state(), Status::New, Vec::new());
        let index = state.threads.len();
        state.threads.push(Thread {
            name,
            status,
            place,
        });
        let life = move || {
            let player = &*Box::leak(Box::new(Player {
                threads: self,
                index,
                subject: Cell::new(None),
            }));
            set_scheduler(player);
            PLAYER.set(Some(player));
            player.await_turn(self.state());
            body();
        };
        // A second thread reports the end, so that the destructors of thread-locals come before it.
        thread::spawn(move || {
            let has_panicked = thread::spawn(life).join().is_err();
            let mut state = self.state();
            state.note(if has_panicked { "panics" } else { "ends" });
            state.threads[index].place.clear();
            self.end_step(&mut state, index, Status::Ended);
        });
        index
    }

    /// Lets that thread run to its next stop. Returns what it did.
    pub(crate) fn step(&self, index: usize) -> Vec<String> {
        let mut state = self.state();
        state.deeds.clear();
        state.running = Some(index);
        self.changed.notify_all();
        let waited = (self.changed).wait_timeout_while(state, PATIENCE, |it| it.running.is_some());
        let (mut state, wait) = waited.unwrap();
        let name = &state.threads[index].name;
        assert!(
            !wait.timed_out(),
            "{name} never came to the end of its step"
        );
        if !matches!(
            state.threads[index].status,
            Status::Blocked(Awaited::Lock, _)
        ) {
            words::note_failures(&mut state.deeds);
        }
        mem::take(&mut state.deeds)
    }

    fn end_step(&self, state: &mut State, index: usize, status: Status) {
        state.threads[index].status = status;
        state.running = None;
        self.changed.notify_all();
    }

    /// Calls `body` on this thread, beside the stopped ones. Returns its result and the first
    /// operation that it made, or `None` if it needs a lock that one of them holds.
    pub(crate) fn visit<R>(
        &'static self,
        body: impl FnOnce() -> R,
    ) -> Option<(R, Option<Operation>)> {
        let visitor = &*Box::leak(Box::new(Visitor {
            threads: self,
            first: Cell::new(None),
        }));
        set_scheduler(visitor);
        match panic::catch_unwind(AssertUnwindSafe(body)) {
            Ok(result) => Some((result, visitor.first.get())),
            Err(payload) if payload.is::<WouldBlock>() => None,
            Err(payload) => panic::resume_unwind(payload),
        }
    }

    fn start_worker(&'static self, body: Box<dyn FnOnce() + Send>) {
        let mut state = self.state();
        let is_worker = |thread: &&Thread| thread.name.starts_with("worker");
        let name = match state.threads.iter().filter(is_worker).count() {
            _ if !state.names.is_empty() => state.names.remove(0).to_owned(),
            0 => "worker".to_owned(),
            earlier => format!("worker-{}", earlier + 1),
        };
        state.note(format!("starts a thread: {name}"));
        drop(state);
        self.start(name, body);
    }

    /// The stops among `stack`. A closure counts as a part of the line that it is called under.
    fn place_of(&self, stack: &[Line]) -> Vec<Line> {
        let is_stop = |line: &Line| self.level.stops.iter().any(|stop| stop.covers(*line));
        let mut place = Vec::from_iter(
            stack
                .iter()
                .copied()
                .filter(|it| it.is_in_a_level() || is_stop(it)),
        );
        place.dedup_by(|inner, outer| {
            !inner.is_in_a_level() && inner.is_in(outer.path(), outer.function())
        });
        place
    }

    fn always_stops_at(&self, line: Line) -> bool {
        (self.level.stops.iter()).any(|stop| matches!(stop, Stop::Text(..)) && stop.covers(line))
    }
}

impl State {
    /// A step that does the same again, or reads what it has just written, says it once.
    fn note(&mut self, deed: impl Into<String>) {
        let deed = deed.into();
        let as_written = |read: &str| format!("changes {}", read.replacen(':', " to:", 1));
        let written = deed.strip_prefix("reads ").map(as_written);
        if !(self.deeds.iter()).any(|it| *it == deed || Some(it) == written.as_ref()) {
            self.deeds.push(deed);
        }
    }

    fn unblock(
        &mut self,
        Operation {
            action, address, ..
        }: Operation,
    ) {
        for index in 0..self.threads.len() {
            let thread = &mut self.threads[index];
            let awaited = match action {
                Action::Wake => Awaited::WakeUp,
                Action::Write(..) | Action::Unlock => Awaited::Lock,
                _ => return,
            };
            if thread.status == Status::Blocked(awaited, address) {
                thread.status = Status::Woken;
                let deed = format!("wakes {}", thread.name);
                self.note(deed);
            }
        }
    }
}

/// The scheduler of a thread that takes steps.
struct Player {
    threads: &'static Threads,
    index: usize,
    /// Of the operation that it is making.
    subject: Cell<Option<Subject>>,
}

thread_local!(static PLAYER: Cell<Option<&'static Player>> = const { Cell::new(None) });

fn player() -> &'static Player {
    (PLAYER.get()).expect("only a level's threads and tasks call `work` and `say`")
}

/// A step of a level's own, which does this.
pub(crate) fn work(deed: &str) {
    let player = player();
    player.stop_if_new(player.threads.place_of(&source::stack()));
    say(deed);
}

/// Adds to the words for the present step.
pub(crate) fn say(deed: &str) {
    player().threads.state().note(deed);
}

impl Player {
    fn await_turn(&self, state: MutexGuard<'_, State>) {
        let is_anothers = |state: &mut State| state.running != Some(self.index);
        drop(self.threads.changed.wait_while(state, is_anothers));
    }

    /// To come back to a line that it has begun is no new step.
    fn stop_if_new(&self, place: Vec<Line>) {
        let mut state = self.threads.state();
        let before = mem::replace(&mut state.threads[self.index].place, place);
        if !before.starts_with(&state.threads[self.index].place) {
            (self.threads).end_step(&mut state, self.index, Status::Stopped);
            self.await_turn(state);
        }
    }
}

impl Scheduler for Player {
    fn before(&self, address: usize, caller: &'static Location<'static>) {
        let state = self.threads.state();
        if !state.has_begun {
            return;
        }
        let word = state.words.iter().find(|it| it.address == address).copied();
        drop(state);
        let stack = source::stack();
        let (subject, place) = (
            words::subject(word, caller, &stack),
            self.threads.place_of(&stack),
        );
        self.subject.set(subject);
        if subject.is_some()
            || place
                .last()
                .is_some_and(|it| self.threads.always_stops_at(*it))
        {
            self.stop_if_new(place);
        }
    }

    fn after(&self, operation: Operation) {
        let subject = match operation.action {
            Action::Unlock => words::lock_named(operation.caller),
            _ => self.subject.take(),
        };
        let mut state = self.threads.state();
        if let Some(deed) = subject.and_then(|it| it.phrase(operation.action)) {
            state.note(deed);
        }
        if let Action::Write(_, length) = operation.action
            && operation.caller.file().ends_with("modelled.rs")
        {
            state.deques.insert(operation.address, length);
        }
        state.unblock(operation);
    }

    fn block(&self, address: usize, awaited: Awaited) {
        let place = self.threads.place_of(&source::stack());
        let mut state = self.threads.state();
        state.threads[self.index].place = place;
        state.note(match awaited {
            Awaited::Lock => "must wait for a lock that another thread holds",
            Awaited::WakeUp => "goes to sleep",
        });
        (self.threads).end_step(&mut state, self.index, Status::Blocked(awaited, address));
        self.await_turn(state);
    }

    fn spawn(&self, body: Box<dyn FnOnce() + Send>) {
        self.threads.start_worker(body);
    }

    fn has_fault(&self, name: &str) -> bool {
        self.threads.has_bug && name == self.threads.level.bug
    }
}

/// The scheduler of the game's own thread, while it sets a level up or looks at it.
struct Visitor {
    threads: &'static Threads,
    first: Cell<Option<Operation>>,
}

/// Ends a visit that would block.
struct WouldBlock;

impl Scheduler for Visitor {
    fn before(&self, _: usize, _: &'static Location<'static>) {}

    fn after(&self, operation: Operation) {
        self.first.set(self.first.get().or(Some(operation)));
        let mut state = self.threads.state();
        if !state.has_begun {
            return state.unblock(operation);
        }
        drop(state);
        let name = self.threads.level.name;
        assert!(
            operation.action != Action::Wake,
            "{name} wakes a thread in order to show or judge its state"
        );
    }

    fn block(&self, _: usize, _: Awaited) {
        panic::resume_unwind(Box::new(WouldBlock));
    }

    fn spawn(&self, body: Box<dyn FnOnce() + Send>) {
        self.threads.start_worker(body);
    }

    fn has_fault(&self, name: &str) -> bool {
        self.threads.has_bug && name == self.threads.level.bug
    }
}
