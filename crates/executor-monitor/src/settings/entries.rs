//! Settings as keys with written values, and what differs between two sets of them.

use super::formats::RawValue;
use std::collections::BTreeMap;

/// Keys, with their values as they are written.
pub(crate) type Entries = BTreeMap<&'static str, RawValue>;

/// One key whose value has changed.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Difference {
    pub(crate) key: String,
    pub(crate) old: RawValue,
    pub(crate) new: RawValue,
}

/// Each key that both have and whose value differs, with `prefix` before it.
pub(crate) fn differences(prefix: &str, old: &Entries, new: &Entries) -> Vec<Difference> {
    let changed = new.iter().filter_map(|(key, new)| {
        Some(Difference {
            old: old.get(key).filter(|&old| old != new)?.clone(),
            new: new.clone(),
            key: format!("{prefix}{key}"),
        })
    });
    changed.collect()
}

/// The differences on one line, for the log.
pub(crate) fn describe(differences: &[Difference]) -> String {
    let described = (differences.iter()).map(|it| format!("{}: {} -> {}", it.key, it.old, it.new));
    Vec::from_iter(described).join(", ")
}
