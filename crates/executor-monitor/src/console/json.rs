//! What the interface says of pools and alarms. Settings are spelt as a change would spell them.

use crate::pool::Entry;
use crate::{Alarm, Histogram};
use serde_json::{Value, json};
use std::time::Duration;

pub(super) fn pool(entry: &Entry) -> Value {
    let (pool, fixed) = (entry.snapshot(), entry.target.fixed_keys());
    let (settings, stats) = (pool.settings.entries(), &pool.stats);
    let mut described = json!({
        "name": pool.name,
        "kind": pool.kind.to_string(),
        "state": pool.state.to_string(),
        "tunable": settings.keys().filter(|key| !fixed.contains(key)).collect::<Vec<_>>(),
        "alarms": pool.settings.alarms.entries(),
        "firing": pool.alarms.iter().map(alarm).collect::<Value>(),
        "pool_size": stats.pool_size,
        "largest_pool_size": stats.largest_pool_size,
        "active": stats.active,
        "queued": stats.queued,
        "submitted": stats.submitted,
        "completed": stats.completed,
        "rejected": stats.rejected,
        "panicked": stats.panicked,
        "steals": pool.steals,
        "pending_timers": pool.pending_timers,
        "longest_running_seconds": pool.longest_running.as_secs_f64(),
        "queue_wait": histogram(&pool.queue_wait),
        "run_time": histogram(&pool.run_time),
    });
    for (key, value) in settings {
        described[key] = json!(value);
    }
    described
}

pub(super) fn alarms(recent: &[Alarm], file_error: Option<String>) -> Value {
    json!({ "recent": recent.iter().map(alarm).collect::<Value>(), "file_error": file_error })
}

fn alarm(alarm: &Alarm) -> Value {
    json!({
        "pool": alarm.pool,
        "kind": alarm.kind.to_string(),
        "is_recovery": alarm.is_recovery,
        "message": alarm.message,
        "task": alarm.task,
        "time": humantime::format_rfc3339_millis(alarm.time).to_string(),
    })
}

fn histogram(durations: &Histogram) -> Value {
    let buckets = durations.buckets().map(|(bound, count)| {
        json!([
            (bound != Duration::MAX).then_some(bound.as_secs_f64()),
            count
        ])
    });
    json!({
        "count": durations.count(),
        "sum_seconds": durations.sum().as_secs_f64(),
        "buckets": buckets.collect::<Value>(),
    })
}
