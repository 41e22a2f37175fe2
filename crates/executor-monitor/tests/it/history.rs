//! What the console is told of the past, and of what is wrong now.

use crate::console::{get_json, send, serve};
use crate::support::{SECOND, await_rest, hold, queue};
use executor_monitor::{Settings, Thresholds};
use serde_json::{Value, json};

#[test]
fn the_history_has_a_spike_with_its_real_wait_and_a_gap_where_no_check_ran() {
    let (rig, io, server) = serve(|console| console);
    rig.check_after(SECOND);
    let held = [hold(&io, "first"), hold(&io, "second")];
    queue(&io, 5);
    rig.check_after(SECOND * 11 / 10);
    drop(held);
    await_rest(&io);
    rig.check_after(SECOND);
    let recent = || get_json(server.address(), "/api/pools/io")["recent"].take();
    let wait = recent()["wait_p95"].as_f64().unwrap();
    assert!((wait / 1.1 - 1.0).abs() < 0.07, "{wait}");

    rig.clock.advance(61 * SECOND);
    assert_eq!(recent(), Value::Null);
    assert_eq!(
        get_json(server.address(), "/api/overview")["unchecked_seconds"],
        61.0
    );
    rig.monitor.check();
    let series = &get_json(server.address(), "/api/pools/io/history")["series"];
    assert_eq!(series["queued"], json!([0.0, 5.0, 0.0, null, 0.0]));
    assert_eq!(
        series["completed_per_second"],
        json!([null, 0.0, 7.0, null, 0.0])
    );
    assert_eq!(
        series["wait_p95"],
        json!([null, 0.0, wait as f32, null, null])
    );
}

#[test]
fn the_history_is_bounded_and_can_be_asked_for_in_part() {
    let (rig, _io, server) = serve(|console| console);
    (0..3_700).for_each(|_| _ = rig.check_after(SECOND / 2));
    let points = |query| {
        let history = get_json(server.address(), &format!("/api/pools/io/history{query}"));
        history["times"].as_array().unwrap().len()
    };
    assert_eq!((points(""), points("?seconds=60")), (1_800, 60));
    assert_eq!(
        send(
            server.address(),
            "GET /api/pools/io/history?seconds=soon",
            &[],
            ""
        )
        .0,
        422
    );
    assert_eq!(
        send(server.address(), "GET /api/pools/nobody/tasks", &[], "").0,
        404
    );
}

#[test]
fn silenced_alarms_are_events_and_a_flood_of_them_evicts_no_change() {
    let (rig, io, server) = serve(|console| console);
    io.tune(Settings::new().alarms(Thresholds::new().activity(0.5)))
        .unwrap();
    for _ in 0..60 {
        let held = hold(&io, "held");
        rig.check_after(SECOND);
        drop(held);
        await_rest(&io);
        rig.check_after(SECOND);
    }
    let _held = hold(&io, "held");
    rig.check_after(SECOND);
    assert_eq!(rig.monitor.recent_alarms().len(), 2);
    let overview = get_json(server.address(), "/api/overview");
    let events = overview["events"].as_array().unwrap();
    assert_eq!(
        (&events[0]["type"], &events[0]["is_silenced"]),
        (&json!("alarm"), &json!(true))
    );
    assert_eq!(
        (events.len(), &events[100]["type"]),
        (101, &json!("change"))
    );
    let trouble = json!([{ "is_alarm": true, "text": "50% of the threads are busy (1)" }]);
    assert_eq!(overview["pools"][0]["trouble"], trouble);
}
