//! The program, as a user runs it.

use crate::POOL;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use tempfile::NamedTempFile;

const ACCEPTED: &str = "= accepted | running size=1 active=1 largest=1 completed=0 | busy=1";

fn clean() -> String {
    format!("# Zoë's\n\nscenario a\n{POOL}\nexecute 1\n{ACCEPTED}\n")
}

fn command(name: &str) -> Command {
    let mut lab = Command::new(env!("CARGO_BIN_EXE_executor-lab"));
    lab.arg(name).env_remove("CLICOLOR_FORCE");
    lab
}

fn lab() -> Command {
    command("replay")
}

fn file_with(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    file
}

fn replay(bytes: impl AsRef<[u8]>) -> Output {
    lab().arg(file_with(bytes).path()).output().unwrap()
}

fn show(bytes: impl AsRef<[u8]>, scenario: &str) -> Output {
    let file = file_with(bytes);
    command("show")
        .arg(file.path())
        .arg(scenario)
        .output()
        .unwrap()
}

fn play(typed: &str) -> Output {
    let input = file_with(typed).reopen().unwrap();
    command("play").stdin(input).output().unwrap()
}

#[track_caller]
fn assert_fails(output: &Output, cause: &str) {
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(complaint.contains(cause), "{complaint:?} lacks {cause:?}");
    assert_eq!(output.status.code(), Some(1));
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
    let shown = String::from_utf8(show(clean(), "a").stdout).unwrap();
    for bytes in [
        spaced.into_bytes(),
        marked.into_bytes(),
        utf16,
        clean().replace('\n', "\r").into_bytes(),
    ] {
        assert_prints(replay(&bytes), &clean());
        assert_prints(show(&bytes, "a"), &shown);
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
    assert_fails(&output, "cannot read no-such-file");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let (file, (_, writer)) = (file_with(clean()), io::pipe().unwrap());
    let output = (lab().arg(file.path()).stdout(Stdio::from(writer))).output();
    assert_prints(output.unwrap(), "");
}

#[test]
fn show_draws_one_scenario_in_plain_text_when_piped() {
    let text = "scenario broken\nnonsense\nscenario b\nstages\nnew x\nscenario c\nstages\n";
    let expected = "scenario b\n> stages\n\n  no stages yet\n\n\
                    > new x\n  x is pending until a step ends it.\n\n  ○ x  pending  ← new\n\n";
    assert_prints(show(text, "b"), expected);
}

#[test]
fn show_lists_the_scenarios_if_the_name_is_wrong() {
    assert_fails(&show(clean(), "b"), "no scenario \"b\"; it has\n  a\n");
    assert_fails(&show("# Nothing\n", "b"), "there is no scenario in it");
}

#[test]
fn show_counts_lines_from_the_top_of_the_file() {
    assert_fails(
        &show(clean() + "scenario b\nstages\nrun x\n", "b"),
        "line 9: ",
    );
}

#[test]
fn play_reads_an_untidy_pipe_like_a_clean_one() {
    let played = String::from_utf8(play("execute 1\nfinish 1\n").stdout).unwrap();
    assert!(
        played.contains("> finish 1\n  Task 1 returned."),
        "{played}"
    );
    assert_prints(play("\u{feff}execute 1\r\n\r\n\tfinish 1 "), &played);
    assert_prints(play("execute 1\rfinish 1\r"), &played);
}

#[test]
fn play_goes_on_after_a_piped_mistake_and_then_fails() {
    let output = play("finish 1\nexecute 1\n");
    assert!(String::from_utf8_lossy(&output.stdout).contains("Rule 1"));
    assert_fails(&output, "1 of the lines");
}

#[test]
fn without_a_jdk_it_says_how_to_get_one() {
    let nowhere = tempfile::tempdir().unwrap();
    let output = command("jdk-diff").env("PATH", nowhere.path()).output();
    assert_fails(&output.unwrap(), "openjdk=25");
}

#[test]
fn timeline_writes_a_file_and_leaves_it_alone_after_a_mistake() {
    let (scenario, picture) = (file_with(format!("\u{feff}{}", clean())), file_with(""));
    let draw = |words: &[&str]| {
        let mut lab = command("timeline");
        lab.args(words)
            .arg("-o")
            .arg(picture.path())
            .output()
            .unwrap()
    };
    assert_prints(
        draw(&["--scenario", scenario.path().to_str().unwrap(), "a"]),
        "",
    );
    assert_fails(&draw(&["pool", "tasks=0"]), "tasks must be");
    let written = std::fs::read_to_string(picture.path()).unwrap();
    assert_eq!(
        written,
        executor_lab::scenario_timeline(&clean(), None).unwrap()
    );
    let printed = command("timeline").output().unwrap();
    assert_prints(printed, &executor_lab::timeline("pool").unwrap());
}
