//! Calendar schedules. croner parses and matches the fields, and jiff knows the time zones.

mod error;
mod pattern;
mod schedule;

pub use error::CronError;
pub use pattern::CronDialect;
pub use schedule::Cron;
