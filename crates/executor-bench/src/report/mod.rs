//! Turns samples into tables.

pub mod comparison;
mod format;
pub mod summary;
pub mod tables;

pub const LEGEND: &str = "Ratio = their median / ours, so above 1 we are ahead.";
