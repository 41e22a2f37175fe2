//! What every command needs: the workspace's crates, and a shell at its root.

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use cargo_metadata::{MetadataCommand, Package};
use xshell::Shell;

pub(crate) struct Workspace {
    pub(crate) shell: Shell,
    pub(crate) members: Vec<Package>,
    pub(crate) target_dir: Utf8PathBuf,
}

impl Workspace {
    /// The workspace that the current directory is in.
    pub(crate) fn load() -> Result<Self> {
        let metadata = MetadataCommand::new()
            .no_deps()
            .exec()
            .context("cannot read the workspace's manifests")?;
        let shell = Shell::new()?;
        shell.change_dir(&metadata.workspace_root);
        Ok(Self {
            shell,
            members: metadata.packages,
            target_dir: metadata.target_directory,
        })
    }

    /// The crates that users depend on.
    pub(crate) fn libraries(&self) -> impl Iterator<Item = &Package> {
        self.members.iter().filter(|it| it.publish.is_none())
    }
}
