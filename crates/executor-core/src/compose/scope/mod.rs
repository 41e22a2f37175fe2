//! Tasks that cannot outlive a block of code, and so may borrow.
//!
//! Leaving a scope has two steps. The first gives the accepted tasks time to finish. The second, in
//! [`borrows`], cancels and awaits whatever is left; it alone is what makes borrowing safe.

mod borrows;
mod enter;
mod error;
mod fail_fast;
mod handle;
#[cfg(doctest)]
mod misuse;
mod plain;

pub(crate) use enter::{scope, try_scope};
pub use error::ScopeError;
pub use fail_fast::TryScope;
pub use handle::ScopedHandle;
pub use plain::{Scope, ScopeCanceller};
