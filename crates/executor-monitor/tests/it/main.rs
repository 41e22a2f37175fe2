//! The monitor through its public interface. Time is a manual clock, and each test checks by hand.

mod alarms;
#[cfg(feature = "console")]
mod changes;
#[cfg(feature = "console")]
mod console;
mod dump;
#[cfg(feature = "console")]
mod exposure;
#[cfg(feature = "metrics")]
mod facade;
#[cfg(feature = "file")]
mod file;
#[cfg(feature = "file")]
mod file_format;
mod foreign_panics;
#[cfg(feature = "console")]
mod history;
mod interrupts;
mod measuring;
mod overload;
mod registry;
mod shares;
mod sizing;
mod support;
#[cfg(feature = "prometheus")]
mod text;
mod tuning;
