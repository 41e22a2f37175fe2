//! The HTTP interface, on loopback. The page is tested in a browser: see `tests/browser`.

use crate::support::{HOSTILE, Rig, SECOND, hold, queue};
use executor_monitor::{Console, MonitoredPool, Server};
use serde_json::{Value, json};
use std::net::{SocketAddr, TcpListener};
use std::thread;
use ureq::http::Request;

pub(crate) const TOKEN: (&str, &str) = ("Authorization", "Bearer secret");

pub(crate) fn send(
    to: SocketAddr,
    request: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> (u16, String) {
    let (method, path) = request.split_once(' ').unwrap();
    let request = Request::builder()
        .method(method)
        .uri(format!("http://{to}{path}"));
    let request = headers
        .iter()
        .fold(request, |request, it| request.header(it.0, it.1));
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    let agent = config.build().new_agent();
    let mut response = match body {
        "" => agent.run(request.body(()).unwrap()).unwrap(),
        _ => agent.run(request.body(body).unwrap()).unwrap(),
    };
    (
        response.status().as_u16(),
        response.body_mut().read_to_string().unwrap(),
    )
}

pub(crate) fn get_json(from: SocketAddr, path: &str) -> Value {
    let (status, body) = send(from, &format!("GET {path}"), &[], "");
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

pub(crate) fn serve(configure: impl FnOnce(Console) -> Console) -> (Rig, MonitoredPool, Server) {
    let rig = Rig::new();
    let io = rig.pool("io", 2, 10);
    let server = configure(rig.monitor.console())
        .serve_on("127.0.0.1:0")
        .unwrap();
    (rig, io, server)
}

fn resize(at: SocketAddr, headers: &[(&str, &str)]) -> u16 {
    send(at, "PATCH /api/pools/io", headers, r#"{"max_threads": 37}"#).0
}

/// Mounts the console at `/pools` of an application that says that it listens on `claimed`.
fn mount(console: Console, claimed: &str, test: impl FnOnce(SocketAddr) + Send) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    listener.set_nonblocking(true).unwrap();
    let own = axum::Router::new().route("/health", axum::routing::get(async || "fine"));
    let application = own.nest("/pools", console.router(claimed.parse().unwrap()));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let (running, done) = tokio::sync::oneshot::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || (running, test(address)).1);
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            tokio::spawn(axum::serve(listener, application).into_future());
            _ = done.await;
        });
    });
}

#[test]
fn reads_show_pools_alarms_and_metrics() {
    let (rig, io, server) = serve(|console| console);
    let _held = [hold(&io, "first"), hold(&io, "second")];
    queue(&io, 9);
    rig.check_after(SECOND);
    let pool = &get_json(server.address(), "/api/pools")[0];
    let keys = [
        "name",
        "kind",
        "max_threads",
        "active",
        "queued",
        "keep_alive",
    ];
    assert_eq!(
        json!(keys.map(|key| &pool[key])),
        json!(["io", "thread_pool", 2, 2, 9, "1m"])
    );
    assert_eq!(pool["firing"][0]["kind"], "queue_fill");
    assert_eq!(
        get_json(server.address(), "/api/alarms")["recent"][0]["pool"],
        "io"
    );
    assert_eq!(
        send(server.address(), "GET /metrics", &[], ""),
        (200, rig.monitor.prometheus_text())
    );
}

#[test]
fn a_change_is_applied_or_refused_with_its_cause() {
    let (_rig, io, server) = serve(|console| console.token("secret\n"));
    let patch = |name, body| {
        send(
            server.address(),
            &format!("PATCH /api/pools/{name}"),
            &[TOKEN],
            body,
        )
    };
    let before = io.settings().to_string();
    for (body, cause) in [
        (
            r#"{"queue_capacity": 5, "max_threads": 1}"#,
            "core_threads (2) is above max_threads (1)",
        ),
        (r#"{"max_thread": 37}"#, "unknown field `max_thread`"),
        (
            r#"{"max_threads": -1}"#,
            "max_threads: expected a whole number",
        ),
        (
            r#"{"max_threads": 1e99}"#,
            "max_threads: expected a whole number",
        ),
        (r#"{"max_threads": null}"#, "found a list or a null"),
        (
            r#"{"alarms": {"stall": 5}}"#,
            "alarms.stall: expected a time",
        ),
        ("[4, 8]", "not a JSON object"),
        ("{", "not a JSON object"),
    ] {
        let (status, answer) = patch("io", body);
        assert!(status == 422 && answer.contains(cause), "{status} {answer}");
    }
    assert_eq!(patch("nobody", "{}").0, 404);
    let padded = format!("\u{feff}{{\"max_threads\": 37}}{}", " ".repeat(16 * 1024));
    assert_eq!(patch("io", &padded).0, 413);
    assert_eq!(io.settings().to_string(), before);

    let (status, answer) = patch("io", &padded[..16 * 1024]);
    assert!(
        status == 200 && answer.contains("\"max_threads\":37"),
        "{answer}"
    );
    assert_eq!(io.settings().max_threads, Some(37));
}

#[test]
fn changes_need_the_token_and_are_off_without_one() {
    let (_rig, io, server) = serve(|console| console.token("secret"));
    assert_eq!(resize(server.address(), &[]), 401);
    for wrong in [
        "Bearer",
        "Bearer secre",
        "Bearer secrets",
        "Basic secret",
        "secret",
    ] {
        assert_eq!(
            resize(server.address(), &[(TOKEN.0, wrong)]),
            401,
            "{wrong}"
        );
    }
    assert_eq!(io.settings().max_threads, Some(2));
    assert_eq!(resize(server.address(), &[(TOKEN.0, "bearer secret")]), 200);

    let (_rig, io, server) = serve(|console| console.token(" "));
    assert_eq!(
        [&[][..], &[(TOKEN.0, "Bearer ")], &[TOKEN]].map(|it| resize(server.address(), it)),
        [403; 3]
    );
    assert_eq!(io.settings().max_threads, Some(2));
}

#[test]
fn foreign_hosts_and_origins_are_refused_even_with_the_token() {
    let (_rig, io, server) = serve(|console| console.token("secret").allow_host("pools.example"));
    let (at, own) = (server.address(), format!("http://{}", server.address()));
    for foreign in [
        ("Host", "other.example"),
        ("Host", "localhost.other.example"),
        ("Host", "other.example@localhost"),
        ("Host", "192.0.2.1"),
        ("Origin", "http://other.example"),
        ("Origin", "http://127.0.0.1:1"),
        ("Origin", "null"),
    ] {
        assert_eq!(resize(at, &[TOKEN, foreign]), 403, "{foreign:?}");
        for read in ["GET /", "GET /metrics", "GET /api/pools"] {
            assert_eq!(send(at, read, &[TOKEN, foreign], "").0, 403, "{foreign:?}");
        }
    }
    assert_eq!(io.settings().max_threads, Some(2));
    for ours in [
        ("Host", "LOCALHOST:1"),
        ("Host", "[::1]:80"),
        ("Origin", &own),
        ("Origin", "https://pools.example"),
    ] {
        assert_eq!(resize(at, &[TOKEN, ours]), 200, "{ours:?}");
    }
    let proxied = ("Host", "pools.example");
    assert_eq!(
        [&[proxied][..], &[proxied, TOKEN]].map(|it| send(at, "GET /metrics", it, "").0),
        [401, 200]
    );
}

#[test]
fn off_loopback_reads_need_the_token_too() {
    let rig = Rig::new();
    rig.pool("io", 1, 1);
    let error = rig.monitor.console().serve_on("0.0.0.0:0").unwrap_err();
    assert!(error.to_string().contains("needs a token"), "{error}");
    let reads =
        ["metrics", "api/pools", "api/pools/io", "api/alarms"].map(|it| format!("GET /pools/{it}"));
    let statuses = |at, headers: &[_]| reads.each_ref().map(|read| send(at, read, headers, "").0);
    mount(rig.monitor.console().token("secret"), "0.0.0.0:80", |at| {
        assert_eq!(statuses(at, &[]), [401; 4]);
        assert_eq!(statuses(at, &[TOKEN, ("Host", "192.0.2.1")]), [200; 4]);
        assert_eq!(send(at, "GET /pools", &[], "").0, 200);
    });
    mount(rig.monitor.console(), "0.0.0.0:80", |at| {
        assert_eq!(statuses(at, &[]), [403; 4])
    });
}

#[test]
fn a_mounted_console_has_its_assets_and_leaves_the_application_alone() {
    mount(Rig::new().monitor.console(), "127.0.0.1:80", |at| {
        assert!(
            send(at, "GET /pools", &[], "")
                .1
                .contains("src=\"?script\"")
        );
        assert!(
            send(at, "GET /pools?script", &[], "")
                .1
                .contains("function poll")
        );
        assert_eq!(get_json(at, "/pools/api/pools"), json!([]));
        assert_eq!(
            send(at, "GET /health", &[("Host", "shop.example")], ""),
            (200, "fine".into())
        );
    });
}

#[test]
fn any_name_can_be_addressed() {
    let (rig, _io, server) = serve(|console| console);
    let name = format!("{HOSTILE}/%");
    rig.pool(&name, 1, 1);
    assert_eq!(
        get_json(server.address(), "/api/pools/%3Cscript%3E%22%0A%2F%25")["name"],
        name
    );
}

#[test]
fn dropping_the_server_frees_its_port_and_the_token_is_never_printed() {
    let (rig, _io, server) = serve(|console| console);
    let (address, console) = (server.address(), rig.monitor.console().token("secret"));
    assert!(!format!("{console:?}").contains("secret"));
    let error = console.clone().serve_on(address).unwrap_err();
    assert!(error.to_string().contains(&address.to_string()), "{error}");
    drop(server);
    assert_eq!(console.serve_on(address).unwrap().address(), address);
}
