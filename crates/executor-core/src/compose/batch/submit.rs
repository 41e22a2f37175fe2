//! Fitting a batch into any bound: when the executor is full, wait for a member and try again.

use super::{Batch, Caller};
use crate::future::{Event, RawTask};
use crate::runtime::{Wait, worker};
use crate::sync::{Arc, Backoff};
use crate::task::frame;
use crate::{Clock, Executor, RejectReason, Rejected, Task, TaskState, WaitError};
use std::cell::Cell;
use std::mem;
use std::task::Waker;
use std::time::Duration;

/// How often a timed batch tries an executor that is full of other people's tasks.
const RETRY_PAUSE: Duration = Duration::from_micros(500);

/// Room can also appear with no member ending: a worker takes its next task a moment after its
/// last is done, and other people's tasks end too. So a sleeper looks again after this long, and
/// then after twice as long each time.
const FIRST_LOOK: Duration = Duration::from_millis(1);

/// Says when a submitter has something better to do than to wait for room. One that has this is
/// never subjected to the executor's policy, which might block it.
pub(crate) type GiveWay<'a> = Option<&'a dyn Fn() -> bool>;

/// Why a task was not submitted.
pub(crate) enum Setback {
    Refused(Rejected),
    Wait(WaitError, Task),
    GaveWay(Task),
}

/// Whether a full executor may use its rejection policy. It may do so once for each task: a policy
/// can wait, or call the user's handler.
#[derive(Clone, Copy)]
pub(super) enum Policy {
    Apply,
    Bypass,
}

crate::per_thread! {
    /// Whether an executor has accepted a member from this thread since it last gave up on one.
    static WAS_ACCEPTED: Cell<bool> = Cell::new(false);
}

impl Batch {
    /// Offers a task once. `Ok(Some)` hands it back because the executor is full.
    pub(super) fn offer(
        &self,
        executor: &dyn Executor,
        task: Task,
        policy: Policy,
    ) -> Result<Option<(Rejected, RawTask)>, Rejected> {
        let raw = task.raw().expect("a member has a handle").clone();
        let answer = match policy {
            Policy::Apply if !self.is_timed => executor.execute_task(task),
            _ => executor.try_execute_task(task),
        };
        match answer {
            Ok(()) => {
                _ = WAS_ACCEPTED.try_with(|was| was.set(true));
                self.enrol(raw);
                Ok(None)
            }
            Err(full) if full.reason() == RejectReason::Saturated => Ok(Some((full, raw))),
            Err(refused) => Err(refused),
        }
    }

    /// Offers a task until it is accepted, or is cancelled.
    pub(crate) fn submit(
        &self,
        executor: &dyn Executor,
        mut task: Task,
        wait: &mut Wait<'_>,
        give_way: GiveWay<'_>,
    ) -> Result<(), Setback> {
        let mut policy = match give_way.is_some() || self.is_on_foreign_worker() {
            true => Policy::Bypass,
            false => Policy::Apply,
        };
        let (mut grace, mut next_look) = (Backoff::new(), FIRST_LOOK);
        while !task.is_cancelled() {
            let offered = self.offer(executor, task, mem::replace(&mut policy, Policy::Bypass));
            let Some((full, raw)) = offered.map_err(Setback::Refused)? else {
                break;
            };
            let gives_way = || give_way.is_some_and(|is_ready| is_ready());
            if gives_way() {
                return Err(Setback::GaveWay(full.into_task()));
            }
            let may_wait = self.may_wait_for_members(&raw);
            let has_helped = match may_wait {
                true => self.help().ok(),
                false if full.is_order_strict() => None,
                // Running a sibling, which submits in its turn, would nest without limit.
                false if self.has_running_sibling() => Some(false),
                false => self.help_from(&mut 0).ok(),
            };
            task = match has_helped {
                None => {
                    let refused = Rejected::new(full.into_task(), RejectReason::WouldDeadlock);
                    return Err(Setback::Refused(refused));
                }
                Some(true) => full.into_task(),
                _ if !may_wait => {
                    self.run_here(raw, full.into_task());
                    break;
                }
                _ if self.watch_members(wait) => {
                    let alarm = Clock::system().moment().after(next_look);
                    next_look = next_look.saturating_mul(2);
                    // We have signed on, so a cancel that this look misses will wake us.
                    match raw.is_cancelled() || gives_way() {
                        true => full.into_task(),
                        false => retry_after(wait.park_until(alarm), full)?,
                    }
                }
                _ if give_way.is_some() => return Err(Setback::GaveWay(full.into_task())),
                _ => self.pause(full, wait, &mut grace)?,
            };
        }
        Ok(())
    }

    /// What to do about a full executor when no member is left to wait for.
    ///
    /// A worker is ready for more only a moment after its task is done, and that may have been a
    /// task of this thread's previous batch. So a thread that has had a member accepted lingers
    /// before it takes the executor's word for it. After that it is refused at once.
    pub(super) fn pause(
        &self,
        full: Rejected,
        wait: &mut Wait<'_>,
        grace: &mut Backoff,
    ) -> Result<Task, Setback> {
        if self.is_timed {
            return retry_after(wait.nap(RETRY_PAUSE), full);
        }
        let has_had_members = self.lock().enrolled > 0;
        if (has_had_members || WAS_ACCEPTED.try_with(Cell::get).unwrap_or(false)) && grace.linger()
        {
            return Ok(full.into_task());
        }
        _ = WAS_ACCEPTED.try_with(Cell::take);
        Err(Setback::Refused(full))
    }

    /// Has the caller woken at the next exit of a member. Returns `false` if none is left to exit.
    fn watch_members(&self, wait: &mut Wait<'_>) -> bool {
        let report = Waker::from(Arc::clone(&self.roll));
        let mut roll = self.lock();
        // A report takes this lock, so it cannot come before it has been counted.
        let listening = (roll.members_from(roll.watched))
            .filter(|member| member.raw.listen(Event::Exited, report.clone()))
            .count();
        roll.watched = roll.enrolled;
        roll.reports_due += listening;
        roll.sleepers.add(wait);
        roll.reports_due > 0
    }

    /// Whether the caller is a scoped task, not the owner, on an executor that is none of ours. A
    /// policy there could make a worker wait for room in its own executor.
    fn is_on_foreign_worker(&self) -> bool {
        Caller::current() != self.owner && is_scoped_task_of(0)
    }

    /// The members could all be waiting for a caller that is one of them, or is another task of the
    /// executor that refused `task`.
    fn may_wait_for_members(&self, task: &RawTask) -> bool {
        if Caller::current() == self.owner {
            return true;
        }
        let Some(caller) = frame::inspect(|raw| raw.cloned()) else {
            return true;
        };
        // The roll alone would not do: a member can start before it has been enrolled.
        let is_colleague = worker::works_for(task.home()) || is_scoped_task_of(task.home());
        let is_member = |caller: RawTask| (self.lock().members.iter()).any(|it| it.raw.is(&caller));
        !is_colleague && !caller.is_some_and(is_member)
    }

    fn has_running_sibling(&self) -> bool {
        let caller = frame::inspect(|raw| raw.cloned()).flatten();
        let is_caller = |raw: &RawTask| caller.as_ref().is_some_and(|caller| caller.is(raw));
        (self.lock().members.iter())
            .any(|member| member.raw.state() == TaskState::Running && !is_caller(&member.raw))
    }

    fn run_here(&self, raw: RawTask, task: Task) {
        let is_colleague = worker::works_for(raw.home());
        self.enrol(raw);
        if is_colleague {
            worker::with_host(|worker| worker.run_nested(task));
        } else {
            task.run();
        }
    }
}

/// Whether the running task is scoped and was given to that executor. Other people's have the id 0.
fn is_scoped_task_of(executor: u32) -> bool {
    let is_so = |raw: &RawTask| raw.is_scoped() && raw.home() == executor;
    frame::inspect(|raw| raw.is_some_and(is_so)) == Some(true)
}

fn retry_after(waited: Result<(), WaitError>, full: Rejected) -> Result<Task, Setback> {
    match waited {
        Ok(()) => Ok(full.into_task()),
        Err(error) => Err(Setback::Wait(error, full.into_task())),
    }
}
