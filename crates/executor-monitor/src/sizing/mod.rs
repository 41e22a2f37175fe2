//! Choosing a pool's number of threads from its throughput.

mod hill_climbing;
#[cfg(test)]
mod tests;
mod window;

pub(crate) use hill_climbing::HillClimbing;
pub(crate) use window::{PERIOD, Sample};
