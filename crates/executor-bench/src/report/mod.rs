//! Turns samples into tables.

pub mod changes;
pub mod chart;
pub mod check;
pub mod comparison;
mod format;
pub mod summary;
pub mod tables;
pub mod targets;

pub const LEGEND: &str = "Ratio = their median / ours, so above 1 we are ahead.";
