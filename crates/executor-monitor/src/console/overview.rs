//! How each pool has done lately, and what is wrong with it in words.

use super::json;
use crate::history::{Step, quantile};
use crate::pool::Registration;
use crate::state::MonitorState;
use crate::{AlarmKind, Snapshot};
use executor_core::runtime::contain;
use executor_core::{RunState, Stats};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// A 95th percentile of the wait from here on is pointed out, unless the pool has its own threshold.
const LONG_WAIT: Duration = Duration::from_secs(1);

/// If a pool goes unchecked for longer than this, a check has been missed.
pub(super) fn longest_step(monitor: &MonitorState) -> Duration {
    match monitor.interval {
        // The program checks, at a pace that is not known.
        Duration::MAX => Duration::from_secs(60),
        interval => interval.max(Duration::from_secs(1)).saturating_mul(2),
    }
}

/// A few figures of every pool, the latest events, and what is wrong with the monitor itself.
pub(super) fn overview(monitor: &MonitorState) -> Value {
    let context = &monitor.registry.context;
    let pools = monitor.registry.all().into_iter().map(|pool| {
        let mut described = None;
        contain(|| described = Some(summary(monitor, &pool, &pool.snapshot())));
        described.unwrap_or_else(|| {
            let trouble = json!([{ "is_alarm": true, "text": "it panics when it is read" }]);
            json!({ "name": pool.name, "kind": pool.target.kind().to_string(), "trouble": trouble })
        })
    });
    let unchecked = context.clock.moment().since(*monitor.checked_at.lock());
    json!({
        "pools": pools.collect::<Value>(),
        "events": json::events(&context.events.newest_first()),
        "file_error": monitor.file_error(),
        "unchecked_seconds": (unchecked > longest_step(monitor)).then_some(unchecked.as_secs_f64()),
        "time": json::unix_seconds(SystemTime::now()),
    })
}

pub(super) fn summary(monitor: &MonitorState, pool: &Arc<Registration>, now: &Snapshot) -> Value {
    let recent = pool.history.lock().recent();
    let moment = pool.context.clock.moment();
    let recent = recent.filter(|step| moment.since(step.end) <= longest_step(monitor));
    let alarms = now.alarms.iter().map(|alarm| (true, alarm.message.clone()));
    let mut warnings = warnings(now, recent.as_ref());
    #[cfg(feature = "file")]
    if monitor.file.applied.has_dropped(pool) {
        warnings.push("it is no longer in the file, so a restart will not build it".to_owned());
    }
    let trouble = alarms.chain(warnings.drain(..).map(|text| (false, text)));
    let trouble = trouble.map(|(is_alarm, text)| json!({ "is_alarm": is_alarm, "text": text }));
    json!({
        "name": now.name,
        "kind": now.kind.to_string(),
        "active": now.stats.active,
        "queued": now.stats.queued,
        "trouble": trouble.collect::<Value>(),
        "recent": recent.map(|step| json!({
            "seconds": step.length.as_secs_f64(),
            "completed_per_second": step.rate(|it| it.completed),
            "rejected_per_second": step.rate(|it| it.rejected),
            "wait_p50": quantile(&step.queue_wait, 0.5),
            "wait_p95": quantile(&step.queue_wait, 0.95),
            "wait_p99": quantile(&step.queue_wait, 0.99),
            "run_p50": quantile(&step.run_time, 0.5),
            "run_p95": quantile(&step.run_time, 0.95),
            "run_p99": quantile(&step.run_time, 0.99),
        })),
    })
}

/// What an operator should know of, though no alarm fires for it.
fn warnings(pool: &Snapshot, recent: Option<&Step>) -> Vec<String> {
    let mut found = Vec::new();
    if pool.state != RunState::Running {
        found.push("it is shutting down, and takes no new tasks".to_owned());
    }
    let Some(recent) = recent else { return found };
    let lately = format!("in the last {:.0?}", recent.length);
    let is_firing = |kind| pool.alarms.iter().any(|alarm| alarm.kind == kind);
    let mut count = |what: &str, counter: fn(&Stats) -> u64| match recent.increase(counter) {
        0 => {}
        1 => found.push(format!("1 task {what} {lately}")),
        tasks => found.push(format!("{tasks} tasks {what} {lately}")),
    };
    if !is_firing(AlarmKind::Rejections) && pool.settings.alarms.rejections == Some(1) {
        count("rejected", |it| it.rejected);
    }
    count("expired", |it| it.expired);
    count("shed", |it| it.shed);
    count("panicked", |it| it.panicked);
    let has_threshold = pool.settings.alarms.queue_wait != Some(Duration::MAX);
    let wait = recent.queue_wait.estimate_quantile(0.95);
    if let (Some(wait), false) = (wait.filter(|&wait| wait >= LONG_WAIT), has_threshold) {
        found.push(format!("one task in 20 waits about {wait:.1?} or more"));
    }
    found
}
