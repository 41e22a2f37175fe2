//! Chooses the cases and takes their samples, each in a process of its own.

pub mod baseline;
pub mod busy;
pub mod jdk;
pub mod rounds;
pub mod sample;
pub mod selection;
