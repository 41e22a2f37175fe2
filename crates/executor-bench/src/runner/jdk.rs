//! Finds the JDK, and compiles and starts the contenders in `java/`.

use crate::case::{Case, Program, Role};
use crate::harness::shape::Shape;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::fs;
use std::process::Command;
use std::rc::Rc;
use tempfile::TempDir;

const OLDEST_RELEASE: u32 = 25;
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java");
const MAIN_CLASS: &str = "bench.Main";

/// The version of the JDK that is first on `PATH`, or why it cannot be used.
pub fn version() -> Result<String, String> {
    let version = tool_version("java")?;
    tool_version("javac")?;
    Ok(version)
}

fn tool_version(tool: &str) -> Result<String, String> {
    let banner = stdout_of(Command::new(tool).arg("--version")).unwrap_or_default();
    // A banner begins like "openjdk 25.0.1" or "javac 25-ea".
    let version = banner.split_whitespace().nth(1).unwrap_or("missing");
    let release = version.split(['.', '-']).next().unwrap_or_default();
    match release.parse::<u32>() {
        Ok(OLDEST_RELEASE..) => Ok(version.to_owned()),
        _ => Err(format!(
            "it needs {tool} {OLDEST_RELEASE} or later first on PATH, and {tool} is {version}"
        )),
    }
}

/// The compiled Java side.
pub struct Jdk {
    classes: TempDir,
}

impl Jdk {
    pub fn compile() -> Result<Rc<Self>> {
        let classes = TempDir::new()?;
        let files = fs::read_dir(SOURCES).with_context(|| format!("cannot list {SOURCES}"))?;
        let mut sources: Vec<_> = files.map_ok(|file| file.path()).try_collect()?;
        sources.retain(|path| path.extension().is_some_and(|it| it == "java"));
        stdout_of(
            Command::new("javac")
                .arg("-d")
                .arg(classes.path())
                .args(sources),
        )?;
        Ok(Rc::new(Self { classes }))
    }

    pub fn cases(self: &Rc<Self>) -> Result<Vec<Case>> {
        let listing = stdout_of(self.java().arg(MAIN_CLASS))?;
        listing.lines().map(|line| self.parse_case(line)).collect()
    }

    pub fn sample_command(&self, case: &Case) -> Command {
        let mut java = self.java();
        // A fixed, touched heap keeps page faults out of the timings.
        if let Some(size) = heap_size(&case.workload) {
            java.args([format!("-Xms{size}"), format!("-Xmx{size}")]);
            java.arg("-XX:+AlwaysPreTouch");
        }
        let Shape { workers, producers } = Shape::chosen();
        java.args([
            format!("-Dworkers={workers}"),
            format!("-Dproducers={producers}"),
        ]);
        java.args([MAIN_CLASS, &case.workload, &case.contender]);
        java
    }

    fn java(&self) -> Command {
        let mut java = Command::new("java");
        // The JVM's own warnings go to stdout by default, where they would pass for results.
        java.args(["-Xlog:disable", "-Xlog:all=warning:stderr"]);
        java.arg("--class-path").arg(self.classes.path());
        java
    }

    fn parse_case(self: &Rc<Self>, line: &str) -> Result<Case> {
        let (workload, contender, role) = match line.split(' ').collect_tuple() {
            Some((workload, contender, "PEER")) => (workload, contender, Role::Peer),
            Some((workload, contender, "FLOOR")) => (workload, contender, Role::Floor),
            _ => bail!("the Java side listed {line:?}, not a workload, a contender and a role"),
        };
        Ok(Case {
            workload: workload.to_owned(),
            contender: contender.to_owned(),
            role,
            program: Program::Java(Rc::clone(self)),
        })
    }
}

/// Touching a heap takes seconds, so a row gets a large one only if it keeps many objects alive,
/// which each collection would copy.
fn heap_size(workload: &str) -> Option<&'static str> {
    let is_among = |prefixes: &str| prefixes.split(' ').any(|it| workload.starts_with(it));
    if is_among("light-") {
        // A touched heap would swamp the resident size that these report.
        None
    } else if is_among("clients- cold-wake open-loop- paced ping-pong pools- refusal- wide-")
        || is_among("execute-5us hand-off- overload- timer-fire timer-fixed-rate")
    {
        Some("512m")
    } else if is_among("execute-bounded- fj-") && workload != "fj-tree-16m" {
        Some("1g")
    } else {
        Some("3g")
    }
}

fn stdout_of(command: &mut Command) -> Result<String> {
    let tool = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot start {tool}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{tool} failed:\n{stderr}");
    Ok(String::from_utf8(output.stdout)?)
}
