//! Writes a module for each Markdown file, with that file as its documentation.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::{DirEntry, WalkDir};

fn main() -> Result<(), Box<dyn Error>> {
    // Cargo reruns a script whose input is missing, so a new page is found wherever it is put.
    println!("cargo::rerun-if-changed=never-exists");

    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let mut modules = String::new();
    for page in pages(&root)? {
        let name = page.strip_prefix(&root)?.display().to_string();
        if fs::read_to_string(&page)?.lines().any(opens_ignored_block) {
            let complaint = format!("{name} has an `ignore` block; make it compile, as `no_run`");
            writeln!(modules, "compile_error!({complaint:?});")?;
        }
        let module = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        writeln!(
            modules,
            "#[doc = include_str!({page:?})] mod r#{module} {{}}"
        )?;
    }
    let out = Path::new(&env::var("OUT_DIR")?).join("pages.rs");
    Ok(fs::write(out, modules)?)
}

fn pages(root: &Path) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let is_ours = |entry: &DirEntry| !["target", ".git"].iter().any(|it| entry.file_name() == *it);
    let entries = WalkDir::new(root).sort_by_file_name().into_iter();
    let paths = entries
        .filter_entry(is_ours)
        .map(|it| it.map(DirEntry::into_path));
    let mut paths = paths.collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "md"));
    Ok(paths)
}

/// Rustdoc would pass such a block without compiling it.
fn opens_ignored_block(line: &str) -> bool {
    let line = line.trim_start();
    (line.starts_with("```") || line.starts_with("~~~")) && line.contains("ignore")
}
