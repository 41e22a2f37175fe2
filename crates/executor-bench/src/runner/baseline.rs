//! `--baseline`: our contenders beside the same ones in another build of the benchmark.

use super::rounds::LONG_SAMPLE;
use super::sample;
use crate::case::{Case, Program};
use crate::report::comparison::Entrant;
use anyhow::{Context, Result};
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

/// The other build's samples and this one's, or `None` if the other lacks the case.
pub fn interleave<'a>(
    case: &'a Case,
    binary: &Path,
    rounds: NonZeroUsize,
) -> Result<Option<[Entrant<'a>; 2]>> {
    let twin = Case {
        workload: case.workload.clone(),
        contender: case.contender.clone(),
        role: case.role,
        program: Program::Baseline(binary.to_owned()),
    };
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..rounds.get() {
        let start = Instant::now();
        // Each goes first in every other round.
        for side in [round % 2, 1 - round % 2] {
            match sample::take_in_child([&twin, case][side]) {
                Err(why) if why.to_string().contains(sample::UNKNOWN_CASE) => return Ok(None),
                taken => {
                    let build = ["the baseline", "this build"][side];
                    samples[side].push(taken.with_context(|| format!("{case}, in {build}"))?);
                }
            }
        }
        if start.elapsed() > 2 * LONG_SAMPLE {
            break;
        }
    }
    let samples = samples.map(Some);
    Ok(Some(samples.map(|samples| Entrant { case, samples })))
}
