//! Reporting to the `metrics` facade, once for each check. Workers never call the recorder.

use super::list::{COUNTERS, DISTRIBUTIONS, FILE_REFUSED, FLAGS, GAUGES};
use crate::Snapshot;
use crate::pool::Registration;
use metrics::{
    Unit, counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram,
};

pub(crate) fn report(registration: &Registration, pool: &Snapshot) {
    report_growth(registration, pool);
    report_levels(pool, |level| level);
}

/// The facade cannot remove a series, so a pool that has left reads as empty.
pub(crate) fn report_removed(registration: &Registration) {
    let pool = registration.snapshot();
    report_growth(registration, &pool);
    report_levels(&pool, |_| 0.0);
}

/// Also describes every metric, since a recorder may be installed at any time.
pub(crate) fn report_file(is_refused: bool) {
    GAUGES
        .iter()
        .for_each(|it| describe_gauge!(it.name, it.help));
    FLAGS
        .iter()
        .for_each(|it| describe_gauge!(it.name, it.help));
    COUNTERS
        .iter()
        .for_each(|it| describe_counter!(it.name, it.help));
    DISTRIBUTIONS
        .iter()
        .for_each(|it| describe_histogram!(it.name, Unit::Seconds, it.help));
    describe_gauge!(FILE_REFUSED.name, FILE_REFUSED.help);
    gauge!(FILE_REFUSED.name).set((FILE_REFUSED.read)(is_refused));
}

fn report_levels(pool: &Snapshot, shown: fn(f64) -> f64) {
    for metric in &GAUGES {
        if let Some(level) = (metric.read)(pool) {
            gauge!(metric.name, "pool" => pool.name.clone()).set(shown(level));
        }
    }
    for metric in &FLAGS {
        for (label, value, is_set) in (metric.read)(pool) {
            gauge!(metric.name, "pool" => pool.name.clone(), label => value)
                .set(shown(is_set.into()));
        }
    }
}

/// Reports what has been added since the last report, so that a counter goes on rising when another
/// pool takes over the name.
fn report_growth(registration: &Registration, pool: &Snapshot) {
    let before = registration.reported.lock().replace(pool.clone());
    for metric in &COUNTERS {
        if let Some(total) = (metric.read)(pool) {
            let known = before.as_ref().and_then(metric.read).unwrap_or(0);
            counter!(metric.name, "pool" => pool.name.clone())
                .increment(total.saturating_sub(known));
        }
    }
    for metric in &DISTRIBUTIONS {
        let known = before
            .as_ref()
            .map(metric.read)
            .cloned()
            .unwrap_or_default();
        let histogram = histogram!(metric.name, "pool" => pool.name.clone());
        // Each bucket's mean stands for its durations, which keeps both the count and the sum.
        for (seconds, count) in (metric.read)(pool).since(&known).means() {
            histogram.record_many(seconds, count as usize);
        }
    }
}
