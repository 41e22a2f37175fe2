//! What is wrong with a file, and where.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Why a file was refused. Nothing of it was applied.
///
/// ```
/// let monitor = executor_monitor::Monitor::start()?;
/// let error = monitor.watch("no/such/pools.toml").unwrap_err();
/// assert!(error.to_string().starts_with("no/such/pools.toml: cannot be read"));
/// assert_eq!(error.line(), None);
/// # Ok::<(), executor_monitor::ConfigError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileError {
    path: PathBuf,
    line: Option<usize>,
    cause: String,
}

impl FileError {
    pub(crate) fn new(path: &Path, line: Option<usize>, cause: impl fmt::Display) -> Self {
        Self {
            path: path.to_owned(),
            line,
            cause: cause.to_string(),
        }
    }

    /// The file, as it was named to [`Monitor::watch`](crate::Monitor::watch).
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, from 1, unless the trouble is with the file as a whole.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl Error for FileError {}

/// The kind is `Other`.
impl From<FileError> for io::Error {
    fn from(error: FileError) -> Self {
        Self::other(error)
    }
}
