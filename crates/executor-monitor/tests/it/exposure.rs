//! The console behind a proxy, and with clients that never leave.

use crate::console::{TOKEN, send, serve};
use executor_monitor::Server;
use executor_testkit::PATIENCE;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

const READS: [&str; 6] = [
    "GET /metrics",
    "GET /api/pools",
    "GET /api/alarms",
    "GET /api/overview",
    "GET /api/pools/io/tasks",
    "GET /api/pools/io/history",
];

#[test]
fn a_forwarded_request_is_not_local() {
    let (_rig, _io, server) = serve(|console| console.token("secret"));
    let (_rig, _io, without_token) = serve(|console| console);
    for read in READS {
        assert_eq!(send(server.address(), read, &[], "").0, 200);
        for proxied in [
            ("Forwarded", "for=192.0.2.1"),
            ("X-Forwarded-For", "127.0.0.1"),
            ("x-forwarded-proto", "https"),
            ("X-Forwarded-Host", ""),
            ("X-Real-IP", "192.0.2.1"),
        ] {
            let statuses = [
                send(server.address(), read, &[proxied], "").0,
                send(server.address(), read, &[proxied, TOKEN], "").0,
                send(without_token.address(), read, &[proxied], "").0,
            ];
            assert_eq!(statuses, [401, 200, 403], "{read} with {proxied:?}");
        }
    }
}

#[test]
fn every_read_can_be_made_to_need_the_token() {
    let (rig, _io, server) = serve(|console| console.token("secret").require_token_for_reads());
    for read in READS {
        let statuses = [&[][..], &[TOKEN]].map(|it| send(server.address(), read, it, "").0);
        assert_eq!(statuses, [401, 200], "{read}");
    }
    for page in ["GET /", "GET /?script", "GET /console-modules/view.js"] {
        assert_eq!(send(server.address(), page, &[], "").0, 200);
    }
    let console = || rig.monitor.console();
    for (console, cause) in [
        (console().require_token_for_reads(), "no token is set"),
        (console().max_connections(0), "max_connections is 0"),
        (console().idle_timeout(Duration::ZERO), "idle_timeout is 0"),
    ] {
        let error = console.serve_on("127.0.0.1:0").unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

fn connect(server: &Server) -> TcpStream {
    let stream = TcpStream::connect(server.address()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

#[track_caller]
fn assert_answers(mut stream: &TcpStream) {
    stream
        .write_all(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .unwrap();
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.extend(byte);
    }
    assert!(head.starts_with(b"HTTP/1.1 200"));
}

#[track_caller]
fn assert_is_closed(mut stream: &TcpStream) {
    let end = stream.read_to_end(&mut Vec::new()).map_err(|it| it.kind());
    assert!(
        matches!(end, Ok(_) | Err(ErrorKind::ConnectionReset)),
        "{end:?}"
    );
}

#[test]
fn a_connection_over_the_limit_closes_the_one_that_has_been_idle_longest() {
    let (_rig, _io, server) = serve(|it| it.max_connections(2).idle_timeout(Duration::MAX));
    let (first, second) = (connect(&server), connect(&server));
    assert_answers(&second);
    assert_answers(&first);
    let third = connect(&server);
    assert_answers(&third);
    assert_is_closed(&second);
    assert_answers(&first);
}

#[test]
fn a_connection_that_gets_no_request_answered_is_closed() {
    let (_rig, _io, server) =
        serve(|it| it.token("secret").idle_timeout(Duration::from_millis(50)));
    let head =
        "PATCH /api/pools/io HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n";
    let half_a_body = format!("{head}Content-Length: 9\r\n\r\n{{");
    for sent in [
        "",
        head,
        &half_a_body,
        "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ] {
        let mut stream = connect(&server);
        // It may have been closed already.
        _ = stream.write_all(sent.as_bytes());
        assert_is_closed(&stream);
    }
}
