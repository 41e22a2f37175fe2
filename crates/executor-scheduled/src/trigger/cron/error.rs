//! Why a calendar schedule was refused.

use std::{error, fmt, io};

/// Why a [`Cron`](super::Cron) could not be made. Its message quotes the input and the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum CronError {
    /// The expression is malformed.
    #[non_exhaustive]
    Invalid {
        /// The expression.
        expression: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The dialects read the expression differently, and none was named.
    #[non_exhaustive]
    Ambiguous {
        /// The expression.
        expression: String,
        /// Where they differ.
        cause: &'static str,
    },
    /// No date matches the expression, as with 30 February.
    #[non_exhaustive]
    NeverFires {
        /// The expression.
        expression: String,
    },
    /// The time zone database has no such zone, or is missing.
    #[non_exhaustive]
    UnknownZone {
        /// The zone's name.
        zone: String,
        /// What the database said.
        cause: String,
    },
}

impl fmt::Display for CronError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { expression, cause } => {
                write!(f, "the cron expression {expression:?} is invalid: {cause}")
            }
            Self::Ambiguous { expression, cause } => {
                write!(
                    f,
                    "the cron expression {expression:?} needs a dialect: {cause}"
                )
            }
            Self::NeverFires { expression } => {
                write!(
                    f,
                    "the cron expression {expression:?} never fires: no date matches it"
                )
            }
            Self::UnknownZone { zone, cause } => {
                write!(f, "the time zone {zone:?} is unknown: {cause}")
            }
        }
    }
}

impl error::Error for CronError {}

impl From<CronError> for io::Error {
    fn from(error: CronError) -> Self {
        Self::new(io::ErrorKind::InvalidInput, error)
    }
}
