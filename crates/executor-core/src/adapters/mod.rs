//! Any executor behind the traits of other libraries. Each file needs its feature.

#[cfg(feature = "futures")]
pub(crate) mod spawn;
#[cfg(feature = "tower")]
pub(crate) mod tower;
