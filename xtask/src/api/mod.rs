//! `cargo xtask api`: the listings in `docs/api/` say exactly what the libraries make public, and
//! all that was released is still there.

mod paths;

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use public_api::{PublicApi, PublicItem};
use serde::Deserialize;
use similar::TextDiff;
use xshell::cmd;

use crate::workspace::Workspace;
use paths::PublicPaths;

const LISTINGS: &str = "docs/api";
const RELEASED: &str = "docs/api/released";

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Rewrite the listings from the code
    #[arg(long)]
    update: bool,
    /// Rewrite the released listings too, when making a release
    #[arg(long, requires = "update")]
    release: bool,
}

pub(crate) fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let shell = &workspace.shell;
    let listings = list(workspace)?;
    for (folder, is_rewritten) in [(LISTINGS, args.update), (RELEASED, args.release)] {
        if is_rewritten {
            let old = shell.read_dir(shell.create_dir(folder)?)?;
            (old.iter().filter(|it| it.is_file())).try_for_each(|it| shell.remove_path(it))?;
            for (name, listing) in &listings {
                shell.write_file(format!("{folder}/{name}.txt"), listing)?;
            }
        }
    }

    let mut lost = Vec::new();
    for file in shell.read_dir(RELEASED)? {
        let name = file.file_stem().unwrap_or_default();
        let listing = listings.iter().find(|it| name == it.0);
        let (released, actual) = (shell.read_file(&file)?, listing.map_or("", |it| &it.1));
        lost.extend(gone(&released, actual).into_iter().map(str::to_owned));
    }
    ensure!(
        lost.is_empty(),
        "these lines of {RELEASED} are gone, which can break a program:\n{}",
        lost.join("\n")
    );

    let mut changes = String::new();
    for (name, listing) in &listings {
        let path = format!("{LISTINGS}/{name}.txt");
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

/// The part of rustdoc's JSON that says where each item is defined.
#[derive(Deserialize)]
struct Definitions {
    paths: HashMap<u32, Definition>,
}

#[derive(Deserialize)]
struct Definition {
    path: Vec<String>,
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

    let (mut paths, mut listings) = (PublicPaths::default(), Vec::new());
    for name in names {
        let json = target.join(format!("doc/{}.json", name.replace('-', "_")));
        // Without the names of parameters, which no caller depends on.
        let api = public_api::Builder::from_rustdoc_json(&json)
            .omit_blanket_impls(true)
            .include_function_parameter_names(false)
            .build()
            .with_context(|| format!("cannot read {json}"))?;
        let definitions: Definitions = serde_json::from_str(&workspace.shell.read_file(&json)?)?;
        for item in api.items() {
            let definition = definitions.paths.get(&item.id().0);
            paths.learn(&item.to_string(), definition.map(|it| it.path.join("::")));
        }
        listings.push((name, api));
    }
    let listings = listings.iter();
    Ok(listings
        .map(|(name, api)| (*name, condense(api, &paths)))
        .collect())
}

/// Leaves out what other lines imply, such as the methods in a trait's `impl`.
fn condense(api: &PublicApi, paths: &PublicPaths) -> String {
    let trait_impls: HashSet<_> = (api.items())
        .filter(|item| is_trait_impl(&item.to_string()))
        .map(PublicItem::id)
        .collect();
    let mut lines = BTreeSet::new();
    for item in api.items() {
        let line = item.to_string();
        let is_in_impl = item.parent_id().is_some_and(|it| trait_impls.contains(&it));
        let is_implied = is_in_impl && line.starts_with("pub fn ");
        if !is_implied && !is_noise(&line) {
            let line = paths.rewrite(without_private_fields(&line));
            lines.insert((subject(&line).to_owned(), line));
        }
    }
    lines.into_iter().map(|(_, line)| line + "\n").collect()
}

/// The type or function that a line is about. Sorting by it keeps a type's lines together.
fn subject(line: &str) -> &str {
    let rest = match is_trait_impl(line) {
        true => line.split_once(" for ").map_or(line, |it| it.1),
        false => line,
    };
    let path = &rest[rest.find("executor_").unwrap_or_default()..];
    let path = path.split(['<', '(', ' ']).next().unwrap_or_default();
    let item = path.find(char::is_uppercase).unwrap_or(path.len());
    &path[..path[item..].find(':').map_or(path.len(), |end| item + end)]
}

/// A tuple struct whose fields are all private is no different from any other struct.
fn without_private_fields(line: &str) -> &str {
    let fields = line.strip_suffix("_)").and_then(|it| it.rsplit_once('('));
    match fields {
        Some((name, rest)) if name.contains("pub struct ") && !rest.contains("pub ") => name,
        _ => line,
    }
}

/// The released lines that `actual` lacks. A type may gain an auto trait, an `impl` may lose its
/// `where` clause, and a function may gain `const`.
fn gone<'a>(released: &'a str, actual: &str) -> Vec<&'a str> {
    let without_const = actual.replace("pub const fn ", "pub fn ");
    let kept: HashSet<_> = actual.lines().chain(without_const.lines()).collect();
    let is_denial = |line: &str| is_trait_impl(line) && line.contains(" !core::");
    let is_unconditional = |line: &str| {
        let head = line.split_once(" where ").filter(|_| is_trait_impl(line));
        head.is_some_and(|(head, _)| kept.contains(head))
    };
    let lines = released.trim_start_matches('\u{feff}').lines();
    Vec::from_iter(
        lines.filter(|line| !kept.contains(line) && !is_denial(line) && !is_unconditional(line)),
    )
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
    fn a_released_line_may_not_go_unless_something_stronger_takes_its_place() {
        let released = "pub fn a()\r\npub fn b()\npub const fn c()\n\
                        impl !core::marker::Sync for D\nimpl core::marker::Send for D\n";
        let actual = "pub const fn a()\npub fn b(u8)\npub fn c()\npub fn new()\n\
                      impl core::marker::Sync for D\nimpl !core::marker::Send for D\n";
        assert_eq!(
            gone(released, actual),
            [
                "pub fn b()",
                "pub const fn c()",
                "impl core::marker::Send for D"
            ]
        );
        assert_eq!(gone(released, released), [""; 0]);
        let (always, sometimes) = ("impl<T> A for B<T>", "impl<T> A for B<T> where T: A");
        assert_eq!(gone(sometimes, always), [""; 0]);
        assert_eq!(gone(always, sometimes), [always]);
    }

    #[test]
    fn private_fields_are_not_listed() {
        assert_eq!(
            without_private_fields("pub struct A<T>(_, _)"),
            "pub struct A<T>"
        );
        assert!(without_private_fields("pub struct A(pub u8, _)").ends_with("_)"));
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
