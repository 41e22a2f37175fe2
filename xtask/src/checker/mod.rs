//! Building and running tests with the `sync` facade switched to a checker.

mod listing;
mod suite;

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};
use cargo_metadata::Package;
use serde::Deserialize;
use xshell::{Cmd, cmd};

use crate::workspace::Workspace;

/// The models search further when this is set.
pub(crate) const FULL_VARIABLE: &str = "EXECUTOR_MODELS_FULL";

/// The cargo profiles for the quick bounds, and for the full ones.
pub(crate) const PROFILE: &str = "models";
const FULL_PROFILE: &str = "models-full";

/// For a plain `loom::model`, which has no bound of its own.
pub(crate) const PREEMPTIONS: (&str, &str) = ("LOOM_MAX_PREEMPTIONS", "2");

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Checker {
    #[default]
    Loom,
    Shuttle,
}

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Run only the models whose names contain this
    filter: Option<String>,
    /// Search further: finds more, and takes far longer
    #[arg(long)]
    full: bool,
    /// Run the quick set too, and write docs/models.md (loom only)
    #[arg(long, requires = "full", conflicts_with = "filter")]
    update: bool,
}

impl Checker {
    /// It also names the test targets, and ends the name of the cfg.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Loom => "loom",
            Self::Shuttle => "shuttle",
        }
    }

    /// Runs the models of every crate.
    pub(crate) fn run(self, workspace: &Workspace, args: &Args) -> Result<()> {
        ensure!(
            self == Self::Loom || !args.update,
            "only loom's models have a listing to update"
        );
        let filter = args.filter.as_deref().unwrap_or_default();
        let profile = if args.full { FULL_PROFILE } else { PROFILE };
        let cargo = |subcommand| self.cargo_with(workspace, subcommand, profile);
        let models = suite::list(cargo("build")?, filter)?;
        ensure!(
            !models.is_empty(),
            "no {} model has a name that contains {filter:?}",
            self.name(),
        );
        if self == Self::Shuttle {
            let test = cargo("test")?.args(["--", "--nocapture", filter]);
            return Ok(match args.full {
                true => test.env(FULL_VARIABLE, "1").run(),
                false => test.env_remove(FULL_VARIABLE).run(),
            }?);
        }
        if !args.update {
            return suite::run(&models, bounds(args.full)).map(drop);
        }
        let quick = suite::run(&models, bounds(false))?;
        let deeper = quick.iter().filter(|it| it.has_higher_full_bound());
        let deeper = Vec::from_iter(deeper.map(|outcome| outcome.model.clone()));
        let page = listing::page(&quick, &suite::run(&deeper, bounds(true))?);
        workspace.shell.write_file(listing::PATH, page)?;
        println!("wrote {}", listing::PATH);
        Ok(())
    }

    /// A cargo subcommand on the models of every crate.
    pub(crate) fn cargo<'a>(self, workspace: &'a Workspace, subcommand: &str) -> Result<Cmd<'a>> {
        self.cargo_with(workspace, subcommand, PROFILE)
    }

    fn cargo_with<'a>(
        self,
        workspace: &'a Workspace,
        subcommand: &str,
        profile: &str,
    ) -> Result<Cmd<'a>> {
        let name = self.name();
        let modelled = workspace.members.iter().filter(|it| self.has_models(it));
        let packages: Vec<_> = modelled.map(|member| member.name.as_str()).collect();
        ensure!(
            !packages.is_empty(),
            "no crate has a test target named `{name}` (tests/{name}/main.rs)"
        );
        Ok(self.cargo_on(workspace, subcommand, profile, &packages))
    }

    /// A cargo subcommand on the models of `packages`.
    pub(crate) fn cargo_on<'a>(
        self,
        workspace: &'a Workspace,
        subcommand: &str,
        profile: &str,
        packages: &[&str],
    ) -> Cmd<'a> {
        let name = self.name();
        // A folder of its own, since a change of flags rebuilds everything.
        let target_dir = workspace.target_dir.join(name);
        let flags = env::var("RUSTFLAGS").unwrap_or_default();
        cmd!(
            workspace.shell,
            "cargo {subcommand} --profile {profile} --test {name} --target-dir {target_dir}"
        )
        .args(packages.iter().map(|it| format!("--package={it}")))
        .env("RUSTFLAGS", format!("{flags} --cfg executor_{name}"))
        .envs([PREEMPTIONS])
    }

    fn has_models(self, member: &Package) -> bool {
        let mut targets = member.targets.iter();
        targets.any(|target| target.is_test() && target.name == self.name())
    }
}

/// Sets a model's command to its quick bounds or its full ones.
fn bounds(is_full: bool) -> impl Fn(&mut Command) {
    move |command| {
        command.envs([PREEMPTIONS]).env_remove(FULL_VARIABLE);
        command.envs(is_full.then_some((FULL_VARIABLE, "1")));
    }
}
