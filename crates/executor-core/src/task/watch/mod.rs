//! Ending the queued tasks that have waited too long.
//!
//! | File | Job |
//! |---|---|
//! | [`codel`] | [`Shedding`], and telling a standing queue from a burst |
//! | [`limits`] | The queue timeout and the shedding, as one value |
//! | [`entries`] | The watched tasks, by arrival and by deadline |
//! | [`alarms`] | The thread that sleeps until the next deadline |
//! | [`queue`] | [`QueueWatch`], and its protocol (read this first) |

mod alarms;
mod codel;
mod entries;
mod limits;
mod queue;

pub(crate) use alarms::Alarms;
pub use codel::Shedding;
pub(super) use entries::Id;
pub(crate) use limits::Limits;
pub use queue::QueueWatch;
