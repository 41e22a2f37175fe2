//! The check that memory stays flat.
//!
//! It is sampled between rounds. What an idle executor keeps goes up and down, but a leak raises
//! the least that is ever in use, so that is what is compared.

use std::fmt;

use peak_alloc::PeakAlloc;

use crate::glibc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// How much the heap may grow: a hundredth of a byte for each of 100 million tasks.
const ALLOWANCE: usize = 1024 * 1024;

/// The caches are still filling for about this many rounds. A soak whose first quarter is shorter
/// gets the larger allowance.
const WARM_UP_ROUNDS: u64 = 2_000;
const COLD_ALLOWANCE: usize = 4 * ALLOWANCE;

#[derive(Default)]
pub(crate) struct Memory {
    /// The least that was in use during each quarter of the soak.
    least: [Option<Usage>; 4],
    rounds_in_first_quarter: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    heap: usize,
    free_in_arenas: Option<usize>,
    resident: Option<usize>,
}

pub(crate) fn in_use() -> Usage {
    Usage {
        heap: HEAP.current_usage(),
        free_in_arenas: glibc::free_bytes(),
        resident: memory_stats::memory_stats().map(|stats| stats.physical_mem),
    }
}

impl Memory {
    /// `progress` runs from 0 to 1.
    pub(crate) fn sample(&mut self, progress: f64) {
        self.rounds_in_first_quarter += u64::from(progress < 0.25);
        let least = &mut self.least[((progress * 4.0) as usize).min(3)];
        if least.is_none_or(|least| HEAP.current_usage() < least.heap) {
            *least = Some(in_use());
        }
    }

    /// The first quarter is left out, since the long-lived executors are still warming up.
    pub(crate) fn assert_flat(&self) {
        let allowance = match self.rounds_in_first_quarter {
            ..WARM_UP_ROUNDS => COLD_ALLOWANCE,
            _ => ALLOWANCE,
        };
        let mut heaps = self.least[1..].iter().flatten().map(|usage| usage.heap);
        if let (Some(early), Some(late)) = (heaps.next(), heaps.next_back()) {
            assert!(
                late <= early + allowance,
                "memory is not flat: the heap grew from {early} to {late} bytes"
            );
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (quarter, least) in (1..).zip(self.least) {
            if let Some(least) = least {
                writeln!(f, "least memory in quarter {quarter}: {least}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "heap {} KiB", self.heap / 1024)?;
        if let Some(bytes) = self.free_in_arenas {
            write!(f, ", free in glibc's arenas {} KiB", bytes / 1024)?;
        }
        (self.resident).map_or(Ok(()), |bytes| write!(f, ", resident {} KiB", bytes / 1024))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_heaps(heaps: [usize; 4]) -> Memory {
        let usage = Usage::default();
        Memory {
            least: heaps.map(|heap| Some(Usage { heap, ..usage })),
            rounds_in_first_quarter: WARM_UP_ROUNDS,
        }
    }

    #[test]
    fn growth_while_warming_up_passes() {
        with_heaps([0, 9 * ALLOWANCE, 9 * ALLOWANCE, 10 * ALLOWANCE]).assert_flat();
    }

    #[test]
    #[should_panic(expected = "memory is not flat")]
    fn a_small_leak_fails_once_the_caches_are_warm() {
        with_heaps([0, ALLOWANCE, 2 * ALLOWANCE, 3 * ALLOWANCE]).assert_flat();
    }

    #[test]
    #[should_panic(expected = "memory is not flat")]
    fn a_leak_fails() {
        let mut memory = Memory::default();
        let mut leaked = Vec::new();
        for step in 0..8 {
            leaked.push(std::hint::black_box(vec![1_u8; COLD_ALLOWANCE]));
            memory.sample(f64::from(step) / 8.0);
        }
        memory.assert_flat();
    }
}
