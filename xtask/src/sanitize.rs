//! `cargo xtask sanitize`: the libraries' tests and a short soak, under LLVM's sanitizers.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{Cmd, cmd};

use crate::soak;
use crate::workspace::Workspace;

const CRATES: [&str; 6] = [
    "executor-core",
    "executor-pool",
    "executor-forkjoin",
    "executor-completable",
    "executor-scheduled",
    "executor-factories",
];

/// These measure the resident size, which a sanitizer's own bookkeeping swamps.
const FLOODS: [&str; 2] = ["--skip=stays_flat", "--skip=stay_flat"];

/// These nest thousands of tasks. The thread sanitizer's own record of a thread's calls has
/// a fixed size and no guard page, so they overwrite its other data, and it crashes now or later.
const DEEPEST: [&str; 7] = [
    "--skip=deep_joins::",
    "--skip=long_chain_of_c",
    "--skip=a_chain_of_",
    "--skip=a_long_chain_of_joins_does_not_overflow_the_stack",
    "--skip=a_crawl_on_a_full_executor",
    "--skip=it_passes_down_any_depth",
    "--skip=a_deep_task_has_",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only this one
    sanitizer: Option<Sanitizer>,
    /// How long to soak under each
    #[arg(long, value_name = "N", default_value_t = 10)]
    soak_seconds: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Sanitizer {
    /// Uses after a free or a return, overflows and leaks
    Address,
    /// Data races
    Thread,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let chosen =
        (args.sanitizer.as_ref()).map_or(Sanitizer::value_variants(), std::slice::from_ref);
    // First, so that nobody waits through one run to learn that the other cannot start.
    if chosen.contains(&Sanitizer::Thread) {
        require_rust_src(workspace)?;
    }
    let packages = CRATES.map(|name| format!("--package={name}"));
    for sanitizer in chosen {
        let name = sanitizer.name();
        (sanitizer.cargo(workspace, "test").args(&packages))
            .args(["--tests", "--no-fail-fast", "--", "--quiet"])
            .args(FLOODS)
            .args(DEEPEST.iter().filter(|_| *sanitizer == Sanitizer::Thread))
            .run()
            .with_context(|| format!("the tests failed under the {name} sanitizer"))?;
        (sanitizer.cargo(workspace, "run").args(soak::PROGRAM))
            .arg(format!("--seconds={}", args.soak_seconds))
            .run()
            .with_context(|| format!("the soak failed under the {name} sanitizer"))?;
        eprintln!("the {name} sanitizer found nothing");
    }
    Ok(())
}

/// `cargo test` under the address sanitizer.
pub(crate) fn test_addresses(workspace: &Workspace) -> Cmd<'_> {
    Sanitizer::Address.cargo(workspace, "test")
}

impl Sanitizer {
    fn name(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Thread => "thread",
        }
    }

    /// Recycled memory is never freed, which would hide a use after free. Races are sought with the
    /// recycler on, so that it is checked too.
    fn flags(self) -> &'static str {
        match self {
            Self::Address => {
                "-Zsanitizer=address --cfg executor_no_recycling --cfg executor_address_sanitizer"
            }
            Self::Thread => "-Zsanitizer=thread",
        }
    }

    fn cargo<'a>(self, workspace: &'a Workspace, subcommand: &str) -> Cmd<'a> {
        let name = self.name();
        // A folder of its own, since a change of flags rebuilds everything.
        let target_dir = workspace.target_dir.join(format!("{name}-sanitizer"));
        let inherited_flags = env::var("RUSTFLAGS").unwrap_or_default();
        // Naming the target keeps the flags away from build scripts and macros.
        let cargo = cmd!(
            workspace.shell,
            "cargo {subcommand} --target host-tuple --target-dir {target_dir}"
        )
        .env("RUSTC_BOOTSTRAP", "1")
        // The testkit shortens the longest loops.
        .env("EXECUTOR_SANITIZER", name)
        .env("RUSTFLAGS", format!("{inherited_flags} {}", self.flags()))
        .env("CARGO_PROFILE_DEV_DEBUG", "line-tables-only");
        let file = (workspace.shell.current_dir()).join(format!("xtask/{name}-sanitizer.supp"));
        let suppressions = format!("suppressions='{}'", file.display());
        match self {
            // The sanitizer never frees the frames that it keeps for a fresh stack. At their default
            // size they come to tens of gigabytes, and then it cannot fork its symbolizer.
            Self::Address => cargo.env("LSAN_OPTIONS", suppressions).env(
                "ASAN_OPTIONS",
                "detect_leaks=1 detect_stack_use_after_return=1 max_uar_stack_size_log=16",
            ),
            Self::Thread => cargo.arg("-Zbuild-std").env("TSAN_OPTIONS", suppressions),
        }
    }
}

/// The thread sanitizer must see the standard library's own locks, so that is built from source.
fn require_rust_src(workspace: &Workspace) -> Result<()> {
    let sysroot = cmd!(workspace.shell, "rustc --print sysroot").read()?;
    let version = concat!(env!("CARGO_PKG_RUST_VERSION"), ".0");
    ensure!(
        (Path::new(&sysroot).join("lib/rustlib/src/rust/library")).is_dir(),
        "the thread sanitizer needs the standard library's source, which {sysroot} lacks. Run\n  \
         rustup component add rust-src\n\
         or, without rustup,\n  \
         micromamba create -y -p DIR -c conda-forge rust={version} rust-src={version}\n  \
         PATH=DIR/bin:$PATH cargo xtask sanitize\n\
         `cargo xtask sanitize address` needs neither."
    );
    Ok(())
}
