//! The numbers that a seed stands for.

use std::cell::Cell;

/// The generator SplitMix64. It is written out here, in whole numbers of fixed width, so that no
/// dependency's version and no platform changes what a seed means.
pub(crate) struct Random(Cell<u64>);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Cell::new(seed))
    }

    pub(crate) fn next(&self) -> u64 {
        let mut bits = self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.0.set(bits);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Picks one of `count` choices. A forced choice uses up no number.
    pub(crate) fn below(&self, count: usize) -> usize {
        match count {
            1 => 0,
            _ => ((u128::from(self.next()) * count as u128) >> 64) as usize,
        }
    }
}
