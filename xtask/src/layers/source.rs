//! Parses a crate into modules: the names that each defines or imports, and the paths that it uses.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, ItemMod, Meta, UseTree, Visibility};

/// The index of the crate's root among its modules.
pub(super) const ROOT: usize = 0;

pub(super) type Segments = Vec<String>;

#[derive(Default)]
pub(super) struct Module {
    /// Without `crate`, so the root's is empty.
    pub(super) path: Segments,
    /// Relative to the folder of the crate's root.
    pub(super) file: String,
    pub(super) parent: Option<usize>,
    /// A name has several meanings if `cfg`s or namespaces tell them apart.
    pub(super) names: BTreeMap<String, Vec<Meaning>>,
    pub(super) globs: Vec<Segments>,
    /// Each path in its code or its private imports, with the line. A re-export is no use.
    pub(super) uses: Vec<(Segments, usize)>,
}

pub(super) enum Meaning {
    Module(usize),
    /// An item that this module defines.
    ItemOf(usize),
    Import(Segments),
}

/// The modules of the crate whose root is this file, without those that only tests have.
pub(super) fn read(root: &Path) -> Result<Vec<Module>> {
    let folder = root.parent().context("the root is not a file")?;
    let mut reader = Reader {
        top: folder,
        modules: vec![Module::default()],
    };
    reader.read_file(ROOT, root, folder)?;
    Ok(reader.modules)
}

struct Reader<'a> {
    top: &'a Path,
    modules: Vec<Module>,
}

impl Reader<'_> {
    /// `folder` is where the files of its children lie.
    fn read_file(&mut self, module: usize, file: &Path, folder: &Path) -> Result<()> {
        let name = file.strip_prefix(self.top).unwrap_or(file).display();
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {name}"))?;
        let syntax = syn::parse_file(&text).with_context(|| format!("cannot parse {name}"))?;
        self.modules[module].file = name.to_string().replace('\\', "/");
        if is_for_tests(&syntax.attrs) {
            return Ok(());
        }
        self.read_items(module, &syntax.items, folder)
    }

    fn read_items(&mut self, module: usize, items: &[Item], folder: &Path) -> Result<()> {
        for item in items {
            let (attributes, name) = describe(item);
            if is_for_tests(attributes) {
                continue;
            }
            if let Item::Mod(child) = item {
                self.read_child(module, child, folder)?;
                continue;
            }
            if let Some(name) = name {
                self.modules[module].bind(name, Meaning::ItemOf(module));
                if (attributes.iter()).any(|it| it.path().is_ident("macro_export")) {
                    self.modules[ROOT].bind(name, Meaning::ItemOf(module));
                }
            }
            self.modules[module].visit_item(item);
        }
        Ok(())
    }

    fn read_child(&mut self, parent: usize, child: &ItemMod, folder: &Path) -> Result<()> {
        let own_folder = folder.join(child.ident.to_string());
        if let Some((_, items)) = &child.content {
            let module = self.add(parent, &child.ident);
            return self.read_items(module, items, &own_folder);
        }
        let chosen = Vec::from_iter(child.attrs.iter().filter_map(chosen_path));
        for path in &chosen {
            let file = self.top.join(&self.modules[parent].file);
            let (module, file) = (self.add(parent, &child.ident), file.with_file_name(path));
            self.read_file(module, &file, file.parent().unwrap_or(folder))?;
        }
        let usual: [PathBuf; 2] = [own_folder.with_extension("rs"), own_folder.join("mod.rs")];
        let file = usual.iter().find(|file| file.exists());
        if file.is_some() || chosen.is_empty() {
            let module = self.add(parent, &child.ident);
            self.read_file(module, file.unwrap_or(&usual[0]), &own_folder)?;
        }
        Ok(())
    }

    fn add(&mut self, parent: usize, name: &Ident) -> usize {
        let index = self.modules.len();
        self.modules[parent].bind(name, Meaning::Module(index));
        let Module { path, file, .. } = &self.modules[parent];
        self.modules.push(Module {
            path: [path.clone(), vec![name.to_string()]].concat(),
            file: file.clone(),
            parent: Some(parent),
            ..Module::default()
        });
        index
    }
}

impl Module {
    fn bind(&mut self, name: &impl ToString, meaning: Meaning) {
        let meanings = self.names.entry(name.to_string()).or_default();
        meanings.push(meaning);
    }

    fn import(&mut self, mut path: Segments, tree: &UseTree, is_private: bool) {
        let (last, alias) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                let trees = group.items.iter();
                return trees.for_each(|tree| self.import(path.clone(), tree, is_private));
            }
            UseTree::Glob(glob) => {
                let line = glob.star_token.span.start().line;
                self.uses.extend(is_private.then(|| (path.clone(), line)));
                return self.globs.push(path);
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        if is_private {
            self.uses.push((path.clone(), last.span().start().line));
        }
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.bind(&name, Meaning::Import(path));
        }
    }

    /// Finds the paths in a macro, whose tokens need not parse as Rust.
    fn scan(&mut self, tokens: TokenStream) {
        let mut before = String::new();
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) => {
                    let ends_operator = mark.spacing() == Spacing::Alone;
                    if before.ends_with(' ') {
                        before.clear();
                    }
                    before.push(mark.as_char());
                    before.extend(ends_operator.then_some(' '));
                    continue;
                }
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Ident(word) => match (before.trim_end(), self.uses.last_mut()) {
                    ("::", Some((path, _))) => path.push(word.to_string()),
                    // A field, a method or a variable of the macro.
                    ("." | "$", _) if word != "crate" => {}
                    _ => (self.uses).push((vec![word.to_string()], word.span().start().line)),
                },
                TokenTree::Literal(_) => {}
            }
            before.clear();
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if is_for_tests(describe(item).0) => {}
            Item::Use(it) if it.leading_colon.is_some() => {}
            Item::Use(it) => {
                let is_private = matches!(it.vis, Visibility::Inherited);
                self.import(Vec::new(), &it.tree, is_private);
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(it) if is_for_tests(&it.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if let (None, Some(first)) = (&path.leading_colon, path.segments.first()) {
            let segments = path.segments.iter().map(|it| it.ident.to_string());
            let line = first.ident.span().start().line;
            self.uses.push((segments.collect(), line));
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    // Neither a doc comment nor `pub(in path)` uses what it names.
    fn visit_attribute(&mut self, _: &Attribute) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// An item's attributes, and the name that it defines.
fn describe(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(it) => (&it.attrs, Some(&it.ident)),
        Item::Enum(it) => (&it.attrs, Some(&it.ident)),
        Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
        Item::Impl(it) => (&it.attrs, None),
        Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
        Item::Mod(it) => (&it.attrs, None),
        Item::Static(it) => (&it.attrs, Some(&it.ident)),
        Item::Struct(it) => (&it.attrs, Some(&it.ident)),
        Item::Trait(it) => (&it.attrs, Some(&it.ident)),
        Item::Type(it) => (&it.attrs, Some(&it.ident)),
        Item::Union(it) => (&it.attrs, Some(&it.ident)),
        Item::Use(it) => (&it.attrs, None),
        _ => (&[], None),
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => needs_test(list.tokens.clone()),
        _ => false,
    })
}

/// Whether one of these conditions, which must all hold, holds only in tests.
fn needs_test(conditions: TokenStream) -> bool {
    let mut tokens = conditions.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match (token.to_string().as_str(), tokens.peek()) {
            ("test" | "doctest", _) => return true,
            ("all", Some(TokenTree::Group(inner))) if needs_test(inner.stream()) => return true,
            _ => {}
        }
    }
    false
}

/// The file in `#[path = "..."]`, also under a `cfg_attr`.
fn chosen_path(attribute: &Attribute) -> Option<String> {
    match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let tokens = list.tokens.clone().into_iter();
            let after_condition = tokens.skip_while(|it| it.to_string() != ",").skip(1);
            path_in(&syn::parse2(after_condition.collect()).ok()?)
        }
        meta => path_in(meta),
    }
}

fn path_in(meta: &Meta) -> Option<String> {
    match meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            syn::Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Str(file),
                ..
            }) => Some(file.value()),
            _ => None,
        },
        _ => None,
    }
}
