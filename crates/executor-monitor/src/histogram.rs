//! Distributions of durations: as a worker records them, and as a reader gets them.
//!
//! Each duration is counted twice. The 26 *buckets* are what Prometheus gets, and are too wide for
//! a quantile. The *fine buckets* cut each power of two into eight, as HdrHistogram does.

use std::collections::BTreeMap;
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

/// The bucket of each power of two. Bounds are a factor of two apart or more, so a duration below
/// the next power of two is in that bucket or the one after it.
const BUCKET_OF_POWER: [u8; 64] = {
    let (mut buckets, mut power, mut bucket) = ([0; 64], 0, 0);
    while power < 64 {
        if 1 << power > BOUNDS[bucket] {
            bucket += 1;
        }
        buckets[power] = bucket as u8;
        power += 1;
    }
    buckets
};

/// Durations from 2^47 ns, which is 39 hours, count as that long in the fine buckets.
const FINE_BUCKETS: usize = fine_bucket_of(1 << 47) + 1;

/// The duration's power of two, and the three bits after its first.
#[inline]
const fn fine_bucket_of(nanos: u64) -> usize {
    let shift = (nanos | 8).ilog2() - 3;
    8 * shift as usize + (nanos >> shift) as usize
}

/// No duration of the fine bucket is more than a sixteenth away from this.
fn middle_of(fine_bucket: usize) -> Duration {
    let shift = (fine_bucket / 8).saturating_sub(1);
    let start = ((fine_bucket - 8 * shift) as u64) << shift;
    Duration::from_nanos(start + (1 << shift) / 2)
}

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
/// println!("99% of {} tasks waited up to {:?}", waits.count(), waits.estimate_quantile(0.99));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Histogram {
    buckets: [Bucket; BUCKETS],
    /// The count of each fine bucket that is not empty.
    fine: BTreeMap<usize, u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Bucket {
    count: u64,
    /// A float, since the waits in a long queue add up to 2^64 ns within hours.
    nanos: f64,
}

impl Histogram {
    /// The upper bounds of the [buckets](Self::buckets), without the last one's infinity.
    ///
    /// Give them to the recorder of the `metrics` facade, which chooses its own buckets or none.
    pub const BOUNDS_IN_SECONDS: [f64; 25] = {
        let (mut seconds, mut index) = ([0.0; BUCKETS - 1], 0);
        while index < seconds.len() {
            seconds[index] = BOUNDS[index] as f64 / 1e9;
            index += 1;
        }
        seconds
    };

    /// How many durations it holds.
    pub fn count(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.count).sum()
    }

    /// Their sum.
    pub fn sum(&self) -> Duration {
        let nanos = (self.buckets.iter()).fold(0.0, |sum, bucket| sum + bucket.nanos);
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
        bounds.zip(self.buckets.iter().map(|bucket| bucket.count))
    }

    /// The lowest bucket bound that covers this `share` of the durations, from 0 to 1, unless there
    /// are none. It can be 2.5 times the quantile: see [`estimate_quantile`](Self::estimate_quantile).
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        at_rank(share, self.count(), self.buckets())
    }

    /// The duration that this `share` of the durations do not exceed, unless there are none. It is
    /// within 7% of the truth, up to 39 hours.
    pub fn estimate_quantile(&self, share: f64) -> Option<Duration> {
        let counts = self.fine.iter().map(|(&bucket, &count)| (bucket, count));
        at_rank(share, self.fine.values().sum(), counts).map(middle_of)
    }

    /// What has been added since an `earlier` reading of the same histogram.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let buckets = std::array::from_fn(|index| {
            let (now, before) = (self.buckets[index], earlier.buckets[index]);
            Bucket {
                count: now.count.saturating_sub(before.count),
                nanos: (now.nanos - before.nanos).max(0.0),
            }
        });
        let mut fine = self.fine.clone();
        fine.retain(|bucket, count| {
            *count = count.saturating_sub(*earlier.fine.get(bucket).unwrap_or(&0));
            *count > 0
        });
        Self { buckets, fine }
    }

    /// For each bucket in use, its mean in seconds and its count.
    #[cfg(feature = "metrics")]
    pub(crate) fn means(&self) -> impl Iterator<Item = (f64, u64)> {
        let floors = [0].into_iter().chain(BOUNDS.map(|it| it.saturating_add(1)));
        let buckets = self.buckets.iter().zip(floors.zip(BOUNDS));
        // A reader can catch a bucket between its two stores, so a mean may stray.
        (buckets.filter(|(bucket, _)| bucket.count > 0)).map(|(bucket, (floor, bound))| {
            let mean = (bucket.nanos / bucket.count as f64).clamp(floor as f64, bound as f64);
            (mean / 1e9, bucket.count)
        })
    }

    /// Adds up what the workers have recorded.
    pub(crate) fn sum_of<'a>(parts: impl IntoIterator<Item = &'a AtomicHistogram>) -> Self {
        let (mut sum, mut fine) = (Self::default(), Vec::new());
        for part in parts {
            for (bucket, [count, nanos]) in sum.buckets.iter_mut().zip(&part.buckets) {
                bucket.count += count.load(Relaxed);
                bucket.nanos += f64::from_bits(nanos.load(Relaxed));
            }
            fine.resize(FINE_BUCKETS, 0);
            for (total, count) in fine.iter_mut().zip(&part.fine) {
                *total += count.load(Relaxed);
            }
        }
        sum.fine = (fine.into_iter().enumerate().filter(|it| it.1 > 0)).collect();
        sum
    }
}

/// The first bucket with which `share` of the `total` is reached.
fn at_rank<B>(share: f64, total: u64, mut counts: impl Iterator<Item = (B, u64)>) -> Option<B> {
    let rank = ((share.min(1.0) * total as f64).ceil() as u64).max(1);
    let mut covered = 0;
    counts.find_map(|(bucket, count)| {
        covered += count;
        (covered >= rank).then_some(bucket)
    })
}

/// A histogram with one writer at a time, which therefore needs no read-modify-write.
pub(crate) struct AtomicHistogram {
    /// Each bucket's count, and the bits of its sum.
    buckets: [[AtomicU64; 2]; BUCKETS],
    fine: [AtomicU64; FINE_BUCKETS],
}

impl Default for AtomicHistogram {
    fn default() -> Self {
        Self {
            buckets: Default::default(),
            fine: [const { AtomicU64::new(0) }; FINE_BUCKETS],
        }
    }
}

impl AtomicHistogram {
    #[inline]
    pub(crate) fn add(&self, nanos: u64) {
        let bucket = usize::from(BUCKET_OF_POWER[(nanos | 1).ilog2() as usize]);
        let [count, sum] = &self.buckets[bucket + usize::from(nanos > BOUNDS[bucket])];
        let total = f64::from_bits(sum.load(Relaxed)) + nanos as f64;
        sum.store(total.to_bits(), Relaxed);
        count.store(count.load(Relaxed) + 1, Relaxed);
        let fine = &self.fine[fine_bucket_of(nanos).min(FINE_BUCKETS - 1)];
        fine.store(fine.load(Relaxed) + 1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(nanos: &[u64]) -> Histogram {
        let recorded = AtomicHistogram::default();
        nanos.iter().for_each(|&nanos| recorded.add(nanos));
        Histogram::sum_of([&recorded])
    }

    #[test]
    fn at_every_edge_a_duration_finds_its_bucket_and_is_estimated_within_7_percent() {
        let fine_edges = (0..=43).flat_map(|shift| (8..=16).map(move |it: u64| it << shift));
        let edges = fine_edges.chain(BOUNDS.into_iter().take(BUCKETS - 1));
        for nanos in (edges.flat_map(|it| [it - 1, it, it + 1])).chain(0..8) {
            let (histogram, truth) = (of(&[nanos]), Duration::from_nanos(nanos));
            let bound = histogram.buckets().map(|it| it.0).find(|&it| truth <= it);
            assert_eq!(histogram.quantile(1.0), bound, "{nanos}");
            let error = histogram.estimate_quantile(0.5).unwrap().abs_diff(truth);
            assert!(error <= truth.mul_f64(0.07), "{nanos}");
        }
    }

    #[test]
    fn an_estimate_goes_by_rank_and_since_leaves_the_past_out() {
        let past = [9_000_000_000; 50];
        let millis = Vec::from_iter((1..=1_100).map(|it| it * 1_000_000));
        let recent = of(&[&past[..], &millis].concat()).since(&of(&past));
        assert_eq!(recent, of(&millis));
        for (share, truth) in [(0.0, 0.001), (0.5, 0.55), (0.95, 1.045), (1.0, 1.1)] {
            let estimate = recent.estimate_quantile(share).unwrap().as_secs_f64();
            assert!((estimate / truth - 1.0).abs() < 0.07, "{estimate}");
        }
        assert_eq!(of(&[]).estimate_quantile(0.5), None);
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
