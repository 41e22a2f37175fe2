//! Interleaves the contenders, so that a drift in the machine's speed touches all alike.

use super::sample;
use crate::case::Case;
use crate::report::comparison::{Comparison, Entrant};
use std::num::NonZeroUsize;

/// Takes one sample of each case in turn, `rounds` times over. A case that fails drops out.
pub fn interleave<'a>(cases: &[&'a Case], rounds: NonZeroUsize) -> Comparison<'a> {
    let mut entrants: Vec<_> = cases.iter().map(|case| Entrant::new(case)).collect();
    for _ in 0..rounds.get() {
        for entrant in &mut entrants {
            let Some(samples) = &mut entrant.samples else {
                continue;
            };
            match sample::take_in_child(entrant.case) {
                Ok(sample) => samples.push(sample),
                Err(why) => {
                    eprintln!("{} failed: {why:#}", entrant.case);
                    entrant.samples = None;
                }
            }
        }
    }
    Comparison { entrants }
}
