//! Weighted choices.

use std::cell::RefCell;
use std::ops::RangeInclusive;

/// It is rolled through `&self`, so that the options of one choice can hold other choices.
pub(super) struct Dice(RefCell<fastrand::Rng>);

impl Dice {
    pub(super) fn new(rng: fastrand::Rng) -> Self {
        Self(rng.into())
    }

    pub(super) fn number(&self, range: RangeInclusive<usize>) -> usize {
        // As `u64`, so that a seed means the same on every platform.
        let range = *range.start() as u64..=*range.end() as u64;
        self.0.borrow_mut().u64(range) as usize
    }

    pub(super) fn chance(&self, probability: f64) -> bool {
        self.0.borrow_mut().f64() < probability
    }

    pub(super) fn answer(&self, probability: f64) -> &'static str {
        if self.chance(probability) {
            "yes"
        } else {
            "no"
        }
    }

    /// `word` or nothing.
    pub(super) fn maybe(&self, probability: f64, word: &'static str) -> &'static str {
        if self.chance(probability) { word } else { "" }
    }

    pub(super) fn weighted<T>(&self, options: impl IntoIterator<Item = (f64, T)>) -> T {
        let mut options = Vec::from_iter(options.into_iter().filter(|&(weight, _)| weight > 0.0));
        let total: f64 = options.iter().map(|(weight, _)| weight).sum();
        let mut left = self.0.borrow_mut().f64() * total;
        let chosen = options.iter().position(|(weight, _)| {
            left -= weight;
            left < 0.0
        });
        options.swap_remove(chosen.unwrap_or(0)).1
    }

    /// An option for [`weighted`](Self::weighted): `template` with one of the subjects in place
    /// of `{}`. It has no weight if there is no subject.
    pub(super) fn about(
        &self,
        weight: f64,
        template: &str,
        subjects: impl IntoIterator<Item: ToString>,
    ) -> (f64, String) {
        let subjects = Vec::from_iter(subjects);
        let Some(last) = subjects.len().checked_sub(1) else {
            return (0.0, String::new());
        };
        let subject = subjects[self.number(0..=last)].to_string();
        (weight, template.replace("{}", &subject))
    }
}

/// The weight of an option that is not always there.
pub(super) fn when(condition: bool, weight: f64) -> f64 {
    if condition { weight } else { 0.0 }
}
