//! Distributions of durations: as a worker records them, and as a reader gets them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// From 1 µs to 100 s in steps of 1, 2.5 and 5, and one bucket for all that is longer.
const BUCKETS: usize = 26;

/// Each bucket's upper bound in nanoseconds, which is part of the bucket.
const BOUNDS: [u64; BUCKETS] = {
    let mut bounds = [u64::MAX; BUCKETS];
    let mut index = 0;
    while index < BUCKETS - 1 {
        bounds[index] = [1_000, 2_500, 5_000][index % 3] * 10_u64.pow(index as u32 / 3);
        index += 1;
    }
    bounds
};

/// How long a pool's tasks have waited, or run, in buckets from 1 µs to 100 s.
///
/// ```
/// use executor_monitor::{Monitor, prelude::*};
/// use executor_pool::ThreadPoolExecutor;
///
/// let (monitor, pool) = (Monitor::start()?, ThreadPoolExecutor::builder().build()?);
/// let io = monitor.register("io", &pool)?;
/// io.submit(|| ())?.join()?;
/// let waits = io.snapshot().queue_wait;
/// println!("99% of {} tasks waited less than {:?}", waits.count(), waits.quantile(0.99));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Histogram([Bucket; BUCKETS]);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Bucket {
    count: u64,
    /// A float, since the waits in a long queue add up to 2^64 ns within hours.
    nanos: f64,
}

impl Histogram {
    /// How many durations it holds.
    pub fn count(&self) -> u64 {
        self.0.iter().map(|bucket| bucket.count).sum()
    }

    /// Their sum.
    pub fn sum(&self) -> Duration {
        let nanos = (self.0.iter()).fold(0.0, |sum, bucket| sum + bucket.nanos);
        Duration::try_from_secs_f64(nanos / 1e9).unwrap_or(Duration::MAX)
    }

    /// Their mean, unless there are none.
    pub fn mean(&self) -> Option<Duration> {
        (self.count() > 0).then(|| self.sum().div_f64(self.count() as f64))
    }

    /// Each bucket's upper bound, and how many durations are in that bucket alone. The last bound is
    /// `Duration::MAX`.
    pub fn buckets(&self) -> impl Iterator<Item = (Duration, u64)> {
        let bounds = BOUNDS.into_iter().map(|nanos| match nanos {
            u64::MAX => Duration::MAX,
            _ => Duration::from_nanos(nanos),
        });
        bounds.zip(self.0.iter().map(|bucket| bucket.count))
    }

    /// The lowest bound that covers this `share` of the durations, from 0 to 1, unless there are none.
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        let rank = ((share.min(1.0) * self.count() as f64).ceil() as u64).max(1);
        let mut covered = 0;
        self.buckets().find_map(|(bound, count)| {
            covered += count;
            (covered >= rank).then_some(bound)
        })
    }

    /// What has been added since an `earlier` reading of the same histogram.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        Self(std::array::from_fn(|index| Bucket {
            count: self.0[index].count.saturating_sub(earlier.0[index].count),
            nanos: (self.0[index].nanos - earlier.0[index].nanos).max(0.0),
        }))
    }

    /// For each bucket in use, its mean in seconds and its count.
    #[cfg(feature = "metrics")]
    pub(crate) fn means(&self) -> impl Iterator<Item = (f64, u64)> {
        let floors = [0].into_iter().chain(BOUNDS.map(|it| it.saturating_add(1)));
        let buckets = self.0.iter().zip(floors.zip(BOUNDS));
        // A reader can catch a bucket between its two stores, so a mean may stray.
        (buckets.filter(|(bucket, _)| bucket.count > 0)).map(|(bucket, (floor, bound))| {
            let mean = (bucket.nanos / bucket.count as f64).clamp(floor as f64, bound as f64);
            (mean / 1e9, bucket.count)
        })
    }

    pub(crate) fn add(&mut self, record: &Record) {
        for (bucket, [count, nanos]) in self.0.iter_mut().zip(&record.0) {
            bucket.count += count.load(Relaxed);
            bucket.nanos += f64::from_bits(nanos.load(Relaxed));
        }
    }
}

/// A histogram with one writer at a time, which therefore needs no read-modify-write.
#[derive(Default)]
pub(crate) struct Record([[AtomicU64; 2]; BUCKETS]);

impl Record {
    #[inline]
    pub(crate) fn add(&self, nanos: u64) {
        // The CPU predicts where a scan ends, but would wait for each step of a binary search.
        let bucket = BOUNDS.iter().position(|&bound| nanos <= bound);
        let [count, sum] = &self.0[bucket.unwrap_or(BUCKETS - 1)];
        let total = f64::from_bits(sum.load(Relaxed)) + nanos as f64;
        sum.store(total.to_bits(), Relaxed);
        count.store(count.load(Relaxed) + 1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(nanos: &[u64]) -> Histogram {
        let (record, mut histogram) = (Record::default(), Histogram::default());
        nanos.iter().for_each(|&nanos| record.add(nanos));
        histogram.add(&record);
        histogram
    }

    #[test]
    fn a_bound_belongs_to_its_bucket() {
        let histogram = of(&[0, 1_000, 1_001, 100_000_000_000, 100_000_000_001]);
        let used: Vec<_> = histogram.buckets().filter(|it| it.1 > 0).collect();
        let nanos = Duration::from_nanos;
        let longest = (Duration::from_secs(100), 1);
        assert_eq!(
            used,
            [
                (nanos(1_000), 2),
                (nanos(2_500), 1),
                longest,
                (Duration::MAX, 1)
            ]
        );
        let quantiles = [0.0, 0.4, 0.41, 1.0].map(|share| histogram.quantile(share).unwrap());
        assert_eq!(
            quantiles,
            [nanos(1_000), nanos(1_000), nanos(2_500), Duration::MAX]
        );
        assert_eq!((of(&[]).quantile(0.5), of(&[]).mean()), (None, None));
    }

    #[test]
    fn the_sum_outgrows_a_word() {
        assert!(of(&[u64::MAX; 3]).sum() > 2 * Duration::from_nanos(u64::MAX));
    }
}
