//! Time: the system's, or one that a test moves.

mod clock;
mod manual;
mod moment;
pub(crate) mod simulation;

pub use clock::Clock;
pub(crate) use clock::SYSTEM_CLOCK;
pub use manual::ManualClock;
pub use moment::Moment;
