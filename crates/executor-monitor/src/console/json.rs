//! What the interface says of one pool, and of alarms. Settings are spelt as a change spells them.

use crate::events::{Event, EventKind};
use crate::history::SERIES;
use crate::pool::Registration;
use crate::{Alarm, Histogram, Snapshot, TaskDump};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub(super) fn pool(registration: &Registration, pool: &Snapshot) -> Value {
    let fixed = registration.target.fixed_keys();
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
        "expired": stats.expired,
        "shed": stats.shed,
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

pub(super) fn tasks(dump: &TaskDump) -> Value {
    let running = dump.running.iter().map(|task| {
        json!({ "name": task.name, "worker": task.worker, "age_seconds": task.age.as_secs_f64() })
    });
    let oldest = dump.oldest_queued.as_ref().map(
        |task| json!({ "name": task.name, "age_seconds": task.age.map(|it| it.as_secs_f64()) }),
    );
    json!({
        "running": running.collect::<Value>(),
        "unlisted": dump.unlisted,
        "queued": dump.queued,
        "oldest_queued": oldest,
    })
}

/// The points of the last `age`, with a column for each series. A row of nulls stands where points
/// are more than `longest_step` apart, as after the process was frozen.
pub(super) fn history(pool: &Registration, age: Duration, longest_step: Duration) -> Value {
    let (now, time) = (pool.context.clock.moment(), unix_seconds(SystemTime::now()));
    let points = pool.history.lock().points(now, age);
    let (mut rows, mut last) = (Vec::new(), None);
    for point in points {
        let time = time - now.since(point.at).as_secs_f64();
        let step = point.at.since(last.replace(point.at).unwrap_or(point.at));
        if step > longest_step {
            rows.push((time - step.as_secs_f64() / 2.0, [f32::NAN; SERIES.len()]));
        }
        rows.push((time, point.values));
    }
    let mut series = json!({});
    for (index, (name, _)) in SERIES.iter().enumerate() {
        // NaN becomes null.
        series[name] = rows.iter().map(|(_, values)| values[index]).collect();
    }
    json!({
        "times": rows.iter().map(|(time, _)| *time).collect::<Value>(),
        "series": series,
        "events": events(&pool.events.newest_first()),
    })
}

pub(super) fn events(events: &[Arc<Event>]) -> Value {
    let described = events.iter().map(|event| {
        let mut described = match &event.kind {
            EventKind::Alarm { alarm, is_silenced } => json!({
                "type": if alarm.is_recovery { "recovery" } else { "alarm" },
                "alarm": alarm.kind.to_string(),
                "message": alarm.message,
                "is_silenced": is_silenced,
            }),
            EventKind::Change {
                source,
                differences,
            } => {
                json!({ "type": "change", "source": source.name(), "changes": differences })
            }
            EventKind::Note(message) => json!({ "type": "note", "message": message }),
        };
        described["id"] = json!(event.id);
        described["pool"] = json!(event.pool);
        described["time"] = json!(unix_seconds(event.time));
        described
    });
    described.collect()
}

pub(super) fn unix_seconds(time: SystemTime) -> f64 {
    (time.duration_since(SystemTime::UNIX_EPOCH)).map_or(0.0, |it| it.as_secs_f64())
}
