//! A busy machine: one computing thread for each core.
//!
//! The threads are the runner's, so every contender meets the same ones, and no sample's CPU time
//! includes theirs.

use crate::harness::os;
use std::hint::black_box;
use std::thread;

/// They compute until the process ends.
pub fn occupy_every_core() {
    for _ in 0..os::usable_cores() {
        thread::spawn(|| (0..u64::MAX).for_each(|count| _ = black_box(count)));
    }
}
