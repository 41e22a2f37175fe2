//! Follows each path through imports and re-exports to the file that defines it.
//!
//! Types are not inferred, so a call of a method counts only through its type or trait.

use std::collections::BTreeMap;

use super::source::{Meaning, Module, ROOT};

/// One module's use of an item that another defines.
pub(super) struct Import<'a> {
    pub(super) from: &'a Module,
    pub(super) to: &'a Module,
    pub(super) path: String,
    pub(super) line: usize,
}

/// The first use of each path that leads to another file.
pub(super) fn find(modules: &[Module]) -> Vec<Import<'_>> {
    let mut imports = Vec::new();
    for (index, from) in modules.iter().enumerate() {
        let mut lines = BTreeMap::new();
        for (path, line) in &from.uses {
            lines.entry(path).or_insert(*line);
        }
        let mut resolver = Resolver {
            modules,
            under_way: Vec::new(),
        };
        for (path, line) in lines {
            for target in resolver.resolve(index, path) {
                if let Target::ItemOf(to) = target
                    && modules[to].file != from.file
                {
                    let (to, path) = (&modules[to], path.join("::"));
                    imports.push(Import {
                        from,
                        to,
                        path,
                        line,
                    });
                }
            }
        }
    }
    imports.sort_by_key(|it| (&it.from.file, it.line));
    imports
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Target {
    Module(usize),
    ItemOf(usize),
}

struct Resolver<'a> {
    modules: &'a [Module],
    /// The lookups that have not returned, since imports and globs may lead back to one.
    under_way: Vec<(usize, &'a str)>,
}

impl<'a> Resolver<'a> {
    /// Empty for a local variable, or an item of another crate.
    fn resolve(&mut self, module: usize, path: &'a [String]) -> Vec<Target> {
        let mut targets = vec![Target::Module(module)];
        for name in path {
            // A path goes on through a module in preference to a function of the same name.
            if targets.iter().any(|it| matches!(it, Target::Module(_))) {
                let scopes = targets.into_iter().filter_map(Target::module);
                targets = scopes.flat_map(|it| self.look_up(it, name)).collect();
            }
        }
        targets.sort();
        targets.dedup();
        targets
    }

    fn look_up(&mut self, module: usize, name: &'a str) -> Vec<Target> {
        let scope = &self.modules[module];
        match name {
            "crate" => return vec![Target::Module(ROOT)],
            "self" => return vec![Target::Module(module)],
            "super" => return Vec::from_iter(scope.parent.map(Target::Module)),
            _ if self.under_way.contains(&(module, name)) => return self.defined(module, name),
            _ => self.under_way.push((module, name)),
        }
        let mut targets = self.defined(module, name);
        if let Some(meanings) = scope.names.get(name) {
            for meaning in meanings {
                if let Meaning::Import(path) = meaning {
                    targets.extend(self.resolve(module, path));
                }
            }
        } else {
            for glob in &scope.globs {
                let sources = self.resolve(module, glob).into_iter();
                for source in sources.filter_map(Target::module) {
                    targets.extend(self.look_up(source, name));
                }
            }
        }
        self.under_way.pop();
        targets
    }

    /// What the name means there without any import.
    fn defined(&self, module: usize, name: &str) -> Vec<Target> {
        let meanings = self.modules[module].names.get(name).into_iter().flatten();
        Vec::from_iter(meanings.filter_map(|meaning| match *meaning {
            Meaning::Module(child) => Some(Target::Module(child)),
            Meaning::ItemOf(owner) => Some(Target::ItemOf(owner)),
            Meaning::Import(_) => None,
        }))
    }
}

impl Target {
    fn module(self) -> Option<usize> {
        match self {
            Self::Module(index) => Some(index),
            Self::ItemOf(_) => None,
        }
    }
}
