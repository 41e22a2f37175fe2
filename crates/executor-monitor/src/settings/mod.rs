//! What can be set on a pool: from code, in the file and over HTTP alike.

mod forms;
mod keys;
mod pool;
mod thresholds;

pub(crate) use forms::{Form, Raw};
pub(crate) use pool::Origin;
pub use pool::{SelfSizing, Settings};
pub use thresholds::Thresholds;

/// Keys, with their values as they are written.
pub(crate) type Entries = std::collections::BTreeMap<&'static str, Raw>;

/// Each key whose value differs, as `PREFIXkey: old -> new`.
pub(crate) fn differences(prefix: &str, old: &Entries, new: &Entries) -> Vec<String> {
    let changed = new.iter().filter_map(|(key, new)| {
        let old = old.get(key).filter(|&old| old != new)?;
        Some(format!("{prefix}{key}: {old} -> {new}"))
    });
    changed.collect()
}
