//! `cargo xtask layers`: crates, and the modules inside each library, use only those below them.
//!
//! A library lists its modules in its `Cargo.toml`, lowest first:
//!
//! ```toml
//! [package.metadata.layers]
//! order = ["sync", "time", "service::threads", "service"]
//! ```
//!
//! A module belongs to the longest entry that it lies in. The crate's root is on top, unless
//! `"crate"` is listed. No files may use each other in a circle, even within one entry.

mod crates;
mod imports;
mod rules;
mod source;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;
use serde::Deserialize;

use crate::workspace::Workspace;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Check only the modules of this library, such as `executor-core` or `core`
    library: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layers {
    order: Vec<String>,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let mut libraries = Vec::from_iter(workspace.libraries());
    let mut problems = Vec::new();
    match &args.library {
        Some(name) => {
            let names = [name.clone(), format!("executor-{name}")];
            libraries.retain(|library| names.contains(&library.name));
            ensure!(!libraries.is_empty(), "no library is called {name}");
        }
        None => problems = crates::problems(workspace),
    }
    for library in &libraries {
        let name = &library.name;
        let found = problems_in(library).with_context(|| format!("cannot check {name}"))?;
        problems.extend(found.iter().map(|problem| format!("{name}: {problem}")));
    }
    ensure!(
        problems.is_empty(),
        "the layers are broken (problems: {})\n{}",
        problems.len(),
        problems.join("\n")
    );
    eprintln!("the layers hold (libraries checked: {})", libraries.len());
    Ok(())
}

fn problems_in(library: &Package) -> Result<Vec<String>> {
    let root = library.targets.iter().find(|target| target.is_lib());
    let root = root.context("it has no library target")?;
    let layers = library.metadata.get("layers").map(Layers::deserialize);
    let layers = layers.transpose().context("[package.metadata.layers]")?;
    let modules = source::read(root.src_path.as_std_path())?;
    let order = layers.as_ref().map(|it| it.order.as_slice());
    Ok(rules::problems(&modules, order))
}
