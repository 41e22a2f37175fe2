//! The program, as a user runs it.

use crate::POOL;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use tempfile::NamedTempFile;

const ACCEPTED: &str = "= accepted | running size=1 active=1 largest=1 completed=0 | busy=1";

fn clean() -> String {
    format!("# Zoë's\n\nscenario a\n{POOL}\nexecute 1\n{ACCEPTED}\n")
}

fn lab() -> Command {
    let mut lab = Command::new(env!("CARGO_BIN_EXE_executor-lab"));
    lab.arg("replay");
    lab
}

fn file_with(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn replay(bytes: impl AsRef<[u8]>) -> Output {
    lab().arg(file_with(bytes).path()).output().unwrap()
}

#[track_caller]
fn assert_prints(output: Output, expected: &str) {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    assert!(output.status.success());
}

#[test]
fn a_recorded_observation_is_replaced() {
    assert_prints(replay(clean().replace(ACCEPTED, "= closed")), &clean());
}

#[test]
fn a_dash_reads_standard_input() {
    let input = file_with(clean()).reopen().unwrap();
    assert_prints(lab().arg("-").stdin(input).output().unwrap(), &clean());
}

#[test]
fn an_untidy_file_reads_like_a_clean_one() {
    let spaced = format!("  # Zoë's\n \t\nscenario\ta \n\t{POOL}\nexecute   1\t\n =\tclosed");
    let marked = format!("\u{feff}{}", clean().replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [spaced.into_bytes(), marked.into_bytes(), utf16] {
        assert_prints(replay(bytes), &clean());
    }
}

#[test]
fn a_task_that_is_told_to_fail_prints_no_panic() {
    let failed = "fail 1\n= ok | running size=1 active=0 largest=1 completed=1\n";
    assert_prints(replay(clean() + failed), &(clean() + failed));
}

#[test]
fn a_mistake_is_reported_after_the_lines_before_it() {
    let file = file_with(clean() + "finish 2\nfinish 1\n");
    let output = lab().arg(file.path()).output().unwrap();
    let place = format!("error: {}: line 7: ", file.path().display());
    assert!(String::from_utf8_lossy(&output.stderr).starts_with(&place));
    assert_eq!(String::from_utf8_lossy(&output.stdout), clean());
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_missing_file_is_named() {
    let output = lab().arg("no-such-file").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read no-such-file"));
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (file, (_, writer)) = (file_with(clean()), io::pipe().unwrap());
    let output = (lab().arg(file.path()).stdout(Stdio::from(writer))).output();
    assert_prints(output.unwrap(), "");
}
