//! Measurement machinery; it knows no workload and no contender.

pub mod alloc;
pub mod os;
pub mod shape;
pub mod stats;
pub mod tally;

/// One sample: a value for each unit.
pub type Metrics = Vec<(&'static str, f64)>;

/// The workloads that one kind of contender takes part in.
/// Each function gets a fresh process, so it may leak threads.
pub type Suite = Vec<(&'static str, fn() -> Metrics)>;

/// The SplitMix64 hash, the only source of randomness here and on the JDK's side.
#[inline]
pub fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
