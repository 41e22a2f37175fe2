//! Making an error `Sync` whatever it carries.

/// Holds a value that is `Send` but not `Sync`, and is `Sync` because it never lends it out.
///
/// The mutex is there for the compiler alone. It is never locked.
pub(crate) struct Sealed<T>(std::sync::Mutex<T>);

impl<T> Sealed<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(value.into())
    }

    pub(crate) fn into_inner(self) -> T {
        (self.0.into_inner()).unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
