//! Alarms: what they say, when they fire and how they are delivered.

mod notice;
mod notifier;
mod state;

pub use notice::{Alarm, AlarmKind};
pub(crate) use notifier::{Callback, Notifier};
pub(crate) use state::{AlarmStates, Transition};
