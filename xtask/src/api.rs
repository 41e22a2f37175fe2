//! `cargo xtask api`: the listings in `docs/api/` say exactly what the libraries make public.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use public_api::{PublicApi, PublicItem};
use similar::TextDiff;
use xshell::cmd;

use crate::workspace::Workspace;

const LISTINGS: &str = "docs/api";

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Rewrite the listings from the code
    #[arg(long)]
    update: bool,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let shell = &workspace.shell;
    let listings = list(workspace)?;
    if args.update {
        shell.remove_path(LISTINGS)?;
    }
    let mut changes = String::new();
    for (name, listing) in &listings {
        let path = format!("{LISTINGS}/{name}.txt");
        if args.update {
            shell.write_file(&path, listing)?;
        }
        let committed = match shell.path_exists(&path) {
            true => shell.read_file(&path)?,
            false => String::new(),
        };
        changes += &difference(&path, &committed, listing);
    }
    ensure!(
        changes.is_empty(),
        "the public API has changed; if you meant it, run `cargo xtask api --update`\n{changes}"
    );
    eprintln!("{} crates match {LISTINGS}", listings.len());
    Ok(())
}

/// Each library's name, and its public items with all features on, one to a line.
fn list(workspace: &Workspace) -> Result<Vec<(&str, String)>> {
    let names: Vec<_> = (workspace.libraries().map(|it| it.name.as_str())).collect();
    let packages = names.iter().flat_map(|name| ["--package", name]);
    let target = workspace.target_dir.join("api");
    // Rustdoc's JSON is unstable. A folder of its own, since that switch rebuilds everything.
    cmd!(
        workspace.shell,
        "cargo doc --quiet --lib --no-deps --all-features --target-dir {target} {packages...}"
    )
    .env("RUSTC_BOOTSTRAP", "1")
    .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
    .run()?;

    let list_one = |name: &str| {
        let json = target.join(format!("doc/{}.json", name.replace('-', "_")));
        let api = public_api::Builder::from_rustdoc_json(&json)
            .omit_blanket_impls(true)
            .include_function_parameter_names(true)
            .build()
            .with_context(|| format!("cannot read {json}"))?;
        anyhow::Ok(condense(&api))
    };
    (names.into_iter().map(|name| Ok((name, list_one(name)?)))).collect()
}

/// Leaves out what other lines imply, such as the methods in a trait's `impl`.
fn condense(api: &PublicApi) -> String {
    let trait_impls: HashSet<_> = (api.items())
        .filter(|item| is_trait_impl(&item.to_string()))
        .map(PublicItem::id)
        .collect();
    let mut listing = String::new();
    let mut seen = HashSet::new();
    for item in api.items() {
        let line = item.to_string();
        let is_in_impl = item.parent_id().is_some_and(|it| trait_impls.contains(&it));
        let is_implied = is_in_impl && line.starts_with("pub fn ");
        let is_repeated = is_trait_impl(&line) && !seen.insert(line.clone());
        if !is_implied && !is_repeated && !is_noise(&line) {
            listing += &(line + "\n");
        }
    }
    listing
}

fn is_trait_impl(line: &str) -> bool {
    line.starts_with("impl") && line.contains(" for ")
}

/// Whether it is an auto trait that stable Rust cannot name, or a method seen through a prelude.
fn is_noise(line: &str) -> bool {
    let traits = ["Freeze", "UnsafeUnpin", "StructuralPartialEq"];
    (traits.iter()).any(|name| line.contains(&format!("core::marker::{name} for ")))
        || line.starts_with("pub fn ") && line.contains("::prelude::")
}

/// Empty if the two have the same lines.
fn difference(path: &str, committed: &str, actual: &str) -> String {
    let committed = committed
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n");
    TextDiff::from_lines(committed.as_str(), actual)
        .unified_diff()
        .context_radius(0)
        .header(path, "the code")
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_shows_what_went_and_what_came() {
        let shown = difference(
            "a.txt",
            "pub fn a()\npub fn b()\n",
            "pub fn a()\npub fn c()\n",
        );
        assert!(shown.starts_with("--- a.txt\n"), "{shown}");
        assert!(shown.ends_with("-pub fn b()\n+pub fn c()\n"), "{shown}");
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_are_no_difference() {
        assert_eq!(difference("", "\u{feff}pub fn a()\r\n", "pub fn a()\n"), "");
    }

    #[test]
    fn stable_auto_traits_and_a_prelude_s_traits_are_listed() {
        assert!(is_noise("impl !core::marker::Freeze for a::B"));
        assert!(!is_noise("impl !core::marker::Send for a::B"));
        assert!(is_noise("pub fn a::prelude::B::c()"));
        assert!(!is_noise("pub trait a::prelude::B"));
    }
}
