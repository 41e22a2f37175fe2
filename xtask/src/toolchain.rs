//! The compilers beside the workspace's own, which `.ci/run` installs.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Cmd, cmd};

use crate::workspace::Workspace;

pub(crate) struct Toolchain {
    version: &'static str,
    /// The folder of its `cargo` and `rustc`.
    bin: PathBuf,
}

impl Toolchain {
    /// Looks where `.ci/run` installs it, and then asks rustup.
    pub(crate) fn find(Workspace { shell, .. }: &Workspace, version: &'static str) -> Result<Self> {
        let cache = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty());
        let cache = (cache.map(PathBuf::from)).or_else(|| Some(env::home_dir()?.join(".cache")));
        let installed = cache.map(|it| it.join(format!("executor-ci/rust-{version}/bin")));
        let from_rustup = || {
            let which = cmd!(shell, "rustup which --toolchain {version} rustc");
            let rustc = which.env("RUSTUP_AUTO_INSTALL", "0").ignore_stderr().read();
            Some(PathBuf::from(rustc.ok()?).parent()?.to_owned())
        };
        let bin = installed.filter(|it| it.is_dir()).or_else(from_rustup);
        let bin = bin.with_context(|| {
            format!("Rust {version} is not installed; `.ci/run` installs it, and so does rustup")
        })?;
        Ok(Self { version, bin })
    }

    /// A cargo subcommand on the libraries.
    pub(crate) fn cargo<'a>(&self, workspace: &'a Workspace, subcommand: &str) -> Result<Cmd<'a>> {
        let Self { version, bin } = self;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(
            [bin.clone()]
                .into_iter()
                .chain(env::split_paths(&inherited)),
        )?;
        let cargo = bin.join("cargo");
        let target_dir = workspace.target_dir.join(format!("rust-{version}"));
        Ok(cmd!(
            workspace.shell,
            "{cargo} {subcommand} --locked --target-dir {target_dir}"
        )
        .args((workspace.libraries()).map(|it| format!("--package={}", it.name)))
        .env("PATH", path)
        .env("RUSTC", bin.join("rustc"))
        .env("RUSTDOC", bin.join("rustdoc"))
        .env("CARGO_PROFILE_DEV_DEBUG", "false"))
    }
}
