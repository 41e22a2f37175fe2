//! The loop of one run: pick what is ready, or else move the clock, or else report a deadlock.

use crate::executor::DeterministicExecutor;
use crate::failure::{FailureKind, SimulationFailure};
use crate::queue::Queue;
use crate::random::Random;
use crate::world::World;
use executor_core::kit::{CommonSettings, Fiber, FiberHost, TaskId, Worker};
use executor_core::{ManualClock, Panic};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

/// How many waiters, and how many steps, a report lists.
const MAX_LISTED: usize = 16;

/// When a run is given up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) steps: u64,
    pub(crate) wait_for_threads: Duration,
}

/// Runs `test` to its end, and all that it starts, on a new thread.
///
/// So no thread-local carries anything from one seed to the next. And if the run is abandoned, its
/// thread can stay for good, as [`Fiber::new`] requires.
pub(crate) fn run<T: Send + 'static>(
    seed: u64,
    limits: Limits,
    test: impl FnOnce(DeterministicExecutor) -> T + Send + 'static,
) -> Result<T, SimulationFailure> {
    let (sender, receiver) = mpsc::channel();
    let body = move || {
        let is_needed = Cell::new(true);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            run_here(seed, limits, test, &is_needed)
        }));
        // The caller is waiting, so this succeeds.
        _ = sender.send(outcome);
        while is_needed.get() {
            thread::park();
        }
    };
    let name = thread::current().name().unwrap_or("simulation").to_owned();
    (thread::Builder::new().name(name).spawn(body))
        .unwrap_or_else(|cause| panic!("no thread for the run with seed {seed}: {cause}"));
    let outcome = receiver.recv().expect("the run's panics are caught");
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

/// Clears `is_needed` if it leaves no fiber that needs this thread.
fn run_here<T: 'static>(
    seed: u64,
    limits: Limits,
    test: impl FnOnce(DeterministicExecutor) -> T + 'static,
    is_needed: &Cell<bool>,
) -> Result<T, SimulationFailure> {
    let world = Arc::new(World::new(seed));
    let settings = CommonSettings::default().name("deterministic");
    let executor = DeterministicExecutor::new(Arc::clone(&world), settings);
    let executor = executor.expect("the default settings are valid");
    let output = Rc::new(Cell::new(None));
    let mut driver = Driver::new(world, limits);
    let (host, slot) = (Rc::clone(&driver.host), Rc::clone(&output));
    let body = move || {
        slot.set(Some(test(executor.clone())));
        host.has_test_returned.set(true);
        executor.finish_run();
    };
    let ending = (driver.spawn(Role::Test, body)).and_then(|()| driver.run());
    is_needed.set(driver.fibers.iter().any(|it| it.fiber.needs_its_thread()));
    match ending {
        Ok(()) => Ok(output.take().expect("the test has returned")),
        Err(cause) => {
            let failure = driver.report(cause);
            // An executor that has escaped must refuse the tasks that nobody would run.
            (driver.host.world.queues().iter()).for_each(|queue| queue.lifecycle.stop());
            // Dropping is user code, and nothing could end its waits any more.
            mem::forget((driver, output));
            Err(failure)
        }
    }
}

/// The kind of a failure, and the first line of its report.
type Cause = (FailureKind, String);

struct Driver {
    host: Rc<Host>,
    limits: Limits,
    /// The unfinished ones, oldest first.
    fibers: Vec<Running>,
    steps: u64,
    last_steps: VecDeque<Step>,
}

/// What the driver shares with the code on its fibers.
struct Host {
    world: Arc<World>,
    random: Random,
    new_helpers: RefCell<Vec<Box<dyn FnOnce()>>>,
    has_test_returned: Cell<bool>,
}

struct Running {
    fiber: Fiber,
    role: Role,
    name: Rc<str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Test,
    Task(Option<TaskId>),
    /// It stands in for one of the library's own threads.
    Helper,
}

struct Step {
    time: Duration,
    name: Rc<str>,
    has_ended: bool,
}

/// What the seed has picked.
enum Choice {
    /// The fiber with that index.
    Resume(usize),
    /// That one among the ready tasks of a queue.
    Start(Arc<Queue>, usize),
}

impl Driver {
    fn new(world: Arc<World>, limits: Limits) -> Self {
        let host = Host {
            random: Random::new(world.seed),
            world,
            new_helpers: RefCell::default(),
            has_test_returned: Cell::new(false),
        };
        Self {
            host: Rc::new(host),
            limits,
            fibers: Vec::new(),
            steps: 0,
            last_steps: VecDeque::new(),
        }
    }

    fn run(&mut self) -> Result<(), Cause> {
        while self.fibers.first().is_some_and(|it| it.role == Role::Test) {
            let choice = self.next_choice()?;
            if self.steps == self.limits.steps {
                let text = format!(
                    "the test has not ended after {} steps. Something keeps running, such as a \
                     periodic task, which may hide a deadlock. If the test needs more steps, \
                     raise `Simulation::step_limit`",
                    self.steps
                );
                return Err((FailureKind::StepLimit, text));
            }
            self.take_step(choice)?;
            for helper in self.host.new_helpers.take() {
                self.spawn(Role::Helper, helper)?;
            }
        }
        let panics = self.host.world.panics.take();
        if panics.is_empty() {
            return Ok(());
        }
        let text = format!("a panic was not joined: {}", panics.join("; "));
        Err((FailureKind::UnjoinedPanic, text))
    }

    fn next_choice(&self) -> Result<Choice, Cause> {
        let (world, mut stuck_since) = (&self.host.world, None);
        loop {
            if let Some(choice) = self.pick() {
                return Ok(choice);
            }
            if world.announce_idle() {
                continue;
            }
            if let Some(time) = self.time_to_next_deadline() {
                world.clock.advance(time);
                continue;
            }
            let waited = stuck_since.get_or_insert_with(Instant::now).elapsed();
            match self.limits.wait_for_threads.saturating_sub(waited) {
                Duration::ZERO => {
                    let text = "deadlock: nothing can run, and no deadline lies ahead";
                    return Err((FailureKind::Deadlock, text.to_owned()));
                }
                left => thread::park_timeout(left),
            }
        }
    }

    /// Picks evenly among all that is ready.
    fn pick(&self) -> Option<Choice> {
        let is_ready = |&index: &usize| self.fibers[index].fiber.is_ready();
        let fibers = Vec::from_iter((0..self.fibers.len()).filter(is_ready));
        let queues = self.host.world.queues().into_iter();
        let queues = Vec::from_iter(queues.map(|queue| (queue.ready(), queue)));
        let count = fibers.len() + queues.iter().map(|(ready, _)| ready).sum::<usize>();
        let mut index = (count > 0).then(|| self.host.random.below(count))?;
        for (ready, queue) in queues {
            if index < ready {
                return Some(Choice::Start(queue, index));
            }
            index -= ready;
        }
        Some(Choice::Resume(fibers[index]))
    }

    fn time_to_next_deadline(&self) -> Option<Duration> {
        let queues = self.host.world.queues();
        let timers = queues.iter().filter_map(|queue| queue.timers.time_left());
        let waits = self.fibers.iter().filter_map(|it| it.fiber.time_left());
        timers.chain(waits).min()
    }

    fn take_step(&mut self, choice: Choice) -> Result<(), Cause> {
        let time = self.host.world.elapsed();
        let (index, queue) = match choice {
            Choice::Resume(index) => (index, None),
            Choice::Start(queue, index) => {
                queue.choose(index);
                let source = Arc::clone(&queue);
                self.spawn(Role::Task(None), move || _ = Worker::run_next(&source))?;
                (self.fibers.len() - 1, Some(queue))
            }
        };
        let running = &mut self.fibers[index];
        // A task never unwinds, so a panic here is the test's.
        let resumed = catch_unwind(AssertUnwindSafe(|| running.fiber.resume()));
        if let Some((task, queue)) = queue.and_then(|it| Some((it.take_started()?, it))) {
            running.role = Role::Task(task.id);
            running.name = match Arc::ptr_eq(&queue, &self.host.world.queues()[0]) {
                true => task.name.into(),
                false => format!("{} of {}", task.name, queue.lifecycle.name()).into(),
            };
        }
        let (name, has_ended) = (Rc::clone(&running.name), running.fiber.is_finished());
        if has_ended {
            self.fibers.remove(index);
        }
        self.steps += 1;
        self.last_steps.push_front(Step {
            time,
            name,
            has_ended,
        });
        self.last_steps.truncate(MAX_LISTED);
        resumed.map_err(|payload| {
            let text = format!("the test {}", Panic::from_payload(payload));
            (FailureKind::TestPanicked, text)
        })
    }

    fn spawn(&mut self, role: Role, body: impl FnOnce() + 'static) -> Result<(), Cause> {
        // SAFETY: the fiber stays in `fibers` until it ends, and `run` keeps the thread for those.
        #[expect(unsafe_code)]
        let fiber = unsafe { Fiber::new(Rc::<Host>::clone(&self.host), body) };
        let fiber = fiber.map_err(|cause| {
            let waiting = self.fibers.len();
            let text = format!("no stack for another task while {waiting} are waiting: {cause}");
            (FailureKind::OutOfStacks, text)
        })?;
        let name = Rc::from(match role {
            Role::Test => "the test",
            Role::Task(_) => "a task",
            Role::Helper => "the watch on deadlines",
        });
        self.fibers.push(Running { fiber, role, name });
        Ok(())
    }
}

/// Describing a failure.
impl Driver {
    fn report(&self, (kind, text): Cause) -> SimulationFailure {
        let (world, mut report) = (&self.host.world, text + "\n");
        if matches!(kind, FailureKind::Deadlock | FailureKind::StepLimit) {
            let waiters = self.fibers.iter().filter(|it| it.role != Role::Helper);
            let waiters = waiters.map(|it| self.describe_wait(it)).collect();
            add_list(&mut report, "Waiting", waiters);
        }
        if thread::panicking() {
            report +=
                "One of the waits is in a destructor, during the panic that is printed above.\n";
        }
        add_list(
            &mut report,
            "Panics that were not joined",
            world.panics.take(),
        );
        let title = format!("The last of {} steps, at simulated times", self.steps);
        let steps = self.last_steps.iter().rev();
        add_list(&mut report, &title, steps.map(Step::to_string).collect());
        SimulationFailure {
            seed: world.seed,
            kind,
            report,
        }
    }

    fn describe_wait(&self, Running { fiber, role, name }: &Running) -> String {
        let awaited = fiber.awaited_task();
        let is_awaited = |it: &&Running| awaited.is_some() && it.role == Role::Task(awaited);
        match (self.fibers.iter().find(is_awaited), fiber.awaited()) {
            _ if *role == Role::Test && self.host.has_test_returned.get() => {
                "the test has returned, and waits for its tasks and timers to end".to_owned()
            }
            _ if fiber.is_ready() => format!("{name} is ready to go on"),
            (Some(task), _) => format!("{name} waits for {}", task.name),
            (None, Some(description)) => format!("{name} waits for {description}"),
            (None, None) if awaited.is_some() => {
                format!("{name} waits for a task that is not running on these executors")
            }
            (None, None) => format!("{name} waits"),
        }
    }
}

fn add_list(report: &mut String, title: &str, mut lines: Vec<String>) {
    if lines.len() > MAX_LISTED {
        let left_out = lines.drain(MAX_LISTED..).count();
        lines.push(format!("and {left_out} more"));
    }
    if !lines.is_empty() {
        *report += &format!("{title}:\n  {}\n", lines.join("\n  "));
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let until = if self.has_ended { "its end" } else { "a wait" };
        write!(f, "{:?}: {} ran until {until}", self.time, self.name)
    }
}

impl FiberHost for Host {
    fn clock(&self) -> &ManualClock {
        &self.world.clock
    }

    fn spawn_helper(&self, body: Box<dyn FnOnce()>) {
        self.new_helpers.borrow_mut().push(body);
    }

    fn random(&self) -> u64 {
        self.random.next()
    }

    fn on_panic(&self, panic: &dyn fmt::Display) {
        self.world.panics.add(panic);
    }
}
