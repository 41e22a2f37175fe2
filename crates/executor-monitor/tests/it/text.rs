//! Prometheus's text format, and the alert rules that read it.

use crate::support::{HOSTILE, Rig, SECOND, await_rest, hold, queue};
use executor_monitor::prelude::*;

#[test]
fn the_text_has_each_figure_under_its_name() {
    let rig = Rig::new();
    let [io, ..] = rig.every_kind();
    let held = hold(&io, "held");
    queue(&io, 10);
    io.execute(|| ()).unwrap_err();
    rig.check_after(2 * SECOND);
    let busy = rig.monitor.prometheus_text();
    drop(held);
    await_rest(&io);
    let text = busy + &rig.monitor.prometheus_text();
    for line in [
        "max_threads{pool=\"thread_pool\"} 1",
        "max_threads{pool=\"thread_per_task\"} 9",
        "active_threads{pool=\"thread_pool\"} 1",
        "queued_tasks{pool=\"thread_pool\"} 10",
        "queue_fill_ratio{pool=\"thread_pool\"} 1",
        "longest_running_seconds{pool=\"thread_pool\"} 2",
        "rejected_tasks_total{pool=\"thread_pool\"} 1",
        "completed_tasks_total{pool=\"thread_pool\"} 11",
        "alarm_firing{pool=\"thread_pool\",alarm=\"queue_fill\"} 1",
        "alarm_firing{pool=\"thread_pool\",alarm=\"stall\"} 0",
        "queue_wait_seconds_bucket{pool=\"thread_pool\",le=\"1\"} 1",
        "queue_wait_seconds_bucket{pool=\"thread_pool\",le=\"2.5\"} 11",
        "queue_wait_seconds_bucket{pool=\"thread_pool\",le=\"+Inf\"} 11",
        "queue_wait_seconds_sum{pool=\"thread_pool\"} 20",
        "run_seconds_count{pool=\"thread_pool\"} 11",
        "pending_timers{pool=\"scheduler\"} 0",
        "steals_total{pool=\"fork_join\"} 0",
        "info{pool=\"service\",kind=\"service\"} 1",
    ] {
        assert!(
            text.contains(&format!("\nexecutor_pool_{line}\n")),
            "no {line} in\n{text}"
        );
    }
    assert!(!text.contains("steals_total{pool=\"thread_pool\"}"));
}

#[test]
fn a_name_stays_inside_its_label() {
    let rig = Rig::new();
    rig.pool(&format!("{HOSTILE}\\"), 3, 1);
    let text = rig.monitor.prometheus_text();
    assert!(
        text.contains(r#"executor_pool_max_threads{pool="<script>\"\n\\"} 3"#),
        "{text}"
    );
    assert!(
        text.lines()
            .all(|line| line.starts_with("# ") || line.starts_with("executor_"))
    );
}

#[test]
fn the_alert_rules_name_only_metrics_that_exist() {
    let rig = Rig::new();
    rig.every_kind();
    let text = rig.monitor.prometheus_text();
    let rules = include_str!("../../prometheus/alerts.yml");
    let words = rules.split(|letter: char| !letter.is_ascii_lowercase() && letter != '_');
    let names: Vec<_> = words.filter(|word| word.starts_with("executor_")).collect();
    assert!(names.len() > 5);
    for name in names {
        assert!(
            text.contains(&format!("\n{name}{{")) || text.contains(&format!("\n{name} ")),
            "{name}"
        );
    }
}
