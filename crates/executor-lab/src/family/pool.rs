//! Scenarios for `ThreadPoolExecutor`.

use super::{Family, Kind, SHARED_STEPS};
use crate::observation::{join, list};
use crate::rig::{Fate, Future, Gate, Id, Rig, Workers, id_of};
use crate::snapshot::{PoolSnapshot, Snapshot};
use crate::words::{Word, Words};
use anyhow::{Result, bail};
use executor_pool::queue::{
    ArrayBlockingQueue, LinkedBlockingQueue, PriorityBlockingQueue, SynchronousQueue, by_priority,
};
use executor_pool::{
    Builder, ConfigError, FutureTask, RejectionPolicy, Task, ThreadPoolExecutor, prelude::*,
};
use std::time::Duration;

/// Any length would do, since only `expire` moves the clock.
const LONG: Duration = Duration::from_secs(60);

pub(super) const KIND: Kind = Kind {
    name: "pool",
    defaults: "core=1 max=2 queue=array:2 policy=abort keep-alive=long core-timeout=no",
    steps: &[STEPS, SHARED_STEPS],
    start: |settings| Ok(Box::new(Pool::start(settings)?)),
};

#[rustfmt::skip]
const STEPS: &[(&str, &str)] = &[
    ("execute ID [stubborn]", "Offer a task, which runs until a step ends it"),
    ("submit ID [stubborn]", "The same, with a future"),
    ("remove ID", "Take a task out of the queue"),
    ("purge", "Take the cancelled tasks out of the queue"),
    ("prestart", "Start a missing core worker"),
    ("prestart-all", "Start every missing core worker"),
    ("set-core N", "Change the core size"),
    ("set-max N", "Change the maximum size"),
    ("core-timeout yes|no", "Whether core workers expire too"),
    ("expire", "Let the idle workers' keep-alive run out"),
];

struct Pool {
    rig: Rig<ThreadPoolExecutor>,
    has_priorities: bool,
}

impl Pool {
    fn start(settings: &mut Words<'_>) -> Result<Self> {
        let workers = Workers::new();
        let queue = settings.setting("queue")?;
        let pool = builder_with(queue)?
            .core_threads(settings.setting("core")?.size()?)
            .max_threads(settings.setting("max")?.size()?)
            .rejection_policy(policy(settings.setting("policy")?)?)
            .keep_alive(keep_alive(settings.setting("keep-alive")?)?)
            .allow_core_timeout(settings.setting("core-timeout")?.yes_or_no()?)
            .clock(workers.clock().clone())
            .thread_factory(workers.factory())
            .build()?;
        Ok(Self {
            rig: Rig::new(pool, workers),
            has_priorities: queue.text == "priority",
        })
    }

    fn offer(&mut self, words: &mut Words<'_>, offer: Offer) -> Result<String> {
        let id = self.rig.tasks.add(words)?;
        let gate = match words.flag("stubborn") {
            true => Gate::Stubborn,
            false => Gate::Interruptible,
        };
        let workers = self.rig.workers.clone();
        let body = move || workers.hold(id, gate);
        let task = match offer {
            Offer::Execute => Task::new(body),
            Offer::Submit => {
                let (task, future) = FutureTask::new(body).split();
                self.rig.tasks.set_future(id, Future::Task(future));
                task
            }
        };
        let task = task.with_name(id.to_string());
        let task = task.with_priority(self.priority(words)?);

        let queued_before = self.queue()?;
        match self.rig.executor().execute_task(task) {
            Ok(()) => self.trace(id, queued_before),
            Err(rejected) => self.rig.tasks.reject(id, rejected),
        }
    }

    /// `execute_task` answers `Ok` under three of the policies too, so look where the tasks went.
    fn trace(&mut self, id: Id, queued_before: Vec<Id>) -> Result<String> {
        self.rig.workers.settle()?;
        let (queued, workers) = (self.queue()?, &self.rig.workers);
        if workers.ran_on_caller(id) {
            return Ok("caller-ran".into());
        }
        let busy = workers.busy();
        let is_missing = |id: &Id| !queued.contains(id) && !busy.contains(id);
        if is_missing(&id) {
            self.rig.tasks.set_gone(id, Fate::Lost);
            return Ok("discarded".into());
        }
        let evicted = Vec::from_iter(queued_before.into_iter().filter(is_missing));
        for &id in &evicted {
            self.rig.tasks.set_gone(id, Fate::Lost);
        }
        Ok(join(["accepted", &list("evicted", evicted)], " "))
    }

    /// The format takes the lowest number first, and the pool the highest.
    fn priority(&self, words: &mut Words<'_>) -> Result<i16> {
        if self.has_priorities {
            let number = words.setting("priority")?.number_up_to(i16::MAX as u32)?;
            return Ok(-i16::try_from(number)?);
        }
        match words.option("priority") {
            Some(_) => bail!("`priority=` needs a pool with `queue=priority`"),
            None => Ok(0),
        }
    }

    fn remove(&mut self, words: &mut Words<'_>) -> Result<bool> {
        let id = self.rig.tasks.named(words)?;
        let name = id.to_string();
        let removed = (self.rig.executor()).remove_if(|task| task.name() == Some(&name));
        if !removed.is_empty() {
            self.rig.tasks.set_gone(id, Fate::Removed);
        }
        Ok(!removed.is_empty())
    }

    fn queue(&self) -> Result<Vec<Id>> {
        let tasks = self.rig.executor().queued_tasks();
        tasks.iter().map(|task| id_of(task.name())).collect()
    }
}

impl Family for Pool {
    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Option<String>> {
        let pool = self.rig.executor();
        Ok(Some(match verb {
            "execute" => self.offer(words, Offer::Execute)?,
            "submit" => self.offer(words, Offer::Submit)?,
            "remove" => self.remove(words)?.to_string(),
            "purge" => {
                pool.purge();
                "ok".into()
            }
            "prestart" => format!("started={}", u8::from(pool.prestart_core_thread())),
            "prestart-all" => format!("started={}", pool.prestart_all_core_threads()),
            "set-core" => tuned(pool.set_core_threads(words.word("the size")?.size()?)),
            "set-max" => tuned(pool.set_max_threads(words.word("the size")?.size()?)),
            "core-timeout" => {
                tuned(pool.set_allow_core_timeout(words.word("the answer")?.yes_or_no()?))
            }
            "expire" => {
                self.rig.workers.clock().advance(LONG);
                "ok".into()
            }
            "shutdown-now" => join(["ok", &list("returned", self.rig.shutdown_now()?)], " "),
            _ => return self.rig.perform(verb, words),
        }))
    }

    fn snapshot(&self) -> Result<Snapshot> {
        let pool = self.rig.executor();
        Ok(Snapshot::Pool(PoolSnapshot {
            activity: self.rig.activity()?,
            queue: self.queue()?,
            capacity: Some(pool.queue_capacity()).filter(|&bound| bound != usize::MAX),
            has_priorities: self.has_priorities,
            core: pool.core_threads(),
            max: pool.max_threads(),
            core_timeout: pool.allows_core_timeout(),
        }))
    }
}

enum Offer {
    Execute,
    Submit,
}

fn tuned(result: Result<(), ConfigError>) -> String {
    if result.is_ok() { "ok" } else { "error" }.into()
}

pub(crate) fn builder_with(queue: Word<'_>) -> Result<Builder> {
    let builder = ThreadPoolExecutor::builder();
    if let Some(bound) = queue.after("array:", "the queue's bound") {
        return Ok(builder.queue(ArrayBlockingQueue::new(bound.size()?)));
    }
    if let Some(bound) = queue.after("linked:", "the queue's bound") {
        return Ok(builder.queue(LinkedBlockingQueue::bounded(bound.size()?)));
    }
    match queue.text {
        "linked" => Ok(builder.queue(LinkedBlockingQueue::unbounded())),
        "synchronous" => Ok(builder.queue(SynchronousQueue::new())),
        "priority" => Ok(builder.queue(PriorityBlockingQueue::unbounded(by_priority))),
        _ => Err(queue.is_not("array:N, linked:N, linked, synchronous or priority")),
    }
}

pub(crate) fn policy(word: Word<'_>) -> Result<RejectionPolicy> {
    match word.text {
        "abort" => Ok(RejectionPolicy::Abort),
        "caller-runs" => Ok(RejectionPolicy::CallerRuns),
        "discard" => Ok(RejectionPolicy::Discard),
        "discard-oldest" => Ok(RejectionPolicy::DiscardOldest),
        _ => Err(word.is_not("abort, caller-runs, discard or discard-oldest")),
    }
}

fn keep_alive(word: Word<'_>) -> Result<Duration> {
    match word.text {
        "0" => Ok(Duration::ZERO),
        "long" => Ok(LONG),
        _ => Err(word.is_not("0 or long")),
    }
}
