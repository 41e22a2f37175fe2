//! The two rules inside a crate: no import leads up the order, and none leads round in a circle.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::imports::{self, Import};
use super::source::Module;

/// Stands for the crate's root in an order.
const ROOT: &str = "crate";

/// `order` is the crate's list of modules, lowest first, if it has one.
pub(super) fn problems(modules: &[Module], order: Option<&[String]>) -> Vec<String> {
    let imports = imports::find(modules);
    let mut problems = match order {
        Some(order) => [
            wrong_entries(modules, &imports, order),
            upward(&imports, order),
        ]
        .concat(),
        None => vec![format!(
            "list its modules in its Cargo.toml, lowest first, such as\n    \
             [package.metadata.layers]\n    order = {:?}",
            suggested_order(&imports)
        )],
    };
    problems.extend(circles(&imports));
    problems
}

/// The module's place in the order, if it has one.
fn rank(module: &Module, order: &[String]) -> Option<usize> {
    let place = |name: &str| order.iter().position(|entry| entry == name);
    if module.path.is_empty() {
        return place(ROOT).or(Some(order.len()));
    }
    let mut lengths = (1..=module.path.len()).rev();
    lengths.find_map(|length| place(&module.path[..length].join("::")))
}

/// A module that only re-exports takes part in no import, and so needs no entry.
fn wrong_entries(modules: &[Module], imports: &[Import], order: &[String]) -> Vec<String> {
    let exists =
        |entry: &str| entry == ROOT || modules.iter().any(|it| it.path.join("::") == entry);
    let unknown = order.iter().filter(|entry| !exists(entry));
    let unknown = unknown.map(|entry| format!("the order lists `{entry}`, which is no module"));
    let ends = imports.iter().flat_map(|it| [it.from, it.to]);
    let unlisted = BTreeSet::from_iter(ends.filter(|it| rank(it, order).is_none()).map(top));
    let unlisted = unlisted.iter().map(|it| format!("the order lacks `{it}`"));
    unknown.chain(unlisted).collect()
}

/// One line for each pair of files.
fn upward(imports: &[Import], order: &[String]) -> Vec<String> {
    let name = |rank: usize| order.get(rank).map_or(ROOT, String::as_str);
    let mut seen = BTreeSet::new();
    Vec::from_iter(imports.iter().filter_map(|import| {
        let (from, to) = (rank(import.from, order)?, rank(import.to, order)?);
        (from < to && seen.insert((&import.from.file, &import.to.file))).then(|| {
            format!(
                "`{}` is below `{}`, but {}",
                name(from),
                name(to),
                show(import)
            )
        })
    }))
}

/// The shortest circle through each file that is on one.
fn circles(imports: &[Import]) -> Vec<String> {
    let files = BTreeSet::from_iter(imports.iter().map(|it| it.from.file.as_str()));
    let shortest = files.iter().filter_map(|it| shortest_circle(imports, it));
    let described = shortest.map(|mut circle| {
        // Starting at the same file makes the same circle read the same.
        let first = (0..circle.len()).min_by_key(|&step| &circle[step].from.file);
        circle.rotate_left(first.unwrap_or_default());
        let steps = Vec::from_iter(circle.into_iter().map(show));
        format!("a circle of files:\n    {}", steps.join("\n    "))
    });
    BTreeSet::from_iter(described).into_iter().collect()
}

fn shortest_circle<'a>(imports: &'a [Import], start: &'a str) -> Option<Vec<&'a Import<'a>>> {
    let mut routes = VecDeque::from([(start, Vec::new())]);
    let mut reached = BTreeSet::new();
    while let Some((file, route)) = routes.pop_front() {
        for import in imports.iter().filter(|it| it.from.file == file) {
            let longer = || [route.as_slice(), &[import]].concat();
            if import.to.file == start {
                return Some(longer());
            }
            if reached.insert(&import.to.file) {
                routes.push_back((&import.to.file, longer()));
            }
        }
    }
    None
}

/// Takes, again and again, the module that uses the fewest of those that are left.
fn suggested_order<'a>(imports: &[Import<'a>]) -> Vec<&'a str> {
    let mut needs = BTreeMap::<_, BTreeSet<_>>::new();
    for import in imports {
        let (from, to) = (top(import.from), top(import.to));
        needs.entry(to).or_default();
        (needs.entry(from).or_default()).extend((from != to).then_some(to));
    }
    let mut order = Vec::new();
    while let Some((&lowest, _)) = needs.iter().min_by_key(|(_, used)| used.len()) {
        needs.remove(lowest);
        needs.values_mut().for_each(|used| _ = used.remove(lowest));
        order.push(lowest);
    }
    order
}

fn top(module: &Module) -> &str {
    module.path.first().map_or(ROOT, String::as_str)
}

fn show(import: &Import) -> String {
    let Import { path, line, .. } = import;
    let (from, to) = (&import.from.file, &import.to.file);
    format!("{from}:{line} uses `{path}` of {to}")
}
