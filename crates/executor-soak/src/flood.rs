//! A round of empty tasks, as many as an executor can take, each of which must run once.
//!
//! Nothing is cancelled or sabotaged. It is for the races on the hot paths that take many millions
//! of tasks to meet.

use std::ops::Range;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use executor_core::{ExecutorExt, ExecutorService, TaskHandle};
use executor_forkjoin::{ForkJoinPool, WhenFull, fork};
use executor_pool::queue::{ArrayBlockingQueue, LinkedBlockingQueue};
use executor_pool::{RejectionPolicy, ThreadPoolExecutor};

use crate::conditions::Condition;
use crate::dice::Dice;
use crate::ledger::Marks;
use crate::subject::Kind;
use crate::watchdog::Leash;

const LENGTH: Duration = Duration::from_millis(150);
/// How many tasks a driver submits before it joins them, or looks at the time.
const BATCH: u32 = 1024;

static MARKS: Marks<{ 8 << 20 }> = Marks::new();

#[derive(Clone, Copy, Debug)]
enum Call {
    Execute,
    Submit,
    Fork,
}

#[derive(Debug)]
struct Plan {
    kind: Kind,
    call: Call,
    drivers: usize,
    threads: usize,
    capacity: usize,
}

impl Plan {
    fn new(dice: &mut Dice) -> Self {
        let kind = dice.pick(&[Kind::ArrayPool, Kind::LinkedPool, Kind::ForkJoin]);
        Self {
            kind,
            call: match kind {
                Kind::ForkJoin => dice.pick(&[Call::Execute, Call::Submit, Call::Fork]),
                _ => dice.pick(&[Call::Execute, Call::Submit]),
            },
            drivers: dice.size(4),
            threads: dice.size(8),
            capacity: dice.pick(&[256, 1024, 10_000]),
        }
    }

    fn build(&self) -> Arc<dyn ExecutorService> {
        if self.kind == Kind::ForkJoin {
            let builder = ForkJoinPool::builder().parallelism(self.threads);
            let builder = builder.queue_capacity(self.capacity);
            return Arc::new((builder.when_full(WhenFull::Block).build()).expect("it is valid"));
        }
        let builder = ThreadPoolExecutor::builder().threads(self.threads);
        let builder = match self.kind {
            Kind::ArrayPool => builder.queue(ArrayBlockingQueue::new(self.capacity)),
            _ => builder.queue(LinkedBlockingQueue::bounded(self.capacity)),
        };
        Arc::new((builder.rejection_policy(RejectionPolicy::Block).build()).expect("it is valid"))
    }
}

/// Returns what the summary calls this kind of flood, and how many tasks it had.
pub(crate) fn play(number: u64, mut dice: Dice, leash: &Leash) -> (String, u64) {
    let plan = Plan::new(&mut dice);
    let executor = plan.build();
    Condition::lift_all();
    let probed = Arc::clone(&executor);
    let probe = Box::new(move || format!("{:?}", probed.stats()));
    leash.announce_round(number, format!("a flood, {plan:?}"), probe);

    let start = Instant::now();
    let next_batch = || (start.elapsed() < LENGTH).then(|| MARKS.issue(BATCH))?;
    thread::scope(|scope| {
        for _ in 0..plan.drivers {
            scope.spawn(|| {
                while let Some(tasks) = next_batch() {
                    submit(&executor, plan.call, tasks);
                }
            });
        }
    });
    executor.close();
    let tasks = MARKS.audit().unwrap_or_else(|broken| panic!("{broken}"));
    let name = format!("{}, {:?}", plan.kind.name(), plan.call);
    (name.to_lowercase(), tasks)
}

fn submit(executor: &Arc<dyn ExecutorService>, call: Call, mut tasks: Range<u32>) {
    const ACCEPTED: &str = "an executor that blocks refuses nothing";
    match call {
        Call::Execute => tasks.for_each(|task| {
            let mark = MARKS.mark(task);
            executor.execute(|| mark.run()).expect(ACCEPTED);
        }),
        Call::Submit => join_all(tasks, |task| executor.submit(body(task)).expect(ACCEPTED)),
        Call::Fork => {
            let first = tasks.next().expect("a batch is not empty");
            let own = body(first);
            let parent = move || {
                join_all(tasks, |task| fork(body(task)));
                own()
            };
            let answer = executor.submit(parent).expect(ACCEPTED).join();
            assert_eq!(answer.ok(), Some(first), "a task's result");
        }
    }
}

/// A task that returns its number.
fn body(task: u32) -> impl FnOnce() -> u32 {
    let mark = MARKS.mark(task);
    move || (mark.run(), task).1
}

fn join_all(tasks: Range<u32>, start: impl Fn(u32) -> TaskHandle<u32>) {
    let handles: Vec<_> = tasks.clone().map(start).collect();
    for (task, handle) in tasks.zip(handles) {
        assert_eq!(handle.join().ok(), Some(task), "a task's result");
    }
}
