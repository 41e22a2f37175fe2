//! The configuration file.

mod apply;
mod declare;
mod document;
mod error;
mod watch;

pub use error::FileError;
pub(crate) use watch::WatchedFile;
