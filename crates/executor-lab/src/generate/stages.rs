//! Random scenarios for stages: grow a graph, and end its stages by hand.

use super::dice::Dice;
use super::take;
use crate::session::Session;
use crate::snapshot::{Outcome, Snapshot, Stage, StagesSnapshot};
use anyhow::Result;

/// How many steps to try before a scenario goes without one.
const DRAWS: usize = 30;

type Draw = fn(&Dice, &StagesSnapshot) -> String;

pub(super) fn write(dice: &Dice) -> Result<Vec<String>> {
    let mut session = Session::start("stages")?;
    for _ in 0..dice.number(6..=10) {
        extend(&mut session, dice, definition)?;
        if graph(&session).stages.len() > 3 && dice.chance(0.25) {
            extend(&mut session, dice, event)?;
        }
    }
    for _ in 0..7 {
        if graph(&session).stages.iter().any(|it| it.outcome.is_none()) {
            extend(&mut session, dice, event)?;
        }
    }
    Ok(session.lines().to_vec())
}

fn graph(session: &Session) -> &StagesSnapshot {
    match session.now() {
        Snapshot::Stages(graph) => graph,
        _ => unreachable!("it was configured for stages"),
    }
}

/// Whether a step is defined shows only once it is taken, so one that is not is taken back.
fn extend(session: &mut Session, dice: &Dice, draw: Draw) -> Result<()> {
    let (before, lines) = (graph(session).clone(), session.lines().to_vec());
    let was_open =
        |stage: &&Stage| (before.stage(&stage.name)).is_none_or(|it| it.outcome.is_none());
    for _ in 0..DRAWS {
        take(session, &draw(dice, &before))?;
        let after = graph(session);
        if !after
            .stages
            .iter()
            .filter(was_open)
            .any(|stage| has_rivals(after, stage))
        {
            break;
        }
        *session = Session::after(&lines)?;
    }
    Ok(())
}

/// Whether more than one outcome could win.
fn has_rivals(graph: &StagesSnapshot, stage: &Stage) -> bool {
    let outcomes = Vec::from_iter(graph.inputs(stage).map(|input| input.outcome.as_ref()));
    let known = outcomes.iter().flatten();
    let rivals: Vec<_> = match stage.verb.as_str() {
        "either" | "any-of" => known.collect(),
        "combine" | "all-of" if !outcomes.contains(&None) => known
            .filter(|it| matches!(it, Outcome::Failure(_)))
            .collect(),
        _ => return false,
    };
    rivals.iter().any(|rival| *rival != rivals[0])
}

fn definition(dice: &Dice, StagesSnapshot { stages }: &StagesSnapshot) -> String {
    let name = ('a'..='z')
        .nth(stages.len())
        .expect("a scenario has few stages");
    let function = format!(
        "{}{}",
        dice.weighted([(4.0, '+'), (1.0, '!')]),
        dice.number(1..=9)
    );
    if stages.len() < 2 || dice.chance(0.1) {
        return dice.weighted([
            (5.0, format!("new {name}")),
            (1.0, format!("supply {name} {function}")),
        ]);
    }
    let input_other_than = |name: Option<&str>| {
        let others = stages
            .iter()
            .filter(|stage| Some(stage.name.as_str()) != name);
        dice.weighted(others.map(|it| (if it.outcome.is_none() { 3.0 } else { 1.0 }, &*it.name)))
    };
    let (a, c) = (input_other_than(None), input_other_than(None));
    let b = input_other_than(dice.chance(0.9).then_some(a));
    let several = [a, b, c][..dice.weighted([(1.0, 1), (5.0, 2), (4.0, 3)])].join(" ");
    let tail = function + dice.maybe(0.3, " async");
    dice.weighted([
        (3.0, format!("apply {name} {a} {tail}")),
        (2.0, format!("exceptionally {name} {a} {tail}")),
        (2.0, format!("handle {name} {a} {tail}")),
        (2.0, format!("when-complete {name} {a} {tail}")),
        (2.0, format!("compose {name} {a} {b} {tail}")),
        (2.0, format!("combine {name} {a} {b} {tail}")),
        (2.0, format!("either {name} {a} {b} {tail}")),
        (1.5, format!("all-of {name} {several}")),
        (1.5, format!("any-of {name} {several}")),
        (1.0, format!("copy {name} {a}")),
    ])
}

fn event(dice: &Dice, StagesSnapshot { stages }: &StagesSnapshot) -> String {
    let those =
        |test: fn(&Stage) -> bool| stages.iter().filter(move |it| test(it)).map(|it| &it.name);
    let ending = dice.weighted([
        (6.0, format!("complete {{}} {}", dice.number(1..=9) * 10)),
        (2.5, format!("fail {{}} {}", dice.number(1..=9))),
        (1.5, "cancel {}".into()),
    ]);
    dice.weighted([
        dice.about(
            8.0,
            &ending,
            those(|it| it.outcome.is_none() && it.verb == "new"),
        ),
        dice.about(8.0, "run {}", those(|it| it.is_held)),
        dice.about(
            0.5,
            "run {}",
            those(|it| it.arguments.iter().any(|word| word == "async")),
        ),
        dice.about(1.0, &ending, those(|it| it.outcome.is_none())),
        dice.about(0.7, "cancel {}", those(|it| it.outcome.is_none())),
        dice.about(1.2, &ending, those(|_| true)),
    ])
}
