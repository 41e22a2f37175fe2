//! The parts for writing an executor that keeps this library's promises.

pub use crate::service::lifecycle::Lifecycle;
pub use crate::service::metrics::Load;
pub use crate::service::room::RoomWatch;
pub use crate::service::settings::CommonSettings;
