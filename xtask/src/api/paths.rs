//! Replaces the path of an item's definition with the path by which users know it.
//!
//! Rustdoc names another crate's item by the private modules in which it lies, so moving a file in
//! core would otherwise change the listing of every crate above.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct PublicPaths {
    /// The libraries' public modules, their roots included.
    modules: BTreeSet<String>,
    /// The shortest public path for each definition.
    items: BTreeMap<String, String>,
}

impl PublicPaths {
    /// Learns from a line of a listing, and from the path at which its item is defined.
    pub(super) fn learn(&mut self, line: &str, definition: Option<String>) {
        let declared = |kind: &str| {
            let (_, rest) = line.split_once(&format!("pub {kind} "))?;
            Some(pieces(rest).next()?.trim_end_matches(':').to_owned())
        };
        self.modules.extend(declared("mod"));
        let kinds = ["struct", "enum", "union", "type", "trait", "unsafe trait"];
        if let (Some(path), Some(definition)) = (kinds.into_iter().find_map(declared), definition) {
            let rank = |path: &String| (path.matches("::").count(), path.clone());
            let known = self.items.entry(definition).or_insert(path.clone());
            if rank(&path) < rank(known) {
                *known = path;
            }
        }
    }

    pub(super) fn rewrite(&self, line: &str) -> String {
        String::from_iter(pieces(line).map(|piece| {
            let path = piece.trim_end_matches(':');
            self.public_form(path) + &piece[path.len()..]
        }))
    }

    /// An item of ours that has no public path gets `_` for its modules.
    fn public_form(&self, path: &str) -> String {
        let segments = Vec::from_iter(path.split("::"));
        let item = segments
            .iter()
            .position(|it| it.starts_with(char::is_uppercase));
        let (module, rest) = segments.split_at(item.unwrap_or(segments.len() - 1));
        let Some(library) = module.first().filter(|it| self.modules.contains(**it)) else {
            return path.to_owned();
        };
        let module = module.join("::");
        match self.items.get(&format!("{module}::{}", rest[0])) {
            Some(public) => [&[public.as_str()], &rest[1..]].concat().join("::"),
            None if self.modules.contains(&module) => path.to_owned(),
            None => format!("{library}::_::{}", rest.join("::")),
        }
    }
}

/// The text, cut into its paths and what lies between them.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_path = |it: char| it.is_alphanumeric() || it == '_' || it == ':';
    std::iter::from_fn(move || {
        let kind = is_in_path(text.chars().next()?);
        let end = text.find(|it| is_in_path(it) != kind);
        let piece;
        (piece, text) = text.split_at(end.unwrap_or(text.len()));
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::PublicPaths;

    fn signature_with_task_in(module: &str) -> String {
        let (mut paths, definition) = (PublicPaths::default(), format!("low::{module}::Task"));
        paths.learn("pub mod low", None);
        paths.learn("pub mod low::prelude", None);
        paths.learn(
            "pub trait low::prelude::Task: Send",
            Some(definition.clone()),
        );
        paths.learn("pub trait low::Task: Send", Some(definition.clone()));
        paths.rewrite(&format!(
            "pub fn low::prelude::f<T: {definition}>(low::{module}::Hidden) -> core::option::Option<{definition}::Output>"
        ))
    }

    #[test]
    fn moving_an_item_changes_no_signature() {
        for module in ["task", "a::b", "prelude::inner"] {
            assert_eq!(
                signature_with_task_in(module),
                "pub fn low::prelude::f<T: low::Task>(low::_::Hidden) -> core::option::Option<low::Task::Output>"
            );
        }
    }
}
