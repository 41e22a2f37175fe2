//! Fitting a batch into any bound: when the executor is full, wait for a member and try again.

use super::{Batch, Caller};
use crate::future::{Event, Link};
use crate::runtime::{Wait, worker};
use crate::sync::{Arc, Backoff};
use crate::task::frame;
use crate::{Clock, Executor, RejectReason, Rejected, Task, TaskState, WaitError};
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

/// Whether a full executor may use its rejection policy.
#[derive(Clone, Copy)]
pub(super) enum Policy {
    Apply,
    Bypass,
}

/// The other members, as one that is submitting sees them.
enum Siblings {
    None,
    Queued,
    Running,
}

impl Batch {
    /// Offers a task once. `Ok(Some)` hands it back because the executor is full.
    pub(super) fn offer(
        &self,
        executor: &dyn Executor,
        task: Task,
        policy: Policy,
    ) -> Result<Option<(Rejected, Link)>, Rejected> {
        let link = task.link().expect("a member has a handle").clone();
        let answer = match policy {
            Policy::Apply if !self.is_timed => executor.execute_task(task),
            _ => executor.try_execute_task(task),
        };
        match answer {
            Ok(()) => {
                self.enrol(link);
                Ok(None)
            }
            Err(full) if full.reason() == RejectReason::Saturated => Ok(Some((full, link))),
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
        let policy = give_way.map_or(Policy::Apply, |_| Policy::Bypass);
        let (mut grace, mut next_look) = (Backoff::new(), FIRST_LOOK);
        while !task.is_cancelled() {
            let offered = self.offer(executor, task, policy);
            let Some((full, link)) = offered.map_err(Setback::Refused)? else {
                break;
            };
            let gives_way = || give_way.is_some_and(|is_ready| is_ready());
            if gives_way() {
                return Err(Setback::GaveWay(full.into_task()));
            }
            let siblings = self.siblings_of_caller(&link);
            let has_helped = match siblings {
                // Running a sibling, which submits in its turn, would nest without limit.
                Some(Siblings::Running) => Ok(false),
                Some(_) => self.help_from(&mut 0),
                None => self.help(),
            };
            task = match (has_helped, siblings) {
                (Err(_), _) => {
                    let refused = Rejected::new(full.into_task(), RejectReason::WouldDeadlock);
                    return Err(Setback::Refused(refused));
                }
                (Ok(true), _) => full.into_task(),
                (_, Some(Siblings::Queued | Siblings::Running)) => {
                    self.run_here(link, full.into_task());
                    break;
                }
                (_, None) if self.watch_members(wait) => {
                    let alarm = Clock::system().moment().after(next_look);
                    next_look = next_look.saturating_mul(2);
                    // We have signed on, so a cancel that this look misses will wake us.
                    match link.is_cancelled() || gives_way() {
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
    /// A worker is ready for more only a moment after its task is done. So a batch that has had a
    /// task accepted lingers before it takes the executor's word for it.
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
        match has_had_members && grace.linger() {
            true => Ok(full.into_task()),
            false => Err(Setback::Refused(full)),
        }
    }

    /// Has the caller woken at the next exit of a member. Returns `false` if none is left to exit.
    fn watch_members(&self, wait: &mut Wait<'_>) -> bool {
        let report = Waker::from(Arc::clone(&self.roll));
        let mut roll = self.lock();
        // A report takes this lock, so it cannot come before it has been counted.
        let listening = (roll.members_from(roll.watched))
            .filter(|member| member.link.listen(Event::Exited, report.clone()))
            .count();
        roll.watched = roll.enrolled;
        roll.reports_due += listening;
        roll.sleepers.add(wait);
        roll.reports_due > 0
    }

    /// `None` if the caller may wait for the members. It may not if it is one of them, or another
    /// task of the executor that refused `task`: they could all be waiting for it.
    fn siblings_of_caller(&self, task: &Link) -> Option<Siblings> {
        if Caller::current() == self.owner {
            return None;
        }
        let caller = frame::inspect(|link| link.cloned())?;
        let is_caller = |link: &Link| caller.as_ref().is_some_and(|caller| caller.is(link));
        let is_colleague = worker::works_for(task.home());
        let roll = self.lock();
        let links = || roll.members.iter().map(|member| &member.link);
        if !is_colleague && !links().any(is_caller) {
            return None;
        }
        let mut siblings = Siblings::None;
        for link in links().filter(|link| !is_caller(link)) {
            match link.state() {
                TaskState::Running => return Some(Siblings::Running),
                TaskState::Pending => siblings = Siblings::Queued,
                _ => {}
            }
        }
        Some(siblings)
    }

    fn run_here(&self, link: Link, task: Task) {
        let is_colleague = worker::works_for(link.home());
        self.enrol(link);
        if is_colleague {
            worker::with_host(|worker| worker.run_nested(task));
        } else {
            task.run();
        }
    }
}

fn retry_after(waited: Result<(), WaitError>, full: Rejected) -> Result<Task, Setback> {
    match waited {
        Ok(()) => Ok(full.into_task()),
        Err(error) => Err(Setback::Wait(error, full.into_task())),
    }
}
