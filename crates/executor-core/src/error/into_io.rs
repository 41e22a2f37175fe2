//! Lets `?` work in a function that returns `io::Result`. `downcast` gives the original back.
//!
//! The kind is never `Interrupted`: the standard library retries on that, and since an interrupt
//! stays set it would retry for ever.

use super::kinds::{ConfigError, Interrupted, TaskError, WaitError};
use std::io::{Error, ErrorKind};

macro_rules! of_kind {
    ($($error:ty => $kind:ident,)*) => {$(
        #[doc = concat!("The kind is `", stringify!($kind), "`.")]
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(ErrorKind::$kind, error)
            }
        }
    )*};
}

of_kind! {
    ConfigError => InvalidInput,
    Interrupted => Other,
}

/// The kind is `TimedOut` for an expired task, and otherwise `Other`.
impl From<TaskError> for Error {
    fn from(error: TaskError) -> Self {
        match error {
            TaskError::Expired => Self::new(ErrorKind::TimedOut, error),
            _ => Self::other(error),
        }
    }
}

/// The kind is `TimedOut` or `Other`.
impl From<WaitError> for Error {
    fn from(error: WaitError) -> Self {
        match error {
            WaitError::TimedOut => Self::new(ErrorKind::TimedOut, error),
            WaitError::Interrupted => Self::other(error),
        }
    }
}
