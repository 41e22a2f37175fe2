//! The source of every choice.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::time::Duration;

pub(crate) const MAX_THREADS: usize = 64;

pub(crate) struct Dice {
    rng: fastrand::Rng,
    max_threads: usize,
}

impl Dice {
    /// Each round has dice of its own, so that it can be played without the earlier ones.
    pub(crate) fn new(seed: u64, round: u64) -> Self {
        let mut hasher = DefaultHasher::new();
        (seed, round).hash(&mut hasher);
        Self {
            rng: fastrand::Rng::with_seed(hasher.finish()),
            max_threads: MAX_THREADS,
        }
    }

    /// Dice for another thread or a task.
    pub(crate) fn fork(&mut self) -> Self {
        Self {
            rng: self.rng.fork(),
            max_threads: self.max_threads,
        }
    }

    /// Lowers what [`threads`](Self::threads) can give.
    pub(crate) fn limit_threads(&mut self, most: usize) {
        self.max_threads = most;
    }

    pub(crate) fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    pub(crate) fn flip(&mut self) -> bool {
        self.rng.bool()
    }

    pub(crate) fn roll(&mut self, range: RangeInclusive<usize>) -> usize {
        self.rng.usize(range)
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// From 1 to `most`, with small numbers as likely as large ones on a logarithmic scale.
    pub(crate) fn size(&mut self, most: usize) -> usize {
        let ceiling = 1 << self.rng.u32(..=most.next_power_of_two().ilog2());
        self.roll(ceiling / 2 + 1..=ceiling).min(most)
    }

    pub(crate) fn threads(&mut self) -> usize {
        self.size(self.max_threads)
    }

    pub(crate) fn capacity(&mut self) -> usize {
        self.pick(&[1, 2, 7, 64, 1024, 1024, 10_000, usize::MAX])
    }

    /// A time short enough to run out in the middle of things.
    pub(crate) fn moment(&mut self) -> Duration {
        Duration::from_micros(self.size(256) as u64)
    }

    pub(crate) fn keep_alive(&mut self) -> Duration {
        let moment = self.moment();
        self.pick(&[moment, Duration::from_millis(5), Duration::MAX])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_number_of_threads_from_1_to_64_comes_up() {
        let mut dice = Dice::new(1, 1);
        let seen: BTreeSet<_> = (0..10_000).map(|_| dice.threads()).collect();
        assert!(seen.into_iter().eq(1..=64));
    }

    #[test]
    fn the_seed_and_the_round_decide_the_rolls() {
        let roll = |seed, round| Dice::new(seed, round).roll(0..=usize::MAX);
        assert_eq!(roll(1, 2), roll(1, 2));
        assert_ne!(roll(1, 2), roll(2, 1));
        assert_ne!(roll(1, 2), roll(1, 3));
    }
}
