//! Keeping a test apart from the others.

use std::process::Command;
use std::{env, thread};

const IS_ALONE: &str = "EXECUTOR_TEST_IS_ALONE";

/// A command that starts this test program again, under the emulator that `cargo xtask arm` names.
pub fn this_program() -> Command {
    let program = env::current_exe().unwrap();
    let Some(emulator) = env::var_os("EXECUTOR_TEST_RUNNER") else {
        return Command::new(program);
    };
    let mut command = Command::new(emulator);
    command.arg(program);
    command
}

/// Runs the calling test again, alone in a new process, and only there calls `body`.
///
/// Call it on the test's own thread, whose name is the test's.
#[track_caller]
pub fn in_own_process(body: impl FnOnce()) {
    if env::var_os(IS_ALONE).is_some() {
        return body();
    }
    let mut again = this_program();
    again.args(["--exact", thread::current().name().unwrap()]);
    let output = again.env(IS_ALONE, "1").output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    // The harness also passes when no test has that name.
    let has_passed = output.status.success() && stdout.contains(" 1 passed");
    assert!(has_passed, "{}\n{stdout}{stderr}", output.status);
}
