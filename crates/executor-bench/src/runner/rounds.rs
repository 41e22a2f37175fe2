//! Interleaves the contenders, so that a drift in the machine's speed touches all alike.

use super::sample;
use crate::case::{Case, Language, Role};
use crate::report::comparison::{Comparison, Entrant};
use std::ops::Range;
use std::time::{Duration, Instant};

/// A row whose samples each last this long averages over time by itself, and gets one round.
pub const LONG_SAMPLE: Duration = Duration::from_secs(30);

/// A peer whose best sample is this many times the best peer's median will not become the best.
const FAR_BEHIND: f64 = 3.0;

/// Which peers sit out the rounds after the first. Their samples so far still count.
pub enum Skip {
    Nobody,
    /// Those that are far behind the best peer in each of these units.
    FarBehindIn(Vec<&'static str>),
    /// Those that are far behind in the row's first unit.
    FarBehind,
}

/// Takes one sample of each case in each round. A case that fails drops out.
///
/// Odd rounds go backwards, so that no contender is always first. That also puts the JVMs of two
/// rounds next to each other, and a virtual machine provides memory far faster if it has just been
/// in use. So number the rounds on from one row to the next.
pub fn interleave<'a>(cases: &[&'a Case], rounds: Range<usize>, skip: &Skip) -> Comparison<'a> {
    let entrants = cases.iter().map(|case| Entrant::new(case)).collect();
    let mut comparison = Comparison { entrants };
    for round in rounds {
        let skipped = comparison.entrants.iter();
        let skipped = Vec::from_iter(skipped.map(|it| skip.applies_to(it, &comparison)));
        let mut are_all_long = true;
        let mut order = Vec::from_iter(comparison.entrants.iter_mut().zip(skipped));
        if round % 2 == 1 {
            order.reverse();
        }
        for (entrant, is_skipped) in order {
            let (Some(samples), false) = (&mut entrant.samples, is_skipped) else {
                continue;
            };
            let start = Instant::now();
            match sample::take_in_child(entrant.case) {
                Ok(sample) => samples.push(sample),
                Err(why) => {
                    eprintln!("{} failed: {why:#}", entrant.case);
                    entrant.samples = None;
                }
            }
            are_all_long &= start.elapsed() > LONG_SAMPLE;
        }
        if are_all_long {
            break;
        }
    }
    comparison
}

impl Skip {
    fn applies_to(&self, entrant: &Entrant, comparison: &Comparison) -> bool {
        let is_far_behind = |unit: &str| {
            let best = [Language::Rust, Language::Java].map(|it| comparison.best_peer(unit, it));
            let mut best = best.into_iter().flatten();
            (entrant.spread(unit)).is_some_and(|own| best.any(|it| own.min > FAR_BEHIND * it.1))
        };
        entrant.case.role == Role::Peer
            && match self {
                Self::Nobody => false,
                Self::FarBehindIn(units) => units.iter().all(|unit| is_far_behind(unit)),
                Self::FarBehind => entrant.units().next().is_some_and(is_far_behind),
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_peer_whose_every_sample_is_far_behind_the_best_peer_is_skipped() {
        let entrants = vec![
            Entrant::stub("ours", Role::Ours, &[99.0]),
            Entrant::stub("floor", Role::Floor, &[1.0]),
            Entrant::stub("best", Role::Peer, &[10.0]),
            Entrant::stub("erratic", Role::Peer, &[29.0, 99.0]),
            Entrant::stub("untried", Role::Peer, &[]),
            Entrant::stub("slow", Role::Peer, &[31.0]),
        ];
        let comparison = Comparison { entrants };
        let skipped = |skip: Skip| {
            let entrants = comparison.entrants.iter();
            let skipped = entrants.filter(|it| skip.applies_to(it, &comparison));
            String::from_iter(skipped.map(|it| it.case.contender.as_str()))
        };
        assert_eq!(skipped(Skip::FarBehind), "slow");
        assert_eq!(skipped(Skip::FarBehindIn(vec!["ns"])), "slow");
        assert_eq!(skipped(Skip::FarBehindIn(vec!["ns", "bytes"])), "");
        assert_eq!(skipped(Skip::Nobody), "");
    }
}
