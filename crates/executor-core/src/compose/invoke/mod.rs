//! `invoke_all` and `invoke_any`.

mod all;
mod any;
mod error;

pub(crate) use all::{invoke_all, invoke_all_timeout};
pub(crate) use any::invoke_any;
pub use error::{Failure, InvokeError};
