//! Deadlines, shedding and contexts, on each executor and on a manual clock.
//!
//! It is a program of its own, because once an executor propagates a context every stage in the
//! process captures it, and other tests count a stage's allocations.
#![cfg(not(executor_loom))]

mod context;
mod deadlines;
mod destructors;
mod goodput;
mod inheriting;
mod rig;
mod shedding;
mod spans;
