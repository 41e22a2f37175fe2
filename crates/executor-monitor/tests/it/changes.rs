//! Changes over HTTP that have a precondition, and the record of all changes.

use crate::console::{TOKEN, get_json, send, serve};
use crate::support::SECOND;
use executor_monitor::{SelfSizing, Server, Settings};
use executor_testkit::eventually;
use serde_json::{Value, json};

fn version(server: &Server) -> String {
    get_json(server.address(), "/api/pools/io")["version"].to_string()
}

fn patch(server: &Server, version: &str, change: Value) -> u16 {
    let headers = [TOKEN, ("If-Match", version)];
    send(
        server.address(),
        "PATCH /api/pools/io",
        &headers,
        &change.to_string(),
    )
    .0
}

#[test]
fn a_change_on_stale_values_is_refused_whoever_changed_them() {
    let (rig, io, server) = serve(|console| console.token("secret"));
    let resize = |version: &str| patch(&server, version, json!({ "max_threads": 37 }));
    let others: [&dyn Fn(); 3] = [
        &|| io.tune(Settings::new().keep_alive(SECOND)).unwrap(),
        &|| io.as_thread_pool().unwrap().set_queue_capacity(3).unwrap(),
        &|| {
            assert_eq!(
                patch(&server, "*", json!({ "alarms": { "stall": "off" } })),
                200
            )
        },
    ];
    for change in others {
        let stale = version(&server);
        change();
        assert_eq!(resize(&stale), 412);
    }
    let restarted = rig.monitor.console().serve_on("127.0.0.1:0").unwrap();
    assert_eq!((resize(&version(&restarted)), resize("")), (412, 412));
    assert_eq!(io.settings().max_threads, Some(2));
    assert_eq!(resize(&format!("\"other\", W/{}", version(&server))), 200);
    assert_eq!(io.settings().max_threads, Some(37));
}

#[test]
fn a_pool_that_sizes_itself_keeps_its_version() {
    let (rig, io, server) = serve(|console| console);
    io.tune(Settings::new().self_sizing(SelfSizing::between(1, 2)))
        .unwrap();
    let before = version(&server);
    eventually("the idle pool shrinks", || {
        rig.clock.advance(SECOND);
        io.settings().max_threads == Some(1)
    });
    rig.monitor.check();
    assert_eq!(version(&server), before);
    let events = &get_json(server.address(), "/api/overview")["events"];
    assert_eq!(events.as_array().unwrap().len(), 1, "{events}");
}

#[cfg(feature = "file")]
#[test]
fn each_change_is_listed_with_its_source_and_http_can_be_undone() {
    let (rig, io, server) = serve(|console| console.token("secret"));
    let configured = || get_json(server.address(), "/api/pools/io")["configured"].take();
    let set = |capacity| {
        assert_eq!(
            patch(&server, "*", json!({ "queue_capacity": capacity })),
            200
        )
    };
    set(11);
    set(12);
    assert_eq!(configured(), json!({ "queue_capacity": 10 }));
    let files = crate::file::Files::new();
    files
        .watch(&rig, "[pools.io]\nqueue_capacity = 13")
        .unwrap();
    assert_eq!(configured(), json!({}));
    set(14);
    set(13);
    assert_eq!(configured(), json!({}));
    io.as_thread_pool().unwrap().set_queue_capacity(15).unwrap();
    rig.monitor.check();

    let events = get_json(server.address(), "/api/pools/io/history")["events"].take();
    let listed = (events.as_array().unwrap().iter().rev()).map(|it| {
        json!([
            it["source"],
            it["changes"][0]["old"],
            it["changes"][0]["new"]
        ])
    });
    let expected = json!([
        ["http", 10, 11],
        ["http", 11, 12],
        ["file", 12, 13],
        ["http", 13, 14],
        ["http", 14, 13],
        ["code", 13, 15]
    ]);
    assert_eq!(listed.collect::<Value>(), expected);
}

#[cfg(feature = "file")]
#[test]
fn a_threshold_that_is_reset_follows_the_file_again() {
    let (rig, io, server) = serve(|console| console.token("secret"));
    let set = |it| {
        assert_eq!(
            patch(&server, "*", json!({ "alarms": { "rejections": it } })),
            200
        )
    };
    let files = crate::file::Files::new();
    set(9);
    files.watch(&rig, "alarms.rejections = 2").unwrap();
    let configured = &get_json(server.address(), "/api/pools/io")["configured"];
    assert_eq!(*configured, json!({ "alarms.rejections": 2 }));
    set(2);
    files.edit(&rig, "alarms.rejections = 3").unwrap();
    assert_eq!(io.settings().alarms.rejections, Some(3));
}
