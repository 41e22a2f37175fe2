//! The factories, and what needs several of the crates at once.

mod api;
mod bounds;
mod contract;
mod deep_joins;
mod serving;
mod settings;
mod sizing;
mod stages;
mod timed;
mod unbounded;
mod virtual_threads;
