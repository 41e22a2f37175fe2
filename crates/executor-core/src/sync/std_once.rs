//! State that is set once or rarely, in a build without a model checker.

pub use std::sync::OnceLock;
pub(crate) use std::sync::atomic::AtomicBool as RarelySetBool;

/// Declares a static with a constant initial value. A model has a new one in each execution.
#[macro_export]
#[doc(hidden)]
macro_rules! per_process {
    (static $name:ident: $type:ty = $initial:expr;) => {
        static $name: $type = $initial;
    };
}
