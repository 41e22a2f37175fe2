//! A registered pool.

mod handle;
mod read;
mod registration;
mod self_sizing;
mod share;
mod target;
pub(crate) mod tuning;

pub use handle::MonitoredPool;
pub(crate) use registration::Registration;
pub(crate) use share::ShareHandle;
pub use target::Registrable;
pub(crate) use target::Target;
