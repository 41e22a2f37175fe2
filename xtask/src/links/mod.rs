//! `cargo xtask links`: whatever a Markdown file points to in this repository is there.
//!
//! That is each relative link and its anchor; the name in a link like ``[`Type::name`](file.rs)``;
//! and the seeded bug or scenario that a command names. Links to other sites are not followed.

mod page;
#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use crate::seeded_bugs;
use crate::workspace::Workspace;
use page::{Page, Reference};

pub(crate) fn run(workspace: &Workspace) -> Result<()> {
    let root = workspace.shell.current_dir();
    let repository = Repository {
        bugs: seeded_bugs::names(&root)?,
        root: root.canonicalize()?,
    };
    let files = repository.markdown_files()?;
    let mut problems = Vec::new();
    for file in &files {
        problems.extend(repository.problems_in(file)?);
    }
    ensure!(
        problems.is_empty(),
        "the docs point to what is not there:\n  {}",
        problems.join("\n  ")
    );
    eprintln!("the links in {} Markdown files are sound", files.len());
    Ok(())
}

struct Repository {
    root: PathBuf,
    bugs: Vec<String>,
}

impl Repository {
    fn markdown_files(&self) -> Result<Vec<PathBuf>> {
        let is_ours = |entry: &DirEntry| {
            entry.depth() == 0 || !["target", ".git"].iter().any(|it| entry.file_name() == *it)
        };
        let entries = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        let paths = entries
            .filter_entry(is_ours)
            .map(|it| it.map(DirEntry::into_path));
        let mut paths = paths.collect::<Result<Vec<_>, _>>()?;
        paths.retain(|path| has_extension(path, "md"));
        Ok(paths)
    }

    fn problems_in(&self, file: &Path) -> Result<Vec<String>> {
        let name = file.strip_prefix(&self.root)?.display();
        let references = Page::parse(&read(file)?).references.into_iter();
        let problems = references.filter_map(|(line, reference)| {
            let checked = match reference {
                Reference::Link { url, code } => {
                    self.check_link(file, &url, code.as_deref()).context(url)
                }
                Reference::Undefined(label) => Err(anyhow!("nothing defines [{label}]")),
                Reference::Code(code) => self.check_command(&code),
            };
            Some(format!("{name}:{line}: {:#}", checked.err()?))
        });
        Ok(problems.collect())
    }

    fn check_link(&self, from: &Path, url: &str, code: Option<&str>) -> Result<()> {
        let (path, anchor) = url.split_once('#').unwrap_or((url, ""));
        if path.contains(':') || path.starts_with("//") {
            return Ok(());
        }
        let path = percent_decode_str(path).decode_utf8()?;
        let target = match path.strip_prefix('/') {
            Some(from_root) => self.root.join(from_root),
            None if path.is_empty() => from.to_owned(),
            None => from.with_file_name(&*path),
        };
        let target = target.canonicalize().ok().context("no such file")?;
        ensure!(target.starts_with(&self.root), "it leaves the repository");

        if !anchor.is_empty() {
            ensure!(
                has_extension(&target, "md"),
                "only Markdown files have anchors that last"
            );
            let anchor = percent_decode_str(anchor).decode_utf8()?;
            ensure!(
                Page::parse(&read(&target)?).anchors.contains(&*anchor),
                "no such heading"
            );
        }
        match code.and_then(|code| code.rsplit("::").next()) {
            Some(item) if has_extension(&target, "rs") && item.chars().all(is_in_name) => {
                let text = read(&target)?;
                let mut names = text.split(|it| !is_in_name(it));
                let is_the_file = path.split(['/', '.']).any(|part| part == item);
                ensure!(
                    is_the_file || names.any(|name| name == item),
                    "it has no `{item}`"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn check_command(&self, code: &str) -> Result<()> {
        // Options are passed over, and a word in capitals stands for the reader's own.
        let words = code.split_whitespace().take_while(|word| *word != "#");
        let words = Vec::from_iter(words.filter(|word| !word.starts_with('-')));
        let is_literal = |word: &str| word.starts_with(|it: char| it.is_lowercase());
        match words[..] {
            ["cargo", "xtask", "seeded-bugs", filter, ..] if is_literal(filter) => {
                let exists = self.bugs.iter().any(|bug| bug.contains(filter));
                ensure!(exists, "no seeded bug is called {filter}");
            }
            [.., "executor-lab", "show", file, name] if is_literal(file) && is_literal(name) => {
                let heading = format!("scenario {name}");
                let exists = read(&self.root.join(file))?.lines().any(|it| it == heading);
                ensure!(exists, "{file} has no {heading}");
            }
            _ => {}
        }
        Ok(())
    }
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
