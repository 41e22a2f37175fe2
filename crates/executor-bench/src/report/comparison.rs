//! The samples of one workload, and the figures that follow from them.

use crate::case::{Case, Language, Role};
use crate::runner::sample::Sample;
use itertools::Itertools;

pub struct Comparison<'a> {
    /// Not empty, and all on the same workload.
    pub entrants: Vec<Entrant<'a>>,
}

pub struct Entrant<'a> {
    pub case: &'a Case,
    /// `None` once a sample has failed, since the others cannot be trusted then.
    pub samples: Option<Vec<Sample>>,
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    pub min: f64,
    pub max: f64,
}

/// A figure in the form in which lower is better. That is the figure itself, unless it is a rate.
pub fn cost(unit: &str, figure: f64) -> f64 {
    match unit.ends_with("/s") {
        true => figure.recip(),
        false => figure,
    }
}

impl<'a> Comparison<'a> {
    pub fn workload(&self) -> &str {
        &self.entrants[0].case.workload
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.entrants.iter().flat_map(Entrant::units).unique()
    }

    /// The one of ours that ratios are taken against. If it fails, no other takes its place.
    pub fn reference(&self) -> Option<&Entrant<'a>> {
        self.entrants.iter().find(|it| it.case.role == Role::Ours)
    }

    pub fn our_median(&self, unit: &str) -> Option<f64> {
        Some(self.reference()?.spread(unit)?.median)
    }

    /// The peer with the best median, and that median.
    pub fn best_peer(&self, unit: &str, language: Language) -> Option<(&'a Case, f64)> {
        self.entrants
            .iter()
            .filter(|it| it.case.role == Role::Peer && it.case.language() == language)
            .filter_map(|peer| Some((peer.case, peer.spread(unit)?.median)))
            .min_by(|a, b| cost(unit, a.1).total_cmp(&cost(unit, b.1)))
    }

    pub fn failures(&self) -> impl Iterator<Item = &'a Case> {
        let failed = self.entrants.iter().filter(|it| it.samples.is_none());
        failed.map(|entrant| entrant.case)
    }
}

impl<'a> Entrant<'a> {
    pub fn new(case: &'a Case) -> Self {
        let samples = Some(Vec::new());
        Self { case, samples }
    }

    #[cfg(test)]
    pub fn stub(contender: &str, role: Role, nanos: &[f64]) -> Entrant<'static> {
        let sample = |&value| Sample {
            values: vec![("ns".to_owned(), value)],
            disturbed: false,
        };
        Entrant {
            case: crate::harness::leak(Case::stub("run", contender, role)),
            samples: Some(nanos.iter().map(sample).collect()),
        }
    }

    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.values().map(|(unit, _)| unit.as_str()).unique()
    }

    /// `None` if it failed, or does not report this unit.
    pub fn spread(&self, unit: &str) -> Option<Spread> {
        let in_unit = self.values().filter(|(reported, _)| reported == unit);
        let values = in_unit.map(|&(_, value)| value);
        let sorted = values.sorted_by(f64::total_cmp).collect_vec();
        let last = sorted.len().checked_sub(1)?;
        Some(Spread {
            median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            min: sorted[0],
            max: sorted[last],
        })
    }

    pub fn disturbed_samples(&self) -> usize {
        let samples = self.samples.iter().flatten();
        samples.filter(|sample| sample.disturbed).count()
    }

    fn values(&self) -> impl Iterator<Item = &(String, f64)> {
        let samples = self.samples.iter().flatten();
        samples.flat_map(|sample| &sample.values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_peer_has_the_lowest_median_and_is_no_floor() {
        let entrants = vec![
            Entrant::stub("ours", Role::Ours, &[2.0]),
            Entrant::stub("erratic", Role::Peer, &[3.0, 9.0, 9.0]),
            Entrant::stub("steady", Role::Peer, &[7.0, 5.0, 8.0, 4.0]),
            Entrant::stub("floor", Role::Floor, &[1.0]),
        ];
        let comparison = Comparison { entrants };
        let (best, median) = comparison.best_peer("ns", Language::Rust).unwrap();
        assert_eq!((best.contender.as_str(), median), ("steady", 6.0));
        assert!(comparison.best_peer("ns", Language::Java).is_none());
    }

    #[test]
    fn of_a_rate_the_highest_is_best() {
        let entrants = [("slow", 0.0), ("fast", 9.0), ("middling", 3.0)].map(|(name, rate)| {
            let mut entrant = Entrant::stub(name, Role::Peer, &[rate]);
            entrant.samples.as_mut().unwrap()[0].values[0].0 = "replies/s".to_owned();
            entrant
        });
        let comparison = Comparison {
            entrants: entrants.into(),
        };
        let best = comparison.best_peer("replies/s", Language::Rust);
        assert_eq!(best.unwrap().0.contender, "fast");
    }

    #[test]
    fn ratios_use_the_first_of_ours_and_no_other_if_it_fails() {
        let entrants = vec![
            Entrant::stub("default", Role::Ours, &[4.0]),
            Entrant::stub("tuned", Role::Ours, &[2.0]),
        ];
        let mut comparison = Comparison { entrants };
        assert_eq!(comparison.our_median("ns"), Some(4.0));
        comparison.entrants[0].samples = None;
        assert_eq!(comparison.our_median("ns"), None);
        assert_eq!(comparison.failures().join(", "), "default on run");
    }
}
