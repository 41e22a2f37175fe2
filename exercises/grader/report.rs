//! Tells a failure in words.

use std::fmt::Write;
use std::{fs, process};

use crate::execution::{Execution, Line, Object, Status, Step};

/// Of a longer execution, only this many of the last steps are shown.
const STEPS_SHOWN: usize = 100;

/// Prints the failure, and ends the process. Unwinding would run destructors that call loom,
/// which then aborts.
pub(crate) fn fail(execution: &Execution, why: &str) -> ! {
    let check = execution.check.replace('_', " ");
    let (steps, threads) = (steps(execution), threads(execution));
    std::println!("  FAIL  {check}\n\n{steps}{threads}What went wrong: {why}");
    process::exit(1)
}

fn steps(execution: &Execution) -> String {
    let mut rows: Vec<(&Step, String)> = Vec::new();
    for step in &execution.steps {
        match rows.last_mut() {
            // An unlock has no line of its own, so it joins the step before it.
            Some((last, text)) if step.text == "unlocks {}" && last.thread == step.thread => {
                let is_same = last.object.map(|it| it.id) == step.object.map(|it| it.id);
                match is_same && text.starts_with("locks") {
                    true => *text = text.replacen("locks", "locks and unlocks", 1),
                    false => *text = format!("{text}; {}", words(step)),
                }
            }
            _ => rows.push((step, words(step))),
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    let skipped = rows.len().saturating_sub(STEPS_SHOWN);
    let mut text = match skipped {
        0 => "What happened:\n".to_owned(),
        _ => format!("What happened, after {skipped} earlier steps:\n"),
    };
    let width = execution.threads.iter().map(|it| it.name.len()).max();
    let width = width.unwrap_or_default();
    let mut previous = None;
    for (step, words) in &rows[skipped..] {
        let name = match previous.replace(step.thread) == Some(step.thread) {
            true => "",
            false => &execution.threads[step.thread].name,
        };
        let place = step.at.map(place).unwrap_or_default();
        let _ = writeln!(text, "  {name:width$}  {place:26} {words}");
    }
    text + "\n"
}

fn threads(execution: &Execution) -> String {
    let name_of = |thread: usize| &execution.threads[thread].name;
    let mut text = String::new();
    for thread in &execution.threads {
        let at = thread.at.map(|it| format!(" at {}", quote(it)));
        let at = at.unwrap_or_default();
        let wait = match thread.status {
            Status::Running | Status::AwaitingRest | Status::Ended => continue,
            Status::Locking(mutex) => match execution.holders[mutex.id] {
                Some(holder) => {
                    let (mutex, holder) = (name(mutex), name_of(holder));
                    format!("waits for {mutex}, which {holder} holds,{at}")
                }
                None => continue,
            },
            Status::Sleeping { on, until: None } => format!("sleeps on {}{at}", name(on)),
            Status::Sleeping {
                on,
                until: Some(until),
            } => format!("sleeps on {} until the clock says {until:?},{at}", name(on)),
            Status::Joining(other) => format!("waits for {} to end", name_of(other)),
            Status::InTask(task) => format!("is busy with task {task}"),
        };
        let _ = writeln!(text, "  {} {wait}", thread.name);
    }
    match text.is_empty() {
        true => text,
        false => format!("Who was left waiting:\n{text}\n"),
    }
}

fn words(step: &Step) -> String {
    match step.object {
        Some(object) => step.text.replace("{}", &name(object)),
        None => step.text.clone(),
    }
}

/// The field or variable that the object was first put in, or else its number.
fn name(object: Object) -> String {
    let line = source(object.made_at);
    let column = object.made_at.column() as usize - 1;
    let before = String::from_iter(line.chars().take(column));
    let end = before.rfind(": ").max(before.rfind(" = "));
    let name = end.and_then(|end| line[..end].rsplit([' ', '(', '{']).next());
    match name {
        Some(name) => format!("`{name}`"),
        None => format!("{} {}", object.kind, object.id + 1),
    }
}

/// The file and line. The earlier exercises' solutions go by their folders.
fn place(line: Line) -> String {
    let file = line.file().replace('\\', "/");
    let file = file.strip_suffix("/solution.rs").unwrap_or(&file);
    let name = file.rsplit('/').next().unwrap_or_default();
    format!("{name}:{}", line.line())
}

/// The place, and under it the code there.
pub(crate) fn quote(line: &std::panic::Location<'_>) -> String {
    let (file, code) = (line.file(), source(line));
    format!("{file}:{}\n      {}", line.line(), code.trim())
}

fn source(line: &std::panic::Location<'_>) -> String {
    let text = fs::read_to_string(line.file()).unwrap_or_default();
    let code = text.lines().nth(line.line() as usize - 1);
    code.unwrap_or_default().to_owned()
}
