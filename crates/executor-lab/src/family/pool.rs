//! Scenarios for `ThreadPoolExecutor`.

use super::Family;
use crate::observation::{Observation, join, list};
use crate::rig::{Fate, Gate, Id, Rig, Workers, id_of};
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

const STEPS: &str = "execute, submit, remove, purge, prestart, prestart-all, set-core, set-max, \
                     core-timeout, expire";

pub(super) struct Pool {
    rig: Rig<ThreadPoolExecutor>,
    has_priorities: bool,
}

impl Pool {
    pub(super) fn start(settings: &mut Words<'_>) -> Result<Self> {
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

    fn perform(&mut self, verb: &str, words: &mut Words<'_>) -> Result<String> {
        let pool = self.rig.executor();
        Ok(match verb {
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
            _ => self.rig.perform(verb, words, STEPS)?,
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
                self.rig.tasks.set_future(id, future);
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
    fn step(&mut self, verb: &str, words: &mut Words<'_>) -> Result<Observation> {
        let outcome = self.perform(verb, words)?;
        let Rig { workers, tasks, .. } = &self.rig;
        workers.settle()?;
        let stats = self.rig.executor().stats();
        Ok(Observation::new(outcome)
            .section([
                self.rig.state().into(),
                format!("size={}", stats.pool_size),
                format!("active={}", stats.active),
                format!("largest={}", stats.largest_pool_size),
                format!("completed={}", stats.completed),
            ])
            .section([
                list("busy", workers.busy()),
                list("queue", self.queue()?),
                list("interrupted", workers.interrupted()),
            ])
            .section(tasks.fates()))
    }
}

enum Offer {
    Execute,
    Submit,
}

fn tuned(result: Result<(), ConfigError>) -> String {
    if result.is_ok() { "ok" } else { "error" }.into()
}

fn builder_with(queue: Word<'_>) -> Result<Builder> {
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

fn policy(word: Word<'_>) -> Result<RejectionPolicy> {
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
