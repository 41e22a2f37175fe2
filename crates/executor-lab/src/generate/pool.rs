//! Random scenarios for a pool: fill it, churn, perhaps drain it, and mostly shut it down.

use super::dice::{Dice, when};
use super::take;
use crate::rig::{Fate, Id};
use crate::session::Session;
use crate::snapshot::{PoolSnapshot, Snapshot};
use anyhow::Result;

/// How strongly a part of a scenario favours offering tasks, and ending them.
#[derive(Clone, Copy)]
struct Phase {
    offer: f64,
    end: f64,
}

#[rustfmt::skip]
impl Phase {
    const FILL: Self = Self { offer: 70.0, end: 1.0 };
    const CHURN: Self = Self { offer: 8.0, end: 4.0 };
    const DRAIN: Self = Self { offer: 1.0, end: 16.0 };
    const CLOSED: Self = Self { offer: 2.0, end: 9.0 };
}

pub(super) fn write(dice: &Dice) -> Result<Vec<String>> {
    let mut session = Session::start(&configuration(dice))?;
    let room = pool(&session).max + pool(&session).capacity.unwrap_or(3);
    let mut plan = vec![
        (Phase::CHURN, 0..=1),
        (Phase::FILL, room + 1..=room + 3),
        (Phase::CHURN, 3..=6),
    ];
    if dice.chance(0.5) {
        plan.extend([(Phase::DRAIN, 3..=6), (Phase::CHURN, 1..=3)]);
    }
    for (phase, length) in plan {
        for _ in 0..dice.number(length) {
            let step = step(dice, pool(&session), phase);
            take(&mut session, &step)?;
        }
    }
    if dice.chance(0.8) {
        take(
            &mut session,
            dice.weighted([(3.0, "shutdown"), (2.0, "shutdown-now")]),
        )?;
        for _ in 0..dice.number(2..=7) {
            let is_last = pool(&session).activity.workers() == 0;
            let step = step(dice, pool(&session), Phase::CLOSED);
            take(&mut session, &step)?;
            if is_last {
                break;
            }
        }
    }
    Ok(session.lines().to_vec())
}

fn pool(session: &Session) -> &PoolSnapshot {
    match session.now() {
        Snapshot::Pool(pool) => pool,
        _ => unreachable!("it was configured as a pool"),
    }
}

fn configuration(dice: &Dice) -> String {
    let core = dice.weighted([(2.0, 0), (5.0, 1), (4.0, 2), (1.0, 3)]);
    let max = 1.max(core + dice.weighted([(3.0, 0), (4.0, 1), (2.0, 2)]));
    let bound = dice.weighted([(3.0, 1), (4.0, 2), (2.0, 3)]);
    let queue = dice.weighted([
        (4.0, format!("array:{bound}")),
        (3.0, format!("linked:{bound}")),
        (1.0, "linked".into()),
        (2.0, "synchronous".into()),
        (1.3, "priority".into()),
    ]);
    let policy = dice.weighted([
        (3.0, "abort"),
        (3.0, "caller-runs"),
        (2.0, "discard"),
        (when(queue != "synchronous", 4.0), "discard-oldest"),
    ]);
    let keep_alive = dice.weighted([(4.0, "long"), (1.0, "0")]);
    let timeout = dice.answer(when(keep_alive == "long", 0.25));
    format!(
        "pool core={core} max={max} queue={queue} policy={policy} keep-alive={keep_alive} \
         core-timeout={timeout}"
    )
}

fn step(dice: &Dice, pool: &PoolSnapshot, phase: Phase) -> String {
    let PoolSnapshot {
        activity, queue, ..
    } = pool;
    let is_pending = |id: &&Id| activity.has(**id, Fate::Pending);
    let cancel = format!("cancel {{}}{}", dice.maybe(0.6, " interrupt"));
    let mut options = vec![
        (phase.offer, offer(dice, pool)),
        dice.about(phase.end, "finish {}", &activity.busy),
        dice.about(phase.end * 0.4, "fail {}", &activity.busy),
        dice.about(2.0, &cancel, activity.busy.iter().filter(is_pending)),
        dice.about(3.5, &cancel, queue.iter().filter(is_pending)),
        dice.about(0.7, &cancel, activity.ids_where(|fate| !fate.is_gone())),
        dice.about(1.0, "remove {}", queue),
        dice.about(0.3, "remove {}", &activity.busy),
        (
            if has_cancelled_entry(pool) { 4.0 } else { 0.1 },
            "purge".into(),
        ),
        (when(activity.is_closed(), 0.3), "shutdown".into()),
        (when(activity.is_closed(), 1.2), "shutdown-now".into()),
    ];
    let interest = if activity.is_closed() { 0.3 } else { 1.0 };
    options.extend(tunings(dice, pool).map(|(weight, step)| (weight * interest, step)));
    dice.weighted(options)
}

fn offer(dice: &Dice, pool: &PoolSnapshot) -> String {
    let verb = dice.weighted([(2.0, "submit"), (1.0, "execute")]);
    let priority = match pool.has_priorities {
        true => format!(" priority={}", dice.number(1..=3)),
        false => String::new(),
    };
    let stubborn = dice.maybe(0.3, " stubborn");
    format!("{verb} {}{priority}{stubborn}", pool.activity.next_id)
}

/// Some of the sizes are invalid on purpose.
fn tunings(dice: &Dice, pool: &PoolSnapshot) -> [(f64, String); 7] {
    let &PoolSnapshot { core, max, .. } = pool;
    let (workers, has_backlog) = (pool.activity.workers(), !pool.queue.is_empty());
    let may_not_grow = has_backlog && (has_cancelled_entry(pool) || pool.activity.is_closed());
    let is_defined = |&size: &usize| !may_not_grow || size <= workers || size > max;
    let widest = (has_backlog && core < max).then_some(max);
    let least_max = core.max(1);
    let other_answer = if pool.core_timeout { "no" } else { "yes" };
    [
        dice.about(
            if workers < core { 2.0 } else { 0.2 },
            "{}",
            ["prestart", "prestart-all"],
        ),
        dice.about(1.6, "set-core {}", (0..=max + 1).filter(is_defined)),
        dice.about(1.5, "set-core {}", widest.filter(is_defined)),
        dice.about(1.8, "set-max {}", core.saturating_sub(1)..=max + 2),
        (
            when(workers > least_max, 3.0),
            format!("set-max {least_max}"),
        ),
        (0.7, format!("core-timeout {other_answer}")),
        (
            if pool.activity.idle() > 0 { 6.0 } else { 0.2 },
            "expire".into(),
        ),
    ]
}

fn has_cancelled_entry(pool: &PoolSnapshot) -> bool {
    (pool.queue.iter()).any(|&id| pool.activity.has(id, Fate::Cancelled))
}
