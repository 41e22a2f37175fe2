//! A copy of the workspace in which faults can do no harm. It is kept, so that builds are incremental.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xshell::Shell;

use crate::workspace::Workspace;

/// What cargo needs. A crate may include a page of the manual.
const COPIED: [&str; 7] = [
    "Cargo.toml",
    "Cargo.lock",
    "rust-toolchain.toml",
    "README.md",
    "crates",
    "docs",
    "xtask",
];

pub(super) struct Scratch {
    pub(super) workspace: Workspace,
    /// Two runs at once would see each other's faults.
    _lock: File,
}

impl Scratch {
    /// Brings the copy in `target/NAME` up to date, which also undoes the fault of a run that was
    /// cut short. The files of `contents` are added, or take the place of the originals.
    pub(super) fn of(
        original: &Workspace,
        name: &str,
        mut contents: BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<Self> {
        let target_dir = original.target_dir.join(name);
        let shell = Shell::new()?;
        shell.change_dir(shell.create_dir(target_dir.join("source"))?);
        let lock = File::create(target_dir.join("lock"))?;
        (lock.try_lock()).with_context(|| format!("another run is using {target_dir}"))?;

        let (from, to) = (original.shell.current_dir(), shell.current_dir());
        for file in files(&from)? {
            let bytes = original.shell.read_binary_file(&file)?;
            contents.entry(file).or_insert(bytes);
        }
        for stale in files(&to)?.iter().filter(|it| !contents.contains_key(*it)) {
            shell.remove_path(stale)?;
        }
        for (file, bytes) in contents {
            if fs::read(to.join(&file)).ok().as_ref() != Some(&bytes) {
                shell.write_file(file, bytes)?;
            }
        }
        let members = original.members.clone();
        Ok(Self {
            workspace: Workspace {
                shell,
                members,
                target_dir,
            },
            _lock: lock,
        })
    }

    /// Calls `build` while each file holds the text beside it.
    pub(super) fn with_files<R>(
        &self,
        files: &[(&Path, String)],
        build: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let (shell, mut originals) = (&self.workspace.shell, Vec::new());
        for (file, text) in files {
            originals.push((file, shell.read_binary_file(file)?));
            shell.write_file(file, text)?;
        }
        let result = build();
        for (file, original) in originals {
            shell.write_file(file, original)?;
        }
        result
    }
}

/// The sources under `root`, relative to it.
fn files(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let tops = COPIED.iter().map(|top| root.join(top));
    for top in tops.filter(|top| top.exists()) {
        let walk = WalkDir::new(top).into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != "target") {
            let path = entry?.into_path();
            if path.is_file() {
                files.push(path.strip_prefix(root)?.to_owned());
            }
        }
    }
    Ok(files)
}
