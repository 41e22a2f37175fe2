//! Stepping through a file for somebody who is watching.

use crate::display::{self, BOLD};
use crate::observation::join;
use crate::walk::{Event, Walk, numbered_lines, scenario_name};
use anyhow::{Result, bail, ensure};
use std::io::{self, Write};

/// How many names to offer for one that is not there.
const MOST_NAMES: usize = 50;

/// Runs the scenario called `name`, or all of them, and draws and explains each step.
///
/// Before it prints a step it asks `proceed`, and stops if that answers `false`.
///
/// ```
/// let mut shown = Vec::new();
/// executor_lab::show("scenario a\nstages\nnew x\n", None, &mut shown, |_| Ok(true))?;
/// assert!(String::from_utf8(shown)?.contains("x is pending"));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub fn show<W: Write>(
    text: &str,
    name: Option<&str>,
    mut output: W,
    mut proceed: impl FnMut(&mut W) -> io::Result<bool>,
) -> Result<()> {
    let mut scenarios = 0;
    for event in Walk::new(select(text, name)?.into_iter()) {
        let event = event?;
        scenarios += usize::from(matches!(event, Event::Named(_)));
        match event {
            Event::Blank => {}
            Event::Comment(comment) => writeln!(output, "{comment}")?,
            Event::Named(_) if scenarios > 1 && !proceed(&mut output)? => break,
            Event::Named(name) => writeln!(output, "{BOLD}scenario {name}{BOLD:#}")?,
            Event::Configured(line, snapshot) => {
                display::echo(&mut output, &line)?;
                display::picture(&mut output, &snapshot)?;
            }
            Event::Stepped(_) if !proceed(&mut output)? => break,
            Event::Stepped(step) => {
                display::echo(&mut output, &step.line)?;
                display::step(&mut output, &step)?;
            }
        }
    }
    ensure!(scenarios > 0, "there is no scenario in it");
    Ok(output.flush()?)
}

/// The numbered lines of the scenario that is `wanted`, or all of them.
pub(crate) fn select<'a>(text: &'a str, wanted: Option<&str>) -> Result<Vec<(usize, &'a str)>> {
    let Some(wanted) = wanted else {
        return Ok(numbered_lines(text).collect());
    };
    let mut current = None;
    let lines = Vec::from_iter(numbered_lines(text).filter(|(_, line)| {
        current = scenario_name(line).or(current);
        current == Some(wanted)
    }));
    if lines.is_empty() {
        let mut names = numbered_lines(text).filter_map(|(_, line)| scenario_name(line));
        let listed = join(names.by_ref().take(MOST_NAMES), "\n  ");
        ensure!(!listed.is_empty(), "there is no scenario in it");
        let more = if names.next().is_some() {
            "\n  ..."
        } else {
            ""
        };
        bail!("there is no scenario {wanted:?}; it has\n  {listed}{more}");
    }
    Ok(lines)
}
