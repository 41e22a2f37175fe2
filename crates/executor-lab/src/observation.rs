//! Writing what a step led to.

use std::fmt::{self, Display};

/// A step's outcome, followed by sections of fields.
pub(crate) struct Observation(Vec<String>);

impl Observation {
    pub(crate) fn new(outcome: String) -> Self {
        Self(vec![outcome])
    }

    /// Adds a section, unless it has no fields.
    pub(crate) fn section(mut self, fields: impl IntoIterator<Item = String>) -> Self {
        self.0.push(join(fields, " "));
        self
    }
}

impl Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(&self.0, " | "))
    }
}

/// The field `key=a,b,c`, or nothing if the list is empty.
pub(crate) fn list(key: &str, items: impl IntoIterator<Item: Display>) -> String {
    match join(items, ",") {
        items if items.is_empty() => items,
        items => format!("{key}={items}"),
    }
}

/// Joins the parts that are not empty.
pub(crate) fn join(parts: impl IntoIterator<Item: Display>, separator: &str) -> String {
    let parts = parts.into_iter().map(|part| part.to_string());
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join(separator)
}
