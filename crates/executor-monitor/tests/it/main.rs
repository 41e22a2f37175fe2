//! The monitor through its public interface. Time is a manual clock, and each test checks by hand.

mod alarms;
#[cfg(feature = "console")]
mod console;
#[cfg(feature = "metrics")]
mod facade;
#[cfg(feature = "file")]
mod file;
#[cfg(feature = "file")]
mod file_format;
mod interrupts;
mod measuring;
mod registry;
mod sizing;
mod support;
#[cfg(feature = "prometheus")]
mod text;
mod tuning;
