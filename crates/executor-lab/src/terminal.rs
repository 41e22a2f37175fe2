//! The program's dealings with a keyboard, or with a pipe in its place.

use anyhow::{Result, ensure};
use executor_lab::{Play, Reply};
use std::io::{self, BufRead, IsTerminal, Write};

/// Moves the cursor up a line, and clears that line.
const ERASE_LAST_LINE: &str = "\x1b[A\x1b[2K";

/// Waits for Enter if somebody is watching. Returns whether to go on.
pub(crate) fn pause(output: &mut impl Write) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(true);
    }
    let Some(answer) = ask("Enter to go on, q and Enter to quit: ", output)? else {
        return writeln!(output).map(|()| false);
    };
    write!(output, "{ERASE_LAST_LINE}")?;
    Ok(!answer.starts_with(['q', 'Q']))
}

pub(crate) fn play(configuration: &str) -> Result<()> {
    let is_typed = io::stdin().is_terminal();
    let output = &mut anstream::stdout();
    let mut play = Play::start(configuration, output)?;
    if is_typed {
        writeln!(output, "Type a step, or help, undo or quit.")?;
    }
    let mut mistakes = 0;
    'input: loop {
        let Some(text) = ask(if is_typed { "> " } else { "" }, output)? else {
            writeln!(output)?;
            break;
        };
        // As in a file, a lone CR ends a line too.
        for line in text.split('\r').map(str::trim) {
            if !is_typed && !line.is_empty() && !line.starts_with("= ") {
                writeln!(output, "> {line}")?;
            }
            match play.enter(line, output)? {
                Reply::Done => {}
                Reply::Mistake => mistakes += 1,
                Reply::Quit => break 'input,
            }
        }
    }
    ensure!(
        is_typed || mistakes == 0,
        "{mistakes} of the lines could not be carried out"
    );
    Ok(())
}

/// The next line in its clean form, or `None` at the end of the input.
fn ask(prompt: &str, output: &mut impl Write) -> io::Result<Option<String>> {
    write!(output, "{prompt}")?;
    output.flush()?;
    let mut bytes = Vec::new();
    let length = io::stdin().lock().read_until(b'\n', &mut bytes)?;
    let (line, _) = encoding_rs::UTF_8.decode_with_bom_removal(&bytes);
    Ok((length > 0).then(|| line.trim().to_owned()))
}
