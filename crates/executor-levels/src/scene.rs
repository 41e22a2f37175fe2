//! What a level's `scene` function uses to set up its threads, its display and its goal.

use crate::threads::{Status, Thread, Threads};
use crate::words::Word;
use executor_core::runtime::{ControlWord, RawTask};
use executor_core::sync::Action;
use executor_core::{ExecutorService, TaskState};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

pub(crate) use crate::threads::{say, work};

/// How a run stands.
pub(crate) enum Verdict {
    /// The goal has been reached, like this.
    Won(&'static str),
    /// It has not. The text is shown once no thread can run, and says what has happened instead.
    Safe(String),
}

/// The threads, as a judge sees them between two steps.
pub(crate) struct Now(pub(crate) Vec<Thread>);

type Actor = (&'static str, Box<dyn FnOnce() + Send>);
type Row = (&'static str, Box<dyn Fn() -> String>);
type Judge = Box<dyn Fn(&Now) -> Verdict>;

/// A level that is being set up. Nobody sees that happen.
pub(crate) struct Scene {
    threads: &'static Threads,
    pub(crate) actors: Vec<Actor>,
    pub(crate) rows: Vec<Row>,
    pub(crate) judge: Option<Judge>,
}

/// Something that has happened. It is not the facade's, so to use it is no step.
#[derive(Default)]
pub(crate) struct Flag(AtomicBool);

/// Makes `value` last for ever, as a run's threads may. So no executor is ever closed.
pub(crate) fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(crate) fn flags<const N: usize>() -> [&'static Flag; N] {
    std::array::from_fn(|_| keep(Flag::default()))
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    match number {
        0 => "empty".to_owned(),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

impl Flag {
    pub(crate) fn set(&self) {
        self.0.store(true, SeqCst);
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.load(SeqCst)
    }
}

impl Verdict {
    pub(crate) fn safe(text: impl Into<String>) -> Self {
        Self::Safe(text.into())
    }
}

impl Now {
    /// Whether no thread can run, so that nothing more will ever happen.
    pub(crate) fn is_at_rest(&self) -> bool {
        !self.0.iter().any(Thread::can_run)
    }

    pub(crate) fn sleeps_for_ever(&self, name: &str) -> bool {
        self.is_at_rest() && self.0.iter().any(|it| it.name == name && it.is_asleep())
    }
}

impl Scene {
    pub(crate) fn new(threads: &'static Threads) -> Self {
        Self {
            threads,
            actors: Vec::new(),
            rows: Vec::new(),
            judge: None,
        }
    }

    /// Adds a thread for the player to run. Its name is one word.
    pub(crate) fn thread(&mut self, name: &'static str, body: impl FnOnce() + Send + 'static) {
        self.actors.push((name, Box::new(body)));
    }

    /// Names the next thread that an executor starts, in place of `worker`.
    pub(crate) fn name_next_worker(&mut self, name: &'static str) {
        self.threads.state().names.push(name);
    }

    /// Runs the threads until each is asleep or at a stop. During the setup only [`work`] is one.
    pub(crate) fn settle(&mut self) {
        let is_busy = |thread: &Thread| matches!(thread.status, Status::New | Status::Woken);
        let next = || self.threads.state().threads.iter().position(is_busy);
        while let Some(index) = next() {
            self.threads.step(index);
        }
    }

    /// Shows this after each step. `value` must change nothing.
    pub(crate) fn show(&mut self, name: &'static str, value: impl Fn() -> String + 'static) {
        self.rows.push((name, Box::new(value)));
    }

    /// Shows an executor's control word and its queue of `items`.
    pub(crate) fn show_pool(&mut self, pool: &'static impl ExecutorService, items: &'static str) {
        self.show_control_word(pool);
        self.show("queue", move || count(pool.stats().queued, items));
    }

    pub(crate) fn show_control_word(&mut self, pool: &'static impl ExecutorService) {
        let read = move || _ = pool.run_state();
        self.show_word("the control word", read, ControlWord::describe);
    }

    /// Shows a task's state word.
    pub(crate) fn show_task<S: 'static>(&mut self, name: &'static str, task: &RawTask<S>) {
        let task = keep(task.clone());
        self.show_word(name, move || _ = task.state(), TaskState::describe);
    }

    /// Shows how many jobs the deques of a fork-join pool hold.
    pub(crate) fn show_deques(&mut self) {
        let threads = self.threads;
        let jobs = move || threads.state().deques.values().sum::<u64>() as usize;
        self.show("deque", move || count(jobs(), "job"));
    }

    /// `read` begins by loading the word.
    fn show_word(
        &mut self,
        name: &'static str,
        read: impl Fn() + 'static,
        describe: fn(u64) -> String,
    ) {
        let threads = self.threads;
        let load = move || match threads.visit(&read) {
            Some(((), Some(first))) if let Action::Read(bits) = first.action => {
                (first.address, bits)
            }
            _ => panic!("cannot read {name}"),
        };
        let address = load().0;
        threads.state().words.push(Word {
            address,
            name,
            describe,
        });
        self.show(name.trim_start_matches("the "), move || describe(load().1));
    }

    /// Sets the goal. `judge` is asked after each step, and must change nothing.
    pub(crate) fn judge(&mut self, judge: impl Fn(&Now) -> Verdict + 'static) {
        self.judge = Some(Box::new(judge));
    }
}
