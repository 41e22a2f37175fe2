//! What the checks are written with: numbered tasks, named threads, the clock, and `race`.

use std::fmt::Debug;
use std::panic;
use std::time::Duration;

use crate::execution::{self, MAIN, Status, execution};
use crate::report;
use crate::sync::thread::JoinHandle;

/// A test, which loom runs in many interleavings once it has called [`race`].
pub struct Check {
    /// The function's name, which is shown as a sentence.
    pub name: &'static str,
    /// The function.
    pub body: fn(),
}

/// Defines `CHECKS` as these functions, which run in this order.
#[macro_export]
macro_rules! checks {
    ($($check:ident),+ $(,)?) => {
        pub const CHECKS: &[$crate::check::Check] =
            &[$($crate::check::Check { name: stringify!($check), body: $check }),+];
    };
}

/// Has loom try the interleavings of all that follows. What came before is run in one order.
pub fn race() {
    execution().is_racing = true;
    loom::explore();
}

/// Adds a step of the current thread to the story of a failure.
pub fn say(what: impl Into<String>) {
    execution().log(None, None, what.into());
}

/// Makes a call of the answer's, and adds it and its result to the story.
pub fn call<R: Debug>(name: &str, call: impl FnOnce() -> R) -> R {
    say(format!("calls {name}"));
    let result = call();
    match format!("{result:?}").as_str() {
        "()" => {}
        shown => say(format!("gets {shown} from {name}")),
    }
    result
}

/// Fails the check, for this reason, unless `holds`.
pub fn ensure(holds: bool, why: &str) {
    if !holds {
        report::fail(&execution(), why);
    }
}

/// Fails the check unless `what` is as expected.
pub fn expect<A: PartialEq<E> + Debug, E: Debug>(what: &str, actual: A, expected: E) {
    if actual != expected {
        let why = format!("{what} should be {expected:?}, and not {actual:?}");
        report::fail(&execution(), &why);
    }
}

/// Starts a thread of the check's own.
pub fn spawn<T: Send + 'static>(
    name: &str,
    body: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    JoinHandle::spawn(name.into(), None, body)
}

/// Lets the other threads run until each has ended or is waiting.
pub fn rest() {
    execution::sleep(Status::AwaitingRest);
}

/// Waits for rest, moves the clock and ends the waits that are due. Their threads have yet to run.
pub fn advance(seconds: u64) {
    rest();
    let mut now = execution();
    now.now += Duration::from_secs(seconds);
    let time = now.now;
    let woken = now.wake_all(|status| match status {
        Status::Sleeping { until, .. } => until.is_some_and(|it| it <= time),
        _ => false,
    });
    let text = match woken.join(" and ").as_str() {
        "" => format!("moves the clock to {time:?}"),
        names => format!("moves the clock to {time:?}, which ends the wait of {names}"),
    };
    now.log(None, None, text);
}

/// Wakes every thread that sleeps on a condition variable, as the system may, and waits for rest.
pub fn wake_spuriously() {
    rest();
    let woken = execution().wake_all(|status| matches!(status, Status::Sleeping { .. }));
    if !woken.is_empty() {
        let names = woken.join(" and ");
        say(format!("wakes {names} spuriously, as the system may"));
    }
    rest();
}

/// How many threads sleep with a timeout.
pub fn alarms() -> usize {
    let now = execution();
    let statuses = now.threads.iter().map(|it| it.status);
    let timed = statuses.filter(|it| matches!(it, Status::Sleeping { until: Some(_), .. }));
    timed.count()
}

/// How many of the threads that the answer started have not ended.
pub fn live_workers() -> usize {
    let now = execution();
    let workers = (now.threads.iter()).filter(|it| it.name.starts_with("worker"));
    let live = workers.filter(|it| !matches!(it.status, Status::Ended));
    live.count()
}

/// How often a mutex has been locked.
pub fn locks_taken() -> usize {
    execution().locks_taken
}

/// What a pool runs.
pub type Task = Box<dyn FnOnce() + Send>;

/// Records that a task was dropped without being run.
struct Unrun(u32);

impl Drop for Unrun {
    fn drop(&mut self) {
        let mut now = execution();
        if !now.tasks.started.iter().any(|&(task, _)| task == self.0) {
            now.tasks.dropped.push(self.0);
            now.log(None, None, format!("drops task {} unrun", self.0));
        }
    }
}

/// A task that ends at once.
pub fn task(number: u32) -> Task {
    execution().tasks.released.push(number);
    slow_task(number)
}

/// A task that ends only after [`release`].
pub fn slow_task(number: u32) -> Task {
    let unrun = Unrun(number);
    Box::new(move || {
        let _unrun = unrun;
        let mut now = execution();
        let thread = now.current;
        now.tasks.started.push((number, thread));
        now.log(None, None, format!("begins task {number}"));
        let is_released = now.tasks.released.contains(&number);
        drop(now);
        if !is_released {
            execution::sleep(Status::InTask(number));
        }
        pass_tasks_switch();
        execution().tasks.finished.push(number);
        say(format!("finishes task {number}"));
    })
}

/// Lets a slow task end.
pub fn release(number: u32) {
    say(format!("lets task {number} end"));
    let mut now = execution();
    now.tasks.released.push(number);
    now.wake_all(|status| matches!(status, Status::InTask(it) if it == number));
}

/// Panics as a user's task might. The answer is meant to contain it.
pub fn panic_in_task<T>() -> T {
    say("runs a task that panics");
    panic::resume_unwind(Box::new(execution::TaskPanic))
}

/// The tasks that have begun, in that order.
pub fn started() -> Vec<u32> {
    execution().tasks.started.iter().map(|it| it.0).collect()
}

/// The tasks that have ended, by number.
pub fn finished() -> Vec<u32> {
    pass_tasks_switch();
    sorted(execution().tasks.finished.clone())
}

/// The tasks that were dropped unrun, by number.
pub fn dropped() -> Vec<u32> {
    sorted(execution().tasks.dropped.clone())
}

/// Whether the check's main thread ran this task.
pub fn ran_on_main(number: u32) -> bool {
    execution().tasks.started.contains(&(number, MAIN))
}

/// The items in ascending order.
pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Lets loom put a look at the tasks before or after the end of each.
fn pass_tasks_switch() {
    let switch = execution().tasks.switch.clone();
    switch.expect("a check is running").pass();
}
