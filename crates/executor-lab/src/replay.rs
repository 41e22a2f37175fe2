//! Writing a scenario file again, with our own observations.

use crate::observation::observation;
use crate::walk::{Error, Event, Walk, numbered_lines};
use std::io::Write;

/// Copies `text` to `output`, with what the executors do in place of the recorded observations.
///
/// It stops at the first line that is wrong, having written all before it.
pub fn replay(text: &str, mut output: impl Write) -> Result<(), Error> {
    for event in Walk::new(numbered_lines(text)) {
        match event? {
            Event::Blank => writeln!(output)?,
            Event::Comment(comment) => writeln!(output, "{comment}")?,
            Event::Named(name) => writeln!(output, "scenario {name}")?,
            Event::Configured(line, _) => writeln!(output, "{line}")?,
            Event::Stepped(step) => {
                let observation = observation(&step.outcome, &step.after);
                writeln!(output, "{}\n= {observation}", step.line)?;
            }
        }
    }
    Ok(output.flush()?)
}
