//! Virtual threads as an executor of their own: a fork-join pool, a timer and a bound.

mod executor;
mod methods;

pub use executor::{VirtualThreadExecutor, VirtualThreadHandle};
