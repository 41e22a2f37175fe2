//! Lazy, bounded parallel maps.

mod error;
mod fail_fast;
mod input_thread;
mod owned;
mod scoped;
mod window;

pub use error::MapError;
pub use fail_fast::FailFast;
pub use input_thread::InputThread;
pub use owned::Map;
pub use scoped::ScopedMap;
pub(crate) use window::Order;
