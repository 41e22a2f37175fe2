//! Prometheus's text format.

use super::list::{COUNTERS, DISTRIBUTIONS, FILE_REFUSED, FLAGS, GAUGES, Metric};
use crate::{Histogram, Snapshot};
use prometheus::TextEncoder;
use prometheus::proto::{self, MetricFamily, MetricType};
use std::time::Duration;

pub(crate) fn render(pools: &[Snapshot], is_file_refused: bool) -> String {
    let mut families = Vec::new();
    for metric in &GAUGES {
        let series = pools
            .iter()
            .filter_map(|pool| Some(of(pool, None, gauge((metric.read)(pool)?))));
        families.push(family(metric, MetricType::GAUGE, series));
    }
    for metric in &COUNTERS {
        let series = pools
            .iter()
            .filter_map(|pool| Some(of(pool, None, counter((metric.read)(pool)?))));
        families.push(family(metric, MetricType::COUNTER, series));
    }
    for metric in &DISTRIBUTIONS {
        let series = pools
            .iter()
            .map(|pool| of(pool, None, histogram((metric.read)(pool))));
        families.push(family(metric, MetricType::HISTOGRAM, series));
    }
    for metric in &FLAGS {
        let series = pools.iter().flat_map(|pool| {
            let flags = (metric.read)(pool).into_iter();
            flags.map(|(label, value, is_set)| of(pool, Some((label, value)), gauge(is_set.into())))
        });
        families.push(family(metric, MetricType::GAUGE, series));
    }
    let refused = gauge((FILE_REFUSED.read)(is_file_refused));
    families.push(family(&FILE_REFUSED, MetricType::GAUGE, [refused]));

    families.retain(|family| !family.get_metric().is_empty());
    (TextEncoder::new().encode_to_string(&families)).expect("each family has a name and a series")
}

fn family<R>(
    metric: &Metric<R>,
    kind: MetricType,
    series: impl IntoIterator<Item = proto::Metric>,
) -> MetricFamily {
    let mut family = MetricFamily::default();
    family.set_name(metric.name.to_owned());
    family.set_help(metric.help.to_owned());
    family.set_field_type(kind);
    family.set_metric(series.into_iter().collect());
    family
}

fn of(pool: &Snapshot, other: Option<(&str, String)>, mut series: proto::Metric) -> proto::Metric {
    let labels = [("pool", pool.name.clone())]
        .into_iter()
        .chain(other)
        .map(|(name, value)| {
            let mut label = proto::LabelPair::default();
            label.set_name(name.to_owned());
            label.set_value(value);
            label
        });
    series.set_label(labels.collect());
    series
}

fn gauge(level: f64) -> proto::Metric {
    let mut gauge = proto::Gauge::default();
    gauge.set_value(level);
    proto::Metric::from_gauge(gauge)
}

fn counter(total: u64) -> proto::Metric {
    let (mut counter, mut series) = <(proto::Counter, proto::Metric)>::default();
    counter.set_value(total as f64);
    series.set_counter(counter);
    series
}

fn histogram(durations: &Histogram) -> proto::Metric {
    // The encoder adds the bucket without a bound.
    let bounded = durations
        .buckets()
        .filter(|&(bound, _)| bound != Duration::MAX);
    let buckets = bounded.scan(0, |so_far, (bound, count)| {
        *so_far += count;
        let mut bucket = proto::Bucket::default();
        bucket.set_upper_bound(bound.as_secs_f64());
        bucket.set_cumulative_count(*so_far);
        Some(bucket)
    });
    let (mut histogram, mut series) = <(proto::Histogram, proto::Metric)>::default();
    histogram.set_bucket(buckets.collect());
    histogram.set_sample_count(durations.count());
    histogram.set_sample_sum(durations.sum().as_secs_f64());
    series.set_histogram(histogram);
    series
}
