//! What can be set on a pool: from code, in the file and over HTTP alike.

mod entries;
mod formats;
mod keys;
mod pool;
mod self_sizing;
mod thresholds;

pub(crate) use entries::{Difference, Entries, describe, differences};
pub(crate) use formats::RawValue;
pub(crate) use pool::Origin;
pub use pool::Settings;
pub use self_sizing::SelfSizing;
pub use thresholds::Thresholds;
