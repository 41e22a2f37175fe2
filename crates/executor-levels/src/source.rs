//! The lines of source that a thread is in, and what the copy's maker has noted about each bug.

use std::backtrace::Backtrace;
use std::collections::BTreeMap;
use std::fs;
use std::sync::Mutex;

/// The top of the copy that this program was built from.
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// A source file as it was built: a function with a seeded bug has its body twice.
#[derive(Debug)]
struct File {
    /// From the top of the checkout.
    path: String,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    /// In the checkout's file.
    number: usize,
    is_faulty: bool,
    text: String,
}

/// One line of a source file.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    file: &'static File,
    index: usize,
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.path() == other.path() && self.index == other.index
    }
}

/// A file of the copy.
pub(crate) fn read(path: &str) -> String {
    let text = fs::read_to_string(format!("{ROOT}/{path}"));
    text.unwrap_or_else(|error| panic!("cannot read {path} in {ROOT}: {error}"))
}

/// The `why` or the `diff` of a seeded bug.
pub(crate) fn note_on(bug: &str, kind: &str) -> String {
    read(&format!("xtask/seeded-bugs/{bug}.{kind}"))
}

/// The lines of this workspace that the calling thread is in, outermost first.
pub(crate) fn stack() -> Vec<Line> {
    let trace = Backtrace::force_capture().to_string().replace('\\', "/");
    let lines = trace.lines().rev().filter_map(|line| {
        let place = line.trim_start().strip_prefix("at ")?;
        let place = &place[place.rfind("crates/executor-")?..];
        let (path, position) = place.split_once(".rs:")?;
        let number: usize = position.split(':').next()?.parse().ok()?;
        let file = File::at(&format!("{path}.rs"))?;
        let index = number.checked_sub(1)?;
        (index < file.rows.len()).then_some(Line { file, index })
    });
    lines.collect()
}

impl File {
    fn at(path: &str) -> Option<&'static Self> {
        static FILES: Mutex<BTreeMap<String, Option<&'static File>>> = Mutex::new(BTreeMap::new());
        let load = || Some(&*Box::leak(Box::new(Self::load(path)?)));
        *(FILES.lock().unwrap().entry(path.to_owned())).or_insert_with(load)
    }

    /// A file with switches has a table of its lines beside it.
    fn load(path: &str) -> Option<Self> {
        let row = |number, is_faulty, text: &str| Row {
            number,
            is_faulty,
            text: text.to_owned(),
        };
        let rows = match fs::read_to_string(format!("{ROOT}/{path}.lines")) {
            Ok(table) => Option::from_iter(table.lines().map(|line| {
                let mut cells = line.splitn(3, '\t');
                let (number, is_faulty) = (cells.next()?.parse().ok()?, cells.next()? == "true");
                Some(row(number, is_faulty, cells.next()?))
            }))?,
            Err(_) => {
                let text = fs::read_to_string(format!("{ROOT}/{path}")).ok()?;
                Vec::from_iter((1..).zip(text.lines()).map(|(n, text)| row(n, false, text)))
            }
        };
        let path = path.to_owned();
        Some(Self { path, rows })
    }
}

impl Line {
    fn row(self) -> &'static Row {
        &self.file.rows[self.index]
    }

    fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub(crate) fn path(self) -> &'static str {
        &self.file.path
    }

    pub(crate) fn number(self) -> usize {
        self.row().number
    }

    /// Whether the bug has put it there.
    pub(crate) fn is_faulty(self) -> bool {
        self.row().is_faulty
    }

    /// With its indentation.
    pub(crate) fn text(self) -> &'static str {
        &self.row().text
    }

    pub(crate) fn indentation(self) -> usize {
        self.text().len() - self.text().trim_start().len()
    }

    /// Whether it is the same line, perhaps in the other body of its function.
    pub(crate) fn reads_like(self, other: Self) -> bool {
        self.is_in(other.path(), other.function()) && self.text().trim() == other.text().trim()
    }

    /// `file` is the end of a path.
    pub(crate) fn is_in(self, file: &str, function: &str) -> bool {
        self.path().ends_with(file) && self.function() == function
    }

    pub(crate) fn is_in_a_level(self) -> bool {
        self.path().contains("executor-levels/src/levels/")
    }

    /// The name of the function that it lies in, even if within a closure.
    pub(crate) fn function(self) -> &'static str {
        self.signature().declared().unwrap_or_default()
    }

    fn declared(self) -> Option<&'static str> {
        let (before, rest) = self.text().split_once("fn ")?;
        let is_qualifier = |word: &str| word.starts_with("pub") || word == "unsafe";
        let name = rest.split(['(', '<']).next();
        name.filter(|_| before.split_whitespace().all(is_qualifier))
    }

    fn signature(self) -> Self {
        let mut earlier = (0..=self.index).rev().map(|index| self.at(index));
        (earlier.find(|line| line.declared().is_some())).unwrap_or(self)
    }

    /// Its function, with the one body that this line is in. It relies on rustfmt's indentation.
    pub(crate) fn function_lines(self) -> Vec<Self> {
        let signature = self.signature();
        let is_outer = |line: &Self| line.indentation() <= signature.indentation();
        let is_end = |line: &Self| is_outer(line) && line.text().trim_start().starts_with('}');
        let rest = (signature.index..self.file.rows.len()).map(|index| self.at(index));
        let opening = rest.clone().position(|line| line.text().ends_with('{'));
        let mut lines = Vec::from_iter(rest.clone().take(opening.unwrap_or_default() + 1));
        let heading = lines.len();
        for line in rest.skip(heading) {
            lines.push(line);
            match is_end(&line) {
                true if line.index < self.index => lines.truncate(heading),
                true => break,
                false => {}
            }
        }
        lines
    }
}
