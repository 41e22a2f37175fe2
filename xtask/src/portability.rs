//! `cargo xtask msrv`, `cross` and `arm`: the libraries on an older compiler and on other systems.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::toolchain::Toolchain;
use crate::workspace::Workspace;

/// The last patch of the libraries' `rust-version`.
const OLDEST: &str = "1.85.1";
/// A version for which conda-forge has the standard libraries of [`TARGETS`].
const CROSS: &str = "1.90.0";

const ARM_LINUX: &str = "aarch64-unknown-linux-gnu";
const TARGETS: [&str; 3] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", ARM_LINUX];

/// Where Debian puts the C library for ARM.
const ARM_SYSROOT: &str = "/usr/aarch64-linux-gnu";

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Only check that the tests compile
    #[arg(long)]
    check: bool,
    /// Run only the tests whose names contain this
    #[arg(conflicts_with = "check")]
    filter: Option<String>,
}

impl Args {
    fn subcommand(&self) -> &'static str {
        if self.check { "check" } else { "test" }
    }
}

/// Builds and tests the libraries, with their default features, on the oldest compiler they allow.
pub(crate) fn msrv(workspace: &Workspace, args: &Args) -> Result<()> {
    for library in workspace.libraries() {
        let declared = library.rust_version.as_ref();
        ensure!(
            declared.is_some_and(|it| OLDEST.starts_with(&format!("{}.{}.", it.major, it.minor))),
            "the `rust-version` of {} is not the one that is tested, {OLDEST}",
            library.name
        );
    }
    let cargo = Toolchain::find(workspace, OLDEST)?.cargo(workspace, args.subcommand())?;
    let cargo = match args.check {
        true => cargo.args(["--all-targets", "--keep-going"]),
        false => cargo.arg("--tests").args(&args.filter),
    };
    (cargo.run()).with_context(|| format!("the libraries fail on Rust {OLDEST}"))
}

/// Checks that the libraries, with all their features, compile for each of [`TARGETS`].
pub(crate) fn cross(workspace: &Workspace) -> Result<()> {
    let check = Toolchain::find(workspace, CROSS)?.cargo(workspace, "check")?;
    let check = check.args(TARGETS.map(|target| format!("--target={target}")));
    Ok(check.args(["--all-features", "--keep-going"]).run()?)
}

/// Runs the libraries' unit and integration tests on an emulated ARM.
pub(crate) fn arm(workspace: &Workspace, args: &Args) -> Result<()> {
    let (linker, emulator) = ("aarch64-linux-gnu-gcc", "qemu-aarch64");
    let mut cargo = Toolchain::find(workspace, CROSS)?.cargo(workspace, args.subcommand())?;
    cargo = cargo.args(["--tests", "--target", ARM_LINUX]);
    if !args.check {
        for tool in [linker, emulator] {
            let version = cmd!(workspace.shell, "{tool} --version").read();
            version
                .with_context(|| format!("{tool} must be on PATH; `.ci/run arm` installs it"))?;
        }
        cargo = cargo.arg("--no-fail-fast").args(&args.filter);
        // qemu itself keeps about 280 KB for every thread that has ended.
        cargo = cargo.args(["--", "--skip=thread_per_task_stays_flat"]);
    }
    let setting = |name| format!("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_{name}");
    (cargo.env(setting("LINKER"), linker))
        .env(setting("RUNNER"), emulator)
        .env("QEMU_LD_PREFIX", ARM_SYSROOT)
        // For the tests that run in a child process.
        .env("EXECUTOR_TEST_RUNNER", emulator)
        .run()
        .context("the libraries fail on ARM")
}
