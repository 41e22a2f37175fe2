//! The interleaving that is being run: its threads, what each waits for, and their steps so far.
//!
//! Loom picks the thread that runs. Sleeping is done here, because loom has no timeouts, cannot
//! tell when the other threads are at rest, and does not say who waits for what.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe, Location};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::report;

/// Several times what any check takes with a solution.
const MAX_STEPS: usize = 2_000;
const STACK_WORDS: usize = 32 * 1024;

pub(crate) const MAIN: usize = 0;

pub(crate) type Line = &'static Location<'static>;

/// A mutex, a condition variable or an atomic. The line that made it gives it its name.
#[derive(Clone, Copy)]
pub(crate) struct Object {
    pub(crate) id: usize,
    pub(crate) kind: &'static str,
    pub(crate) made_at: Line,
}

#[derive(Clone, Copy)]
pub(crate) enum Status {
    Running,
    Locking(Object),
    Sleeping {
        on: Object,
        until: Option<Duration>,
    },
    Joining(usize),
    /// Inside this slow task, until the check releases it.
    InTask(u32),
    /// Until no other thread can run.
    AwaitingRest,
    Ended,
}

pub(crate) struct Thread {
    pub(crate) name: String,
    pub(crate) status: Status,
    /// Where it last used [`crate::sync`].
    pub(crate) at: Option<Line>,
    /// The step at which it fell asleep.
    pub(crate) since: usize,
    handle: loom::thread::Thread,
}

/// One thing that a thread did. `{}` in the text stands for the object.
pub(crate) struct Step {
    pub(crate) thread: usize,
    pub(crate) at: Option<Line>,
    pub(crate) object: Option<Object>,
    pub(crate) text: String,
}

/// What has become of the check's numbered tasks, in order.
#[derive(Default)]
pub(crate) struct Tasks {
    /// With the thread that ran each.
    pub(crate) started: Vec<(u32, usize)>,
    pub(crate) finished: Vec<u32>,
    pub(crate) dropped: Vec<u32>,
    pub(crate) released: Vec<u32>,
    pub(crate) switch: Option<Arc<Switch>>,
}

#[derive(Default)]
pub(crate) struct Execution {
    pub(crate) check: &'static str,
    /// How many executions came before this one.
    pub(crate) number: usize,
    pub(crate) threads: Vec<Thread>,
    pub(crate) current: usize,
    pub(crate) steps: Vec<Step>,
    /// The holder of each object that is a locked mutex.
    pub(crate) holders: Vec<Option<usize>>,
    pub(crate) now: Duration,
    pub(crate) tasks: Tasks,
    pub(crate) workers_started: usize,
    pub(crate) locks_taken: usize,
    pub(crate) is_racing: bool,
    /// Whether `notify_one` wakes the newest sleeper, and not the oldest.
    pub(crate) wakes_newest: bool,
    pub(crate) had_choice_of_sleeper: bool,
    /// The check has passed, and the threads that are left are being unwound.
    pub(crate) is_over: bool,
}

static EXECUTION: LazyLock<Mutex<Execution>> = LazyLock::new(Mutex::default);

/// The current execution, unless somebody is using it.
pub(crate) fn try_execution() -> Option<MutexGuard<'static, Execution>> {
    EXECUTION.try_lock().ok()
}

/// The current execution. Let go of it before loom can switch threads.
pub(crate) fn execution() -> MutexGuard<'static, Execution> {
    EXECUTION.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Execution {
    pub(crate) fn log(&mut self, at: Option<Line>, object: Option<Object>, text: String) {
        if self.is_over {
            return;
        }
        let thread = self.current;
        self.threads[thread].at = at.or(self.threads[thread].at);
        self.steps.push(Step {
            thread,
            at,
            object,
            text,
        });
        if self.steps.len() > MAX_STEPS {
            let name = &self.threads[thread].name;
            let why = format!("{name} goes round a loop without end: it must sleep, or give up");
            report::fail(self, &why);
        }
    }

    pub(crate) fn add_thread(&mut self, name: String, handle: loom::thread::Thread) {
        self.threads.push(Thread {
            name,
            status: Status::Running,
            at: None,
            since: 0,
            handle,
        });
    }

    pub(crate) fn wake(&mut self, thread: usize) {
        self.threads[thread].status = Status::Running;
        self.threads[thread].handle.unpark();
    }

    /// Wakes the threads that `is_due` picks, and returns their names.
    pub(crate) fn wake_all(&mut self, is_due: impl Fn(Status) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        for thread in 0..self.threads.len() {
            if is_due(self.threads[thread].status) {
                self.wake(thread);
                names.push(self.threads[thread].name.clone());
            }
        }
        names
    }

    /// Records what the current thread is about to wait for. If then no thread can run, that is
    /// either the rest that the check waits for, or a deadlock.
    pub(crate) fn set_status(&mut self, status: Status) {
        let thread = &mut self.threads[self.current];
        (thread.status, thread.since) = (status, self.steps.len());
        let can_run = |thread: &Thread| match thread.status {
            Status::Running => true,
            Status::Locking(mutex) => self.holders[mutex.id].is_none(),
            _ => false,
        };
        if !self.threads.iter().any(can_run) {
            match self.threads[MAIN].status {
                Status::AwaitingRest => self.wake(MAIN),
                _ => report::fail(self, "deadlock: every thread waits, and none will be woken"),
            }
        }
    }
}

impl Object {
    #[track_caller]
    pub(crate) fn new(kind: &'static str) -> Self {
        let holders = &mut execution().holders;
        holders.push(None);
        Self {
            id: holders.len() - 1,
            kind,
            made_at: Location::caller(),
        }
    }

    #[track_caller]
    pub(crate) fn log(self, text: impl Into<String>) {
        execution().log(Some(Location::caller()), Some(self), text.into());
    }
}

/// A place where loom may switch threads. It tries the passes of one switch in every order.
#[derive(Default)]
pub(crate) struct Switch(loom::sync::Condvar);

impl Switch {
    pub(crate) fn pass(&self) {
        if !execution().is_over {
            // With nobody waiting, this is loom's cheapest operation.
            switching(|| self.0.notify_one());
        }
    }
}

/// Makes a call to loom during which other threads may run.
pub(crate) fn switching<R>(call: impl FnOnce() -> R) -> R {
    let me = execution().current;
    let result = call();
    execution().current = me;
    result
}

/// The payload that unwinds a thread which has outlived its check.
struct CheckIsOver;

/// The payload of a task that is meant to panic.
pub(crate) struct TaskPanic;

/// Only two things unwind without calling the panic hook: such a task, and a thread of loom's
/// whose stack has overflowed.
fn fail_by_unwinding(execution: &Execution, payload: &(dyn Any + Send)) -> ! {
    let name = &execution.threads[execution.current].name;
    let why = match payload.is::<TaskPanic>() {
        true => format!("{name} died of a task's panic"),
        false => format!("{name} overflowed its stack: look for a recursion without end"),
    };
    report::fail(execution, &why)
}

/// Sleeps until [`Execution::wake`].
pub(crate) fn sleep(status: Status) {
    let unwind_if_over = || {
        if execution().is_over {
            panic::resume_unwind(Box::new(CheckIsOver));
        }
    };
    unwind_if_over();
    park(status);
    unwind_if_over();
}

fn park(status: Status) {
    execution().set_status(status);
    switching(loom::thread::park);
}

/// Starts a thread, and returns its number.
pub(crate) fn spawn(name: String, at: Option<Line>, body: Box<dyn FnOnce() + Send>) -> usize {
    let mut now = execution();
    let id = now.threads.len();
    if id == loom::MAX_THREADS {
        let why = format!("too many threads: {name} is one more than this check can need");
        report::fail(&now, &why);
    }
    now.log(at, None, format!("starts {name}"));
    let run = move || {
        execution().current = id;
        let ending = panic::catch_unwind(AssertUnwindSafe(body));
        let mut now = execution();
        if let (Err(payload), false) = (ending, now.is_over) {
            fail_by_unwinding(&now, &*payload);
        }
        now.log(None, None, "ends".into());
        now.wake_all(|status| matches!(status, Status::Joining(it) if it == id));
        now.set_status(Status::Ended);
    };
    let builder = loom::thread::Builder::new().stack_size(STACK_WORDS);
    let thread = builder.spawn(run).expect("loom's threads always start");
    now.add_thread(name, thread.thread().clone());
    id
}

/// Runs `check` as the main thread, and then unwinds the threads that still sleep.
pub(crate) fn run(name: &'static str, check: fn(), wakes_newest: bool) {
    let mut now = execution();
    *now = Execution {
        check: name,
        number: now.number + 1,
        wakes_newest,
        ..Execution::default()
    };
    now.tasks.switch = Some(Arc::default());
    now.add_thread("main".into(), loom::thread::current());
    drop(now);

    if let Err(payload) = panic::catch_unwind(check) {
        fail_by_unwinding(&execution(), &*payload);
    }
    park(Status::AwaitingRest);
    let mut now = execution();
    if (now.threads.iter()).any(|it| matches!(it.status, Status::Locking(_))) {
        report::fail(&now, "deadlock: a thread waits for a lock for ever");
    }
    now.is_over = true;
    drop(now);

    loom::skip_branch();
    let has_not_ended = |it: &Thread| !matches!(it.status, Status::Ended);
    loop {
        let Some(last @ 1..) = execution().threads.iter().rposition(has_not_ended) else {
            return;
        };
        execution().wake(last);
        park(Status::AwaitingRest);
    }
}
