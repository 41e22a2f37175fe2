//! `cargo xtask package`: each library works as a stranger's only dependency.
//!
//! Its program in `xtask/programs/` is built and run outside the checkout twice: against the
//! packages, and against a git repository. Both are made from the working tree. A program that
//! depends on rayon alone is run too, with the README's `[patch]` line.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;
use toml::{Table, Value, toml};
use xshell::cmd;

use crate::workspace::Workspace;

/// What every program prints.
const ANSWER: &str = "42";
/// What the README has in place of the repository's address.
const URL_PLACEHOLDER: &str = "URL-OF-THIS-REPOSITORY";

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let outside = workspace.shell.create_temp_dir()?;
    let outside = outside.path();
    let (url, folder) = (repository(workspace, outside)?, outside.join("program"));
    let readme = workspace.shell.read_file("README.md")?;
    run_program(workspace, "rayon", rayon_manifest(&readme, &url)?, &folder)
        .context("rayon does not work with the README's [patch] line")?;
    eprintln!("rayon works with the README's [patch] line");

    let sources = [
        ("its package", packages(workspace, outside)?),
        ("a git URL", Source::Git(url)),
    ];
    for (origin, source) in &sources {
        for library in workspace.libraries() {
            run_program(workspace, &library.name, manifest(library, source), &folder)
                .with_context(|| format!("{} does not work from {origin}", library.name))?;
            eprintln!("{} works from {origin}", library.name);
        }
    }
    Ok(())
}

/// Where a program gets our crates.
enum Source {
    /// Each crate's unpacked folder. They stand in for the registry, whose `executor-core` is not
    /// ours.
    Packages(Table),
    Git(String),
}

fn packages(workspace: &Workspace, outside: &Path) -> Result<Source> {
    let shell = &workspace.shell;
    let selection = (workspace.libraries()).map(|it| format!("--package={}", it.name));
    // The programs do the verifying.
    cmd!(
        shell,
        "cargo package --quiet --allow-dirty --no-verify --exclude-lockfile"
    )
    .args(selection)
    .env("CARGO_TARGET_DIR", outside)
    .run()?;
    let mut folders = Table::new();
    for Package { name, version, .. } in workspace.libraries() {
        let archive = outside.join(format!("package/{name}-{version}.crate"));
        // With the archive's fixed dates, cargo would take changed files for those of the last run.
        cmd!(shell, "tar -xmzf {archive} -C {outside}")
            .quiet()
            .run()?;
        let folder = Value::try_from(outside.join(format!("{name}-{version}")))?;
        folders.insert(name.to_string(), toml! { path = folder }.into());
    }
    Ok(Source::Packages(folders))
}

fn repository(Workspace { shell, .. }: &Workspace, outside: &Path) -> Result<String> {
    let folder = outside.join("executors.git");
    cmd!(shell, "git init --quiet --bare {folder}").run()?;
    let git = || {
        cmd!(
            shell,
            "git --git-dir {folder} --work-tree . -c commit.gpgsign=false"
        )
        .args(["-c", "user.name=xtask", "-c", "user.email=xtask@localhost"])
        .quiet()
    };
    git().args(["add", "--all"]).run()?;
    git()
        .args(["commit", "--quiet", "--no-verify", "--message=Snapshot"])
        .run()?;
    Ok(format!("file://{}", folder.display()))
}

fn run_program(
    Workspace {
        shell, target_dir, ..
    }: &Workspace,
    name: &str,
    manifest: Table,
    folder: &Path,
) -> Result<()> {
    let program = shell.read_file(format!("xtask/programs/{name}.rs"))?;
    shell.write_file(folder.join("src/main.rs"), program)?;
    shell.write_file(folder.join("Cargo.toml"), manifest.to_string())?;
    // So that a new release of somebody else's crate cannot change the outcome.
    shell.copy_file("Cargo.lock", folder)?;

    let target_dir = target_dir.join("programs");
    let _in_folder = shell.push_dir(folder);
    let printed = cmd!(shell, "cargo run --quiet --target-dir {target_dir}").read()?;
    ensure!(printed == ANSWER, "it printed {printed:?}, not {ANSWER}");
    Ok(())
}

fn bare_manifest() -> Table {
    toml! {
        [package]
        name = "program"
        edition = "2024"

        [profile.dev]
        debug = false
        incremental = false

        [workspace]
    }
}

/// The manifest of a rayon user who has followed the README.
fn rayon_manifest(readme: &str, url: &str) -> Result<Table> {
    let mut pairs = readme.lines().zip(readme.lines().skip(1));
    let (section, entry) = (pairs.find(|(line, _)| *line == "[patch.crates-io]"))
        .context("README.md has no [patch.crates-io] section")?;
    let entry = entry.replace(URL_PLACEHOLDER, url);
    let mut manifest = bare_manifest();
    manifest.extend(format!("{section}\n{entry}").parse::<Table>()?);
    manifest.extend(toml! { dependencies = { rayon = "1.12" } });
    Ok(manifest)
}

fn manifest(library: &Package, source: &Source) -> Table {
    let mut manifest = bare_manifest();
    let dependency = match source {
        Source::Git(url) => toml! { git = (url.as_str()) },
        Source::Packages(folders) => {
            manifest.extend(toml! { [patch] crates-io = (folders.clone()) });
            toml! { version = (library.version.to_string()) }
        }
    };
    let dependencies = Table::from_iter([(library.name.to_string(), dependency.into())]);
    manifest.insert("dependencies".into(), dependencies.into());
    manifest
}
