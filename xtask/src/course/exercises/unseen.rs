//! Finds an answer's uses of std's locks, atomics, threads and clock.
//!
//! Loom cannot see those, so it would pass an answer with a race, or hang on a correct one.

use syn::visit::{self, Visit};
use syn::{Ident, UseTree};

/// The paths in `source` that loom cannot see, each with its line. A syntax error is left to rustc.
pub(super) fn uses(source: &str) -> Vec<String> {
    let mut finder = Finder::default();
    if let Ok(file) = syn::parse_file(source) {
        finder.visit_file(&file);
    }
    finder.found
}

#[derive(Default)]
struct Finder {
    /// The part of a `use` that leads to the tree being visited.
    prefix: Vec<Ident>,
    found: Vec<String>,
}

impl Finder {
    fn look_at(&mut self, path: &[Ident]) {
        let names = Vec::from_iter(path.iter().map(Ident::to_string));
        let is_unseen = match Vec::from_iter(names.iter().map(String::as_str))[..] {
            [_, "sync", "Arc" | "Weak", ..] | [_, "thread", "panicking" | "Result"] => false,
            ["std" | "core", "sync" | "thread", ..] => true,
            ["std", "time", "Instant" | "SystemTime", ..] => true,
            _ => false,
        };
        if is_unseen {
            let line = path[path.len() - 1].span().start().line;
            self.found
                .push(format!("line {line}: {}", names.join("::")));
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_use_tree(&mut self, tree: &UseTree) {
        let depth = self.prefix.len();
        match tree {
            UseTree::Path(it) => self.prefix.push(it.ident.clone()),
            UseTree::Name(it) => self.prefix.push(it.ident.clone()),
            UseTree::Rename(it) => self.prefix.push(it.ident.clone()),
            _ => {}
        }
        match tree {
            UseTree::Path(_) | UseTree::Group(_) => visit::visit_use_tree(self, tree),
            _ => self.look_at(&self.prefix.clone()),
        }
        self.prefix.truncate(depth);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.look_at(&Vec::from_iter(
            path.segments.iter().map(|it| it.ident.clone()),
        ));
        visit::visit_path(self, path);
    }
}

#[cfg(test)]
mod tests {
    use super::uses;

    #[test]
    fn imports_and_paths_are_found() {
        let source = "use std::{mem, sync::{Arc, Mutex as M}};\nfn f() { std::thread::sleep(d) }";
        assert_eq!(
            uses(source),
            ["line 1: std::sync::Mutex", "line 2: std::thread::sleep"]
        );
    }

    #[test]
    fn the_grader_s_own_and_comments_are_not() {
        let source = "use grader::sync::Mutex; use std::time::Duration; // std::sync::Mutex";
        assert_eq!(uses(source), [""; 0]);
    }
}
