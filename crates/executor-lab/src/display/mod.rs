//! What `show` and `play` print for people. Styles are ANSI codes, which the caller may strip.

mod draw;
mod explain;

use crate::session::Step;
use crate::snapshot::Snapshot;
use anstyle::Style;
use std::io::{self, Write};

const WIDTH: usize = 80;
const INDENT: &str = "  ";

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// A line of the scenario, as if it had been typed.
pub(crate) fn echo(output: &mut impl Write, line: &str) -> io::Result<()> {
    writeln!(output, "{BOLD}> {line}{BOLD:#}")
}

/// Why the step went as it did, and the picture after it.
pub(crate) fn step(output: &mut impl Write, step: &Step) -> io::Result<()> {
    for sentence in explain::step(step) {
        paragraph(output, &sentence)?;
    }
    picture(output, &step.after)
}

pub(crate) fn picture(output: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    writeln!(output)?;
    for line in draw::snapshot(snapshot) {
        writeln!(output, "{INDENT}{}", line.trim_end())?;
    }
    writeln!(output)
}

pub(crate) fn paragraph(output: &mut impl Write, text: &str) -> io::Result<()> {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(INDENT)
        .subsequent_indent(INDENT)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    writeln!(output, "{}", textwrap::fill(text, options))
}

/// Like `1 worker` or `2 workers`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
