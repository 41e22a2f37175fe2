//! One run of a level: its steps so far, and how it stands.

use crate::level::{Level, Move};
use crate::scene::{Now, Scene, Verdict};
use crate::source::Line;
use crate::threads::{Thread, Threads};
use anyhow::{Context, Result, ensure};

/// No level has a run of a tenth of this length, unless a change has made a thread loop.
const MAX_STEPS: usize = 1000;

/// Which code a level runs on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Code {
    Faulty,
    Correct,
}

pub(crate) struct Run {
    pub(crate) level: &'static Level,
    threads: &'static Threads,
    scene: Scene,
    pub(crate) steps: Vec<Step>,
    /// Once it is set, no thread takes another step: a bug may have made that unsafe.
    pub(crate) win: Option<&'static str>,
}

pub(crate) struct Step {
    pub(crate) index: usize,
    /// As it was before the step.
    pub(crate) thread: Thread,
    pub(crate) deeds: Vec<String>,
    /// The line before which it stopped.
    pub(crate) reached: Option<Line>,
    /// As it was after the step.
    pub(crate) state: Vec<String>,
}

impl Step {
    /// The line that it began.
    pub(crate) fn line(&self) -> Option<Line> {
        self.thread.next_line()
    }
}

impl Run {
    /// Sets the level up, and brings each thread that can run to its first stop.
    pub(crate) fn start(level: &'static Level, code: Code) -> Self {
        let threads = Threads::new(level, code == Code::Faulty);
        let mut scene = Scene::new(threads);
        let set_up = threads.visit(|| (level.scene)(&mut scene));
        assert!(set_up.is_some(), "the scene of {} blocks", level.name);
        threads.state().has_begun = true;
        for (name, body) in scene.actors.drain(..) {
            threads.start(name.to_owned(), body);
        }
        scene.settle();
        Self {
            level,
            threads,
            scene,
            steps: Vec::new(),
            win: None,
        }
    }

    /// A run on the faulty code in which these threads have taken a step each.
    pub(crate) fn after(level: &'static Level, picks: &[usize]) -> Self {
        let mut run = Self::start(level, Code::Faulty);
        picks.iter().for_each(|&index| run.step(index));
        run
    }

    /// The index of the thread that took each step.
    pub(crate) fn picks(&self) -> Vec<usize> {
        Vec::from_iter(self.steps.iter().map(|step| step.index))
    }

    pub(crate) fn threads(&self) -> Vec<Thread> {
        self.threads.state().threads.clone()
    }

    pub(crate) fn index_of(&self, name: &str) -> Option<usize> {
        self.threads().iter().position(|it| it.name == name)
    }

    /// The threads that may take the next step.
    pub(crate) fn runnable(&self) -> Vec<usize> {
        let threads = self.threads();
        let can_run = |&index: &usize| self.win.is_none() && threads[index].can_run();
        Vec::from_iter((0..threads.len()).filter(can_run))
    }

    pub(crate) fn can_run(&self, index: usize) -> bool {
        self.runnable().contains(&index)
    }

    pub(crate) fn step(&mut self, index: usize) {
        let name = self.level.name;
        assert!(self.can_run(index), "{name} does not repeat itself exactly");
        assert!(self.steps.len() < MAX_STEPS, "{name} never comes to rest");
        let thread = self.threads().swap_remove(index);
        let deeds = self.threads.step(index);
        let state = self.state();
        self.steps.push(Step {
            index,
            thread,
            deeds,
            reached: self.threads()[index].next_line(),
            state,
        });
        if let Some(Verdict::Won(text)) = self.verdict() {
            self.win = Some(text);
        }
    }

    /// Steps that thread for as long as it can run.
    pub(crate) fn run(&mut self, index: usize) {
        while self.can_run(index) {
            self.step(index);
        }
    }

    /// Runs one thread after the other, until none can.
    pub(crate) fn finish(&mut self) {
        while let Some(&index) = self.runnable().first() {
            self.run(index);
        }
    }

    /// Makes the moves of a solution, and then finishes.
    pub(crate) fn follow(&mut self, moves: &[Move]) -> Result<()> {
        for &it in moves {
            let (Move::UpTo(name, _) | Move::Run(name)) = it;
            let index = self.index_of(name).filter(|&index| self.can_run(index));
            let index = index.with_context(|| format!("at {it:?}, no such thread can run"))?;
            let Move::UpTo(_, text) = it else {
                self.run(index);
                continue;
            };
            let has_text = |line: Line| line.text().contains(text);
            self.step(index);
            while !self.threads()[index].next_line().is_some_and(has_text) {
                ensure!(
                    self.can_run(index),
                    "at {it:?}, it never stops at such a line"
                );
                self.step(index);
            }
        }
        self.finish();
        Ok(())
    }

    /// What the level shows, and who sleeps.
    pub(crate) fn state(&self) -> Vec<String> {
        let rows = self.scene.rows.iter().map(|(name, value)| {
            let value = self.threads.visit(value).map(|(value, _)| value);
            format!("{name}: {}", value.as_deref().unwrap_or("(locked)"))
        });
        let sleepers = self.threads().into_iter().filter(Thread::is_asleep);
        let sleepers = Vec::from_iter(sleepers.map(|it| it.name)).join(", ");
        let sleepers = if sleepers.is_empty() {
            "nobody"
        } else {
            &sleepers
        };
        rows.chain([format!("asleep: {sleepers}")]).collect()
    }

    /// What has come of a run that is over.
    pub(crate) fn outcome(&self) -> String {
        match self.verdict() {
            Some(Verdict::Won(text)) => text.to_owned(),
            Some(Verdict::Safe(text)) => text,
            None => "The threads are deadlocked.".to_owned(),
        }
    }

    /// There is none while the judge needs a lock that a thread holds.
    fn verdict(&self) -> Option<Verdict> {
        let judge = self.scene.judge.as_ref().expect("a scene sets a judge");
        let now = Now(self.threads());
        (self.threads.visit(|| judge(&now))).map(|(verdict, _)| verdict)
    }
}
