//! Loom models that need more than one crate. Run them with `cargo xtask loom`.
#![cfg(executor_loom)]

mod own_code;
mod stages;
mod timed;
mod virtual_threads;
