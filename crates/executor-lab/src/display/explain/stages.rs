//! The rules of stages.

use crate::observation::join;
use crate::session::Step;
use crate::snapshot::{Outcome, Stage, StagesSnapshot};

pub(super) fn explain(step: &Step, before: &StagesSnapshot, after: &StagesSnapshot) -> Vec<String> {
    let name = step.subject();
    if step.outcome == "false" {
        return vec![
            match after.stage(name).and_then(|stage| stage.outcome.as_ref()) {
                Some(outcome) => {
                    format!("Too late: {name} is {outcome}, and the first outcome stands.")
                }
                None => format!("Nothing to run: no executor holds a call for {name}."),
            },
        ];
    }
    let is_by_hand = matches!(step.verb(), "complete" | "fail" | "cancel");
    let sentences = after
        .stages
        .iter()
        .filter_map(|stage| match before.stage(&stage.name) {
            _ if is_by_hand && stage.name == name => Some(format!(
                "{name} became {} by hand. That reaches its dependents, never its inputs.",
                stage.state()
            )),
            Some(was) if progress(was) == progress(stage) => None,
            _ => Some(news(stage, after)),
        });
    sentences.collect()
}

fn progress(stage: &Stage) -> [bool; 3] {
    [
        stage.is_held,
        stage.called_with.is_some(),
        stage.outcome.is_some(),
    ]
}

fn news(stage: &Stage, graph: &StagesSnapshot) -> String {
    let name = &stage.name;
    let function = stage.function().unwrap_or_default();
    let inputs_where = |test: &dyn Fn(&Stage) -> bool| {
        Vec::from_iter(
            graph
                .inputs(stage)
                .filter(|it| test(it))
                .map(|it| it.name.as_str()),
        )
    };
    let Some(outcome) = &stage.outcome else {
        let conjunction = match stage.verb.as_str() {
            "either" | "any-of" => " or ",
            _ => " and ",
        };
        let awaited = join(inputs_where(&|input| input.outcome.is_none()), conjunction);
        return match stage.called_with {
            _ if stage.is_held => format!(
                "{name} handed the call of {function} to its executor; `run {name}` runs it."
            ),
            Some(argument) => format!(
                "{name} called {function} with {argument}, and follows the stage that it returned."
            ),
            None if awaited.is_empty() => format!("{name} is pending until a step ends it."),
            None => format!("{name} waits for {awaited}."),
        };
    };
    let source = inputs_where(&|input| input.outcome == stage.outcome)
        .first()
        .copied();
    let how = match (stage.verb.as_str(), stage.called_with, source) {
        ("when-complete", Some(_), Some(source)) => {
            format!("it called {function}, and kept the outcome of {source}")
        }
        ("when-complete", Some(_), None) => format!("it called {function}, which failed"),
        ("compose", Some(argument), _) if function.starts_with('+') => {
            format!("the outcome of the stage that {function} returned for {argument}")
        }
        ("exceptionally" | "handle", Some(argument), _) if graph.inputs(stage).any(has_failed) => {
            format!("it called {function} with its input's failure, which counts as {argument}")
        }
        (_, Some(argument), _) => format!("it called {function} with {argument}"),
        ("all-of", ..) if !has_failed(stage) => "all its inputs have ended".into(),
        (_, None, Some(source)) if function.is_empty() => {
            format!("the outcome of {source} was passed on")
        }
        (_, None, Some(source)) => {
            format!("the outcome of {source} was passed on, without a call of {function}")
        }
        (_, None, None) => "no function was called".into(),
    };
    format!("{name} became {outcome}: {how}.")
}

fn has_failed(stage: &Stage) -> bool {
    matches!(stage.outcome, Some(Outcome::Failure(_)))
}
