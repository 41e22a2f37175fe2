//! Puts many faults into one build, each behind a switch: *mutant schemata*, in mutation testing.
//!
//! A build takes far longer than a model. So the body of a function with faults becomes
//! `if` the first is on `{ its body with that fault } else if .. else { its correct body }`.

use std::collections::BTreeMap;
use std::ops::Range;

use similar::{ChangeTag, TextDiff};
use syn::visit::Visit;
use syn::{Block, ImplItemFn, ItemFn, Signature, TraitItemFn};

/// Names the fault that is on in a process.
pub(super) const VARIABLE: &str = "EXECUTOR_SEEDED_BUG";

/// The switch that is on if [`VARIABLE`] names the fault.
pub(super) fn is_in_environment(name: &str) -> String {
    format!(
        "{{ static IS_ON: ::std::sync::LazyLock<bool> = ::std::sync::LazyLock::new(|| \
         ::std::env::var_os({VARIABLE:?}).is_some_and(|it| it == {name:?})); *IS_ON }}"
    )
}

/// Where a line of the switched text comes from.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Origin<'a> {
    /// Its number in the correct file. A fault's own line has that of the place where it stands.
    pub(super) number: usize,
    pub(super) is_faulty: bool,
    /// Without the switches.
    pub(super) text: &'a str,
}

/// A source file, and the faults that have been added to it.
pub(super) struct Switched {
    correct: String,
    bodies: Vec<Range<usize>>,
    /// For an index into `bodies`, the name of each fault there and the body with it.
    branches: BTreeMap<usize, Vec<(String, String)>>,
}

impl Switched {
    pub(super) fn new(correct: String) -> Self {
        let mut bodies = Bodies(Vec::new());
        if let Ok(file) = syn::parse_file(&correct) {
            bodies.visit_file(&file);
        }
        Self {
            correct,
            bodies: bodies.0,
            branches: BTreeMap::new(),
        }
    }

    /// `faulty` is the whole file with the fault in it. Returns false if that changes more than one
    /// function's body, and so needs a build of its own.
    pub(super) fn add(&mut self, name: &str, faulty: &str) -> bool {
        let changed = self.bodies.iter().enumerate().find_map(|(index, body)| {
            let rest = faulty.strip_prefix(&self.correct[..body.start])?;
            let new = rest.strip_suffix(&self.correct[body.end..])?;
            syn::parse_str::<Block>(new).is_ok().then_some((index, new))
        });
        let Some((index, body)) = changed else {
            return false;
        };
        let branch = (name.to_owned(), body.to_owned());
        self.branches.entry(index).or_default().push(branch);
        true
    }

    /// `switch` gives the condition for a fault's name, on one line.
    pub(super) fn text(&self, switch: impl Fn(&str) -> String) -> String {
        let mut text = self.correct.clone();
        for (&index, branches) in self.branches.iter().rev() {
            let branch = |(name, body): &(String, _)| format!("if {} {body} else ", switch(name));
            let branches = String::from_iter(branches.iter().map(branch));
            let body = self.bodies[index].clone();
            let correct = &self.correct[body.clone()];
            text.replace_range(body, &format!("{{ {branches}{correct} }}"));
        }
        text
    }

    /// One for each line of [`Self::text`].
    pub(super) fn origins(&self) -> Vec<Origin<'_>> {
        let origin = |number, is_faulty, text| Origin {
            number,
            is_faulty,
            text,
        };
        let lines = (1..).zip(self.correct.lines());
        let mut origins = Vec::from_iter(lines.map(|(number, text)| origin(number, false, text)));
        for (&index, branches) in self.branches.iter().rev() {
            let body = self.bodies[index].clone();
            let first = self.correct[..body.start].matches('\n').count() + 1;
            let mut copies = Vec::new();
            for (_, faulty) in branches {
                let diff = TextDiff::from_lines(&self.correct[body.clone()], faulty.as_str());
                let kept = diff
                    .iter_all_changes()
                    .filter(|it| it.new_index().is_some());
                let mut number = first;
                // A body's first line is shared with what comes before it.
                for (change, text) in kept.zip(faulty.lines()).skip(1) {
                    let place = change.old_index().map(|index| first + index);
                    number = place.unwrap_or(number);
                    let is_faulty = change.tag() == ChangeTag::Insert;
                    copies.push(origin(place.unwrap_or(number + 1), is_faulty, text));
                }
            }
            origins.splice(first..first, copies);
        }
        origins
    }
}

/// Where the outermost functions' bodies lie, with their braces, in the order of the file.
struct Bodies(Vec<Range<usize>>);

impl Bodies {
    fn note(&mut self, signature: &Signature, body: &Block) {
        // A constant cannot read a switch, and two copies of a closure have different types.
        let mut opaque = FindsImplTrait(false);
        opaque.visit_return_type(&signature.output);
        if signature.constness.is_none() && !opaque.0 {
            self.0.push(body.brace_token.span.join().byte_range());
        }
    }
}

impl Visit<'_> for Bodies {
    fn visit_item_fn(&mut self, function: &ItemFn) {
        self.note(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, method: &ImplItemFn) {
        self.note(&method.sig, &method.block);
    }

    fn visit_trait_item_fn(&mut self, method: &TraitItemFn) {
        if let Some(body) = &method.default {
            self.note(&method.sig, body);
        }
    }
}

struct FindsImplTrait(bool);

impl Visit<'_> for FindsImplTrait {
    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.0 = true;
    }
}

#[cfg(test)]
mod tests {
    use xshell::{Shell, cmd};

    use super::*;

    const CORRECT: &str = "// µs\nconst C: u8 = 7; struct S; impl S { fn a(&self) -> u8 { 1 } }\n\
                           const fn b() -> u8 { 2 } fn c() -> impl Fn() -> u8 { || 3 }\n\
                           fn main() { print!(\"{} {}\", S.a(), 4); }";

    #[test]
    fn each_switch_turns_on_its_own_fault_and_no_other() {
        let mut file = Switched::new(CORRECT.to_owned());
        for (name, old, new) in [("x", "1", "5"), ("y", "4", "66"), ("z", "1", "return 9;")] {
            assert!(file.add(name, &CORRECT.replace(old, new)));
        }
        let shell = Shell::new().unwrap();
        let folder = shell.create_temp_dir().unwrap();
        let (source, program) = (folder.path().join("a.rs"), folder.path().join("a.exe"));
        shell
            .write_file(&source, file.text(is_in_environment))
            .unwrap();
        (cmd!(shell, "rustc -A warnings {source} -o {program}").run()).unwrap();
        let output = |name| cmd!(shell, "{program}").env(VARIABLE, name).read().unwrap();
        assert_eq!(
            ["", "x", "y", "z"].map(output),
            ["1 4", "5 4", "1 66", "9 4"]
        );
    }

    #[test]
    fn a_fault_that_no_branch_can_hold_is_refused() {
        let mut file = Switched::new(CORRECT.to_owned());
        for (old, new) in [
            ("7", "8"),
            ("2", "8"),
            ("3", "8"),
            ("1", "1 } fn d() { "),
            ("u8", "i8"),
        ] {
            assert!(!file.add("x", &CORRECT.replace(old, new)), "{old}");
        }
        assert_eq!(file.text(is_in_environment), CORRECT);
    }

    #[test]
    fn each_line_of_the_switched_text_knows_its_place_in_the_correct_one() {
        let correct = "fn a() {\n one();\n two();\n}\nfn b() {}\n";
        let mut file = Switched::new(correct.to_owned());
        assert!(file.add("x", &correct.replace(" two();", " six();\n ten();")));
        assert!(file.add("y", &correct.replace(" one();\n", "")));
        let (origins, text) = (file.origins(), file.text(is_in_environment));
        let numbers = origins.iter().map(|it| (it.number, it.is_faulty));
        let numbers = numbers.map(|(number, is_faulty)| number + 10 * usize::from(is_faulty));
        assert_eq!(Vec::from_iter(numbers), [1, 2, 13, 13, 4, 3, 4, 2, 3, 4, 5]);
        assert_eq!(origins.len(), text.lines().count());
        for (origin, line) in origins.iter().zip(text.lines()) {
            assert!(line.starts_with(origin.text), "{line}");
        }
    }
}
