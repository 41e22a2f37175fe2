//! The metrics, in Prometheus's text format and through the `metrics` facade.

#[cfg(feature = "metrics")]
pub(crate) mod facade;
mod list;
#[cfg(feature = "prometheus")]
pub(crate) mod text;
