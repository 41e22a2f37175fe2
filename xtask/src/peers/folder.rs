//! The folder outside the repository in which the peers' packages are laid out and built.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value, toml};
use walkdir::WalkDir;
use xshell::cmd;

use super::suites::{Subject, Suite};
use crate::workspace::Workspace;

/// How a library's own tests begin, when they are at its end.
const INLINE_TESTS: &str = "#[cfg(test)]\nmod test {";

/// A package's files, by their paths within it.
type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(super) struct Folder<'a> {
    pub(super) workspace: &'a Workspace,
    root: PathBuf,
}

impl<'a> Folder<'a> {
    pub(super) fn new(workspace: &'a Workspace, root: &Path) -> Result<Self> {
        let root = path::absolute(root)?;
        ensure!(
            !root.starts_with(workspace.shell.current_dir()),
            "{} is inside the repository, where other projects' files do not belong",
            root.display()
        );
        Ok(Self { workspace, root })
    }

    pub(super) fn target_dir(&self) -> PathBuf {
        self.root.join("target")
    }

    /// Lays out a suite's package so that it runs on our code. Returns its manifest.
    pub(super) fn prepare(&self, suite: &Suite) -> Result<PathBuf> {
        let mut files = self.fetch(suite.package, suite.version)?;
        // It would pin a release of rayon-core that the stand-in does not match.
        files.remove(Path::new("Cargo.lock"));
        let mut manifest: Table = text(&files, "Cargo.toml")?.parse()?;
        manifest.remove("bench");
        if let Some(Value::Table(dependencies)) = manifest.get_mut("dev-dependencies") {
            // Only benchmarks use it, and it takes longer to build than all the rest.
            dependencies.remove("criterion");
        }
        match suite.subject {
            Subject::Patched => manifest.extend(self.patch()?),
            Subject::Adapted { on } => self.adapt(suite, on, &mut manifest, &mut files)?,
        }
        for exclusion in suite.exclusions {
            if let Some(file) = exclusion.removed_from {
                let without = without_test(&text(&files, file)?, exclusion.test)?;
                files.insert(file.into(), without.into());
            }
        }
        manifest.extend(toml! {
            [profile.dev]
            debug = false
            incremental = false
        });
        let manifest = self.write(suite.package, manifest, files)?;
        if matches!(suite.subject, Subject::Patched) {
            ensure!(self.uses_stand_in(&manifest)?, "the patch was not used");
        }
        Ok(manifest)
    }

    fn adapt(
        &self,
        suite: &Suite,
        on: &str,
        manifest: &mut Table,
        files: &mut Files,
    ) -> Result<()> {
        let adapter = format!("xtask/peers/{}.rs", suite.package);
        let theirs = text(files, "src/lib.rs")?;
        let tests = theirs.find(INLINE_TESTS).map_or("", |at| &theirs[at..]);
        let library = self.workspace.shell.read_file(adapter)? + tests;
        files.insert("src/lib.rs".into(), library.into());
        files.remove(Path::new("build.rs"));

        let (name, path) = (format!("{}-adapter", suite.package), self.our_crate(on)?);
        let edition = manifest["package"].get("edition").cloned();
        let edition = edition.unwrap_or("2018".into());
        let ours = if on == "executor-rayon" {
            suite.package
        } else {
            on
        };
        let mut dependencies = Table::from_iter([(ours.into(), toml! { path = path }.into())]);
        if ours == suite.package {
            // Its integration tests name one of its own dependencies.
            dependencies.extend(toml! { crossbeam-utils = "0.8" });
        }
        manifest.retain(|key, _| ["dev-dependencies", "target"].contains(&key));
        manifest.insert("dependencies".into(), dependencies.into());
        manifest.extend(toml! {
            [package]
            name = name
            edition = edition

            [lints.rust]
            warnings = "allow"
        });
        Ok(())
    }

    /// The manifest's section that puts the stand-in under rayon.
    pub(super) fn patch(&self) -> Result<Table> {
        let path = self.our_crate("executor-rayon")?;
        Ok(toml! {
            [patch.crates-io]
            rayon-core = { path = path }
        })
    }

    /// Cargo only warns of a patch that does not apply.
    pub(super) fn uses_stand_in(&self, manifest: &Path) -> Result<bool> {
        let shell = &self.workspace.shell;
        if !manifest.with_file_name("Cargo.lock").exists() {
            cmd!(
                shell,
                "cargo generate-lockfile --quiet --manifest-path {manifest}"
            )
            .quiet()
            .run()?;
        }
        let used = cmd!(shell, "cargo pkgid --manifest-path {manifest} rayon-core").read()?;
        Ok(used.contains("executor-rayon"))
    }

    fn our_crate(&self, name: &str) -> Result<Value> {
        let path = self.workspace.shell.current_dir().join("crates").join(name);
        Ok(Value::try_from(path)?)
    }

    /// Has cargo download a release, and reads it.
    fn fetch(&self, package: &str, version: &str) -> Result<Files> {
        let dependency = Table::from_iter([(package.into(), format!("={version}").into())]);
        let manifest = toml! {
            dependencies = dependency

            [package]
            name = "fetch"
            edition = "2024"
        };
        let files = Files::from([("src/lib.rs".into(), Vec::new())]);
        let metadata = (cargo_metadata::MetadataCommand::new())
            .manifest_path(self.write("fetch", manifest, files)?)
            .exec()
            .with_context(|| format!("cannot fetch {package} {version}"))?;
        let found = metadata.packages.iter().find(|it| *it.name == package);
        let source = found.and_then(|it| it.manifest_path.parent());
        let source = source.with_context(|| format!("cargo did not fetch {package}"))?;
        let mut files = Files::new();
        for entry in WalkDir::new(source) {
            let path = entry?.into_path();
            if path.is_file() {
                files.insert(path.strip_prefix(source)?.into(), fs::read(&path)?);
            }
        }
        Ok(files)
    }

    /// Writes a package that is a workspace of its own, and returns its manifest. A file that has
    /// not changed is left alone, so that it is not compiled again.
    pub(super) fn write(
        &self,
        name: &str,
        mut manifest: Table,
        mut files: Files,
    ) -> Result<PathBuf> {
        manifest.insert("workspace".into(), Table::new().into());
        files.insert("Cargo.toml".into(), manifest.to_string().into());
        let package = self.root.join(name);
        for (path, contents) in files {
            let path = package.join(path);
            if !fs::read(&path).is_ok_and(|old| old == contents) {
                self.workspace.shell.write_file(path, contents)?;
            }
        }
        Ok(package.join("Cargo.toml"))
    }
}

fn text(files: &Files, path: &str) -> Result<String> {
    let bytes = files.get(Path::new(path));
    let bytes = bytes.with_context(|| format!("the package has no {path}"))?;
    Ok(String::from_utf8(bytes.clone())?)
}

/// Keeps the test with that full name from being compiled.
fn without_test(source: &str, test: &str) -> Result<String> {
    let start = format!("fn {}(", test.rsplit("::").next().unwrap_or(test));
    let count = source.matches(&start).count();
    ensure!(count == 1, "{test} is defined {count} times, not once");
    Ok(source.replace(&start, &format!("#[cfg(any())] {start}")))
}

#[cfg(test)]
mod tests {
    use super::without_test;

    #[test]
    fn only_the_named_test_is_removed_and_it_must_exist() {
        let source = "#[test] fn stop() {} #[test] fn stop_all() {}";
        let expected = "#[test] #[cfg(any())] fn stop() {} #[test] fn stop_all() {}";
        assert_eq!(without_test(source, "test::stop").unwrap(), expected);
        assert!(without_test(source, "test::start").is_err());
    }
}
