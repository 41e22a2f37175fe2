//! Compiles answers with their checks, and runs them.
//!
//! Cargo builds loom, and rustc is called directly for the rest. So the learner's files belong to
//! no package, and cannot break the workspace's build.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use cargo_metadata::Message;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use xshell::{Cmd, cmd};

use super::catalog::Exercise;
use crate::checker::{Checker, PROFILE};
use crate::workspace::Workspace;

pub(super) const GRADER: &str = "exercises/grader/lib.rs";

/// What a file with a `todo!` in it would be warned of.
pub(super) const UNFINISHED: &str =
    "#[allow(dead_code, unused_imports, unused_mut, unused_variables)]";

/// A file that answers an exercise.
pub(super) struct Answer<'a> {
    pub(super) exercise: &'a Exercise,
    pub(super) file: PathBuf,
    /// An attribute for its module.
    pub(super) lints: &'static str,
}

/// The compiled grader, and where to put what is built on it.
pub(super) struct Grader<'a> {
    workspace: &'a Workspace,
    pub(super) folder: Utf8PathBuf,
    loom: Utf8PathBuf,
    library: Utf8PathBuf,
}

/// What a run of the checks came to.
pub(super) struct Verdict {
    pub(super) passed: bool,
    pub(super) text: String,
}

impl<'a> Grader<'a> {
    pub(super) fn build(workspace: &'a Workspace) -> Result<Self> {
        let folder = workspace.target_dir.join("exercises");
        workspace.shell.create_dir(&folder)?;
        let grader = Self {
            workspace,
            loom: build_loom(workspace)?,
            library: folder.join("libgrader.rlib"),
            folder,
        };
        if grader.is_stale()? {
            let rustc = grader.on_grader("rustc").arg("-Copt-level=1");
            rustc.arg("-o").arg(&grader.library).run()?;
        }
        Ok(grader)
    }

    /// A new compiler rebuilds loom, so that is noticed too.
    fn is_stale(&self) -> Result<bool> {
        let Ok(built) = fs::metadata(&self.library).and_then(|it| it.modified()) else {
            return Ok(true);
        };
        let mut newest = fs::metadata(&self.loom)?.modified()?;
        let root = self.workspace.shell.current_dir().join(GRADER);
        for entry in walkdir::WalkDir::new(root.with_file_name("")) {
            newest = newest.max(entry?.metadata()?.modified()?);
        }
        Ok(newest >= built)
    }

    /// `rustc` or `clippy-driver`, with the grader's source.
    pub(super) fn on_grader(&self, compiler: &str) -> Cmd<'a> {
        let loom = format!("--extern=loom={}", self.loom);
        (self.compiler(compiler)).args([GRADER, "--crate-name=grader", "--crate-type=lib", &loom])
    }

    /// `rustc` or `clippy-driver`, with a crate `name` that holds `answers` and their checks.
    /// Each may use the solutions in `parts`, as `crate::NAME`.
    pub(super) fn on_answers(
        &self,
        compiler: &str,
        name: &str,
        parts: &[&Exercise],
        answers: &[Answer<'_>],
    ) -> Result<Cmd<'a>> {
        let root = self.workspace.shell.current_dir();
        let mut source = "#[macro_use] extern crate grader;\n".to_owned();
        for part in parts {
            let (path, module) = (
                root.join(part.file("solution.rs")),
                part.name.replace('-', "_"),
            );
            writeln!(
                source,
                "#[allow(dead_code)] #[path = {path:?}] pub mod {module};"
            )?;
        }
        let mut all = String::new();
        for (index, answer) in answers.iter().enumerate() {
            let (lints, file) = (answer.lints, root.join(&answer.file));
            let checks = root.join(answer.exercise.file("checks.rs"));
            writeln!(source, "pub mod answer_{index} {{")?;
            writeln!(source, "{lints} #[path = {file:?}] pub mod answer;")?;
            writeln!(source, "#[path = {checks:?}] pub mod checks; }}")?;
            write!(all, "answer_{index}::checks::CHECKS, ")?;
        }
        writeln!(source, "pub fn main() {{ grader::main(&[{all}]) }}")?;
        let main = self.folder.join(format!("{name}.rs"));
        self.workspace.shell.write_file(&main, source)?;
        let command = self
            .compiler(compiler)
            .arg(main)
            .arg("--crate-name=answers");
        Ok(command.arg(format!("--extern=grader={}", self.library)))
    }

    fn compiler(&self, compiler: &str) -> Cmd<'a> {
        let (shell, deps) = (&self.workspace.shell, self.loom.with_file_name("deps"));
        let root = shell.current_dir();
        // Errors and steps then name files as the learner would type them.
        cmd!(
            shell,
            "{compiler} --edition=2024 -L dependency={deps} --remap-path-prefix={root}="
        )
        .quiet()
    }

    /// Where the program `name` goes.
    pub(super) fn program(&self, name: &str) -> Utf8PathBuf {
        self.folder
            .join(format!("{name}{}", env::consts::EXE_SUFFIX))
    }
}

/// Builds loom as `cargo xtask loom` does, so that either finds the other's work.
fn build_loom(workspace: &Workspace) -> Result<Utf8PathBuf> {
    let name = Checker::Loom.name();
    let target_dir = workspace.target_dir.join(name);
    let flags = env::var("RUSTFLAGS").unwrap_or_default();
    if !target_dir.exists() {
        eprintln!("Building loom, which is done only once.");
    }
    // executor-models has no library and no example. Asking for those only brings in the features
    // that the models turn on in loom's dependencies.
    let build = cmd!(
        workspace.shell,
        "cargo build --quiet --profile {PROFILE} --target-dir {target_dir}"
    )
    .args([
        "--package=loom",
        "--package=executor-models",
        "--lib",
        "--examples",
    ])
    .arg("--message-format=json-render-diagnostics");
    let messages = build
        .env("RUSTFLAGS", format!("{flags} --cfg executor_{name}"))
        .read()?;
    let mut files = Message::parse_stream(messages.as_bytes()).flat_map(|message| match message {
        Ok(Message::CompilerArtifact(it)) if it.target.name == "loom" => it.filenames,
        _ => Vec::new(),
    });
    let library = files.find(|it| it.extension() == Some("rlib"));
    library.context("cargo did not say where it put loom")
}

/// Runs the checks of the answer at `index` in `program`, or `only` one of them.
/// The program limits its own time.
pub(super) fn grade(
    root: &Path,
    program: &Utf8Path,
    index: usize,
    only: Option<&str>,
) -> Result<Verdict> {
    let mut command = Command::new(program);
    command.current_dir(root).arg(index.to_string()).args(only);
    let ending = command
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    let mut text = String::from_utf8_lossy(&ending.stdout).into_owned();
    // The status alone would pass an answer that calls `exit(0)`.
    let passed = ending.status.success() && text.ends_with("All checks passed.\n");
    if !passed && !text.contains("What went wrong: ") {
        let (status, errors) = (ending.status, String::from_utf8_lossy(&ending.stderr));
        writeln!(
            text,
            "  FAIL  the next check\n\n{errors}What went wrong: the program died ({status}). \
             Look for a recursion without end, a large array on the stack, or a call of `exit` or `abort`."
        )?;
    }
    Ok(Verdict { passed, text })
}
