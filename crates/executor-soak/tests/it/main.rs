//! What needs a process of its own.

#![cfg(target_os = "linux")]

mod limits;
mod out_of_threads;
