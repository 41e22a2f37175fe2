//! What the recorder of the `metrics` facade is told.

use crate::support::{Rig, SECOND, await_rest, hold, queue};
use executor_monitor::prelude::*;
use metrics::{
    Counter, Gauge, Histogram, HistogramFn, Key, KeyName, Metadata, Recorder, SharedString, Unit,
};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

#[derive(Default)]
struct Notebook {
    words: Mutex<BTreeMap<String, Arc<AtomicU64>>>,
    samples: Mutex<BTreeMap<String, Arc<Samples>>>,
}

#[derive(Default)]
struct Samples(Mutex<Vec<f64>>);

impl HistogramFn for Samples {
    fn record(&self, value: f64) {
        self.0.lock().push(value);
    }
}

fn find<T: Default>(series: &Mutex<BTreeMap<String, Arc<T>>>, key: &Key) -> Arc<T> {
    let labels: Vec<_> = key.labels().map(|label| label.value()).collect();
    let name = format!(
        "{} {}",
        key.name().trim_start_matches("executor_pool_"),
        labels.join(" ")
    );
    Arc::clone(series.lock().entry(name).or_default())
}

impl Recorder for Notebook {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}
    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata<'_>) -> Counter {
        Counter::from_arc(find::<AtomicU64>(&self.words, key))
    }

    fn register_gauge(&self, key: &Key, _: &Metadata<'_>) -> Gauge {
        Gauge::from_arc(find::<AtomicU64>(&self.words, key))
    }

    fn register_histogram(&self, key: &Key, _: &Metadata<'_>) -> Histogram {
        Histogram::from_arc(find::<Samples>(&self.samples, key))
    }
}

#[test]
fn each_task_is_reported_once_even_when_another_pool_takes_over_the_name() {
    let (rig, notebook) = (Rig::new(), Notebook::default());
    let check = || metrics::with_local_recorder(&notebook, || rig.monitor.check());
    let word = |name: &str| notebook.words.lock()[name].load(SeqCst);

    let io = rig.pool("io", 1, 10);
    let held = hold(&io, "held");
    queue(&io, 2);
    rig.clock.advance(2 * SECOND);
    check();
    assert_eq!(f64::from_bits(word("queued_tasks io")), 2.0);
    drop(held);
    await_rest(&io);
    check();
    check();
    assert_eq!(word("completed_tasks_total io"), 3);
    assert_eq!(
        *notebook.samples.lock()["queue_wait_seconds io"].0.lock(),
        [0.0, 2.0, 2.0]
    );

    queue(&io, 1);
    io.close();
    check();
    assert_eq!(f64::from_bits(word("max_threads io")), 0.0);
    let heir = rig.pool("io", 5, 10);
    queue(&heir, 1);
    await_rest(&heir);
    check();
    assert_eq!(
        (
            word("completed_tasks_total io"),
            f64::from_bits(word("max_threads io"))
        ),
        (5, 5.0)
    );
}

#[cfg(feature = "prometheus")]
#[test]
fn with_our_bounds_the_prometheus_exporter_has_the_buckets_of_our_own_text() {
    use metrics_exporter_prometheus::{Matcher, PrometheusBuilder};

    let ours = Matcher::Prefix("executor_pool_".to_owned());
    let bounds = executor_monitor::Histogram::BOUNDS_IN_SECONDS;
    let builder = PrometheusBuilder::new().set_buckets_for_metric(ours, &bounds);
    let (rig, recorder) = (Rig::new(), builder.unwrap().build_recorder());
    let io = rig.pool("io", 1, 10);
    for millis in [1, 3, 250, 2_500, 200_000] {
        let held = hold(&io, "held");
        queue(&io, 3);
        rig.clock.advance(SECOND * millis / 1_000);
        drop(held);
        await_rest(&io);
        metrics::with_local_recorder(&recorder, || rig.monitor.check());
    }
    let buckets = |text: String| {
        let lines = text.lines().filter(|line| line.contains("_bucket{"));
        std::collections::BTreeSet::from_iter(lines.map(str::to_owned))
    };
    let exported = buckets(recorder.handle().render());
    assert_eq!(exported.len(), 2 * 26);
    assert_eq!(exported, buckets(rig.monitor.prometheus_text()));
}
