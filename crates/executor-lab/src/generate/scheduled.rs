//! Random scenarios for a scheduler: a few timers, time passing, and a shutdown.

use super::dice::{Dice, when};
use super::take;
use crate::rig::{Fate, Id};
use crate::session::Session;
use crate::snapshot::{Place, SchedulerSnapshot, Snapshot, Tick, Timer, Timing};
use anyhow::Result;
use executor_core::RunState;

/// On the JDK a tick is a real second.
const LAST_TICK: Tick = 16;

const TICK: &str = "advance 1";

struct Script<'a> {
    dice: &'a Dice,
    session: Session,
    /// The session's lines, but with the ticks of one `advance` together.
    lines: Vec<String>,
    /// The timers that a cancel left in the queue, as they were last seen.
    lingering: Vec<Timer>,
}

pub(super) fn write(dice: &Dice) -> Result<Vec<String>> {
    let session = Session::start(&format!(
        "scheduled core={} remove-on-cancel={} delayed-after-shutdown={} \
         periodic-after-shutdown={}",
        dice.weighted([(6.0, 1), (3.0, 2), (1.0, 3)]),
        dice.answer(0.5),
        dice.answer(0.6),
        dice.answer(0.45),
    ))?;
    let mut script = Script::new(dice, session);
    for _ in 0..dice.number(2..=3) {
        script.add(timer(dice, script.now()))?;
    }
    for _ in 0..dice.number(6..=12) {
        script.add(step(dice, script.now(), script.may_tick()))?;
    }
    if dice.chance(0.5) {
        let id = script.now().activity.next_id;
        script.add(format!("schedule {id} after={}", dice.number(1..=3)))?;
    }
    script.add(
        dice.weighted([(3.0, "shutdown"), (1.0, "shutdown-now")])
            .into(),
    )?;
    for _ in 0..dice.number(2..=5) {
        let is_last = script.now().activity.state == RunState::Terminated;
        script.add(step(dice, script.now(), script.may_tick()))?;
        if is_last {
            break;
        }
    }
    Ok(script.lines)
}

impl<'a> Script<'a> {
    fn new(dice: &'a Dice, session: Session) -> Self {
        let (lines, lingering) = (session.lines().to_vec(), Vec::new());
        Self {
            dice,
            session,
            lines,
            lingering,
        }
    }

    fn now(&self) -> &SchedulerSnapshot {
        match self.session.now() {
            Snapshot::Scheduler(scheduler) => scheduler,
            _ => unreachable!("it was configured as a scheduler"),
        }
    }

    /// A tick is followed by up to three more, each only if it is defined.
    fn add(&mut self, mut step: String) -> Result<()> {
        let before = self.now().clone();
        take(&mut self.session, &step)?;
        if step.starts_with("cancel") && !before.removes_on_cancel {
            let fates = self.now().activity.fates.clone();
            let has_changed = |timer: &&Timer| fates[&timer.id] != before.activity.fates[&timer.id];
            self.lingering
                .extend(before.timers.iter().filter(has_changed));
        }
        if step == TICK {
            let wanted = (self.dice).weighted([(4.0, 1), (3.0, 2), (2.0, 3), (1.0, 4)]);
            let mut ticks = 1;
            while ticks < wanted && self.may_tick() {
                take(&mut self.session, TICK)?;
                ticks += 1;
            }
            step = format!("advance {ticks}");
        }
        self.lines.push(step);
        Ok(())
    }

    /// Not if the next tick brings a tie with a drifting deadline, whose order could show.
    fn may_tick(&self) -> bool {
        let scheduler = self.now();
        let next = scheduler.now + 1;
        let is_live = |timer: &Timer| scheduler.activity.has(timer.id, Fate::Pending);
        // A fixed rate that is behind comes to its deadlines later.
        let will_be_due = |timer: &&Timer| match (timer.timing, next.checked_sub(timer.first_due)) {
            (Timing::FixedRate(every), Some(since)) if is_live(timer) => {
                since % Tick::from(every) == 0
            }
            _ => timer.place == Place::DueAt(next),
        };
        let tied = Vec::from_iter(
            scheduler
                .timers
                .iter()
                .chain(&self.lingering)
                .filter(will_be_due),
        );
        let live = Vec::from_iter(tied.iter().filter(|timer| is_live(timer)));
        let could_show =
            live.iter().any(|it| it.is_gated) || scheduler.threads == 1 && live.len() > 1;
        next <= LAST_TICK && !(tied.len() > 1 && tied.iter().any(|it| drifts(it)) && could_show)
    }
}

fn timer(dice: &Dice, scheduler: &SchedulerSnapshot) -> String {
    let would_tie = (scheduler.timers.iter()).any(|it| drifts(it) && it.place == Place::Overdue);
    let soonest = usize::from(would_tie);
    let verb = dice.weighted([(4.0, "schedule"), (4.0, "fixed-rate"), (3.0, "fixed-delay")]);
    let (timing, failing_run) = if verb == "schedule" {
        (format!("after={}", dice.number(soonest..=6)), 1)
    } else {
        let invalid = when(!scheduler.activity.is_closed(), 0.5);
        let every = dice.weighted([(invalid, 0), (9.0, 1), (14.0, 2), (9.0, 3)]);
        let after = dice.number(soonest..=3);
        (format!("after={after} every={every}"), dice.number(1..=4))
    };
    let failing = format!(" fail-on={failing_run}");
    let body = dice.weighted([(4.5, ""), (1.5, &failing), (4.0, " gated")]);
    format!("{verb} {} {timing}{body}", scheduler.activity.next_id)
}

fn step(dice: &Dice, scheduler: &SchedulerSnapshot, may_tick: bool) -> String {
    let activity = &scheduler.activity;
    let live = activity.ids_where(|fate| fate == Fate::Pending);
    let has_overrun = |timer: &&Timer| {
        let (Timing::FixedRate(every) | Timing::FixedDelay(every)) = timer.timing else {
            return scheduler.now > timer.first_due;
        };
        scheduler.now >= timer.first_due + Tick::from(timer.runs * every)
    };
    let running = activity.busy.iter().filter_map(|&id| scheduler.timer(id));
    let cancel = format!("cancel {{}}{}", dice.maybe(0.5, " interrupt"));
    let cancellable = |ids: Vec<Id>| ids.into_iter().filter(|&id| may_cancel(scheduler, id));
    let demand = match (activity.is_closed(), live.len()) {
        (true, _) => 0.7,
        (false, 0 | 1) => 9.0,
        (false, _) => 1.5,
    };
    dice.weighted([
        (demand, timer(dice, scheduler)),
        (when(may_tick, 7.0), TICK.into()),
        dice.about(2.5, "finish {}", &activity.busy),
        dice.about(
            14.0,
            "finish {}",
            running.filter(has_overrun).map(|it| it.id),
        ),
        dice.about(0.7, "fail {}", &activity.busy),
        dice.about(1.3, &cancel, cancellable(live)),
        dice.about(
            0.3,
            &cancel,
            cancellable(activity.ids_where(|fate| !fate.is_gone())),
        ),
        (when(activity.is_closed(), 0.8), "shutdown-now".into()),
    ])
}

/// On the JDK, a dead entry that is left in the queue after a shutdown holds up termination.
fn may_cancel(scheduler: &SchedulerSnapshot, id: Id) -> bool {
    let is_queued = (scheduler.timer(id)).is_some_and(|timer| timer.place != Place::Elsewhere);
    scheduler.removes_on_cancel || !scheduler.activity.is_closed() || !is_queued
}

/// In real time, such a deadline has no fixed place among the others of its tick.
fn drifts(timer: &Timer) -> bool {
    matches!(timer.timing, Timing::FixedDelay(_)) && timer.runs > 0
}

#[cfg(test)]
mod tests {
    use super::{Dice, Script, Session};

    #[test]
    fn a_cancelled_repeat_still_ties_while_it_is_queued() {
        for (removes, may_tick) in [("no", false), ("yes", true)] {
            let dice = Dice::new(fastrand::Rng::with_seed(0));
            let session = Session::start(&format!(
                "scheduled core=1 remove-on-cancel={removes} delayed-after-shutdown=no \
                 periodic-after-shutdown=no"
            ));
            let mut script = Script::new(&dice, session.unwrap());
            script.add("fixed-delay 1 after=0 every=1".into()).unwrap();
            assert!(script.may_tick());
            script.add("schedule 2 after=1 gated".into()).unwrap();
            assert!(!script.may_tick());
            script.add("cancel 1".into()).unwrap();
            assert_eq!(script.may_tick(), may_tick);
        }
    }
}
