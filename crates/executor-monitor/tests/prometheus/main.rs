//! The dashboard and the alert rules against a real Prometheus. Run it with `cargo xtask prometheus`.

use executor_monitor::{Histogram, ManualClock, Monitor, prelude::*};
use executor_testkit::{Gate, OnDrop, PATIENCE, eventually};
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};
use serde_json::{Value, json};
use std::net::{SocketAddr, TcpListener};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");
const JOBS: [&str; 2] = ["console", "facade"];

#[test]
fn each_alert_fires_for_its_trouble_and_for_no_other() {
    let mut promtool = Command::new("promtool");
    promtool.args([
        "test",
        "rules",
        &format!("{FOLDER}/tests/prometheus/alerts_test.yml"),
    ]);
    let output = promtool.output().expect("promtool must be on PATH");
    assert!(output.status.success(), "{output:#?}");
}

/// Serves what the facade's exporter has, as a program would.
fn serve(exporter: PrometheusHandle) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    listener.set_nonblocking(true).unwrap();
    let render = axum::routing::get(move || std::future::ready(exporter.render()));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    thread::spawn(move || {
        runtime.unwrap().block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            axum::serve(listener, axum::Router::new().route("/metrics", render)).await
        })
    });
    address
}

/// `None` while Prometheus is starting. A query that it refuses is a panic.
fn ask(prometheus: SocketAddr, path: &str, query: &str) -> Option<Value> {
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    let request = config
        .build()
        .new_agent()
        .get(format!("http://{prometheus}/api/v1/{path}"));
    let body = request
        .query("query", query)
        .call()
        .ok()?
        .body_mut()
        .read_to_string();
    let mut answer: Value = serde_json::from_str(&body.ok()?).ok()?;
    assert_eq!(answer["status"], "success", "{query}: {answer}");
    Some(answer["data"].take())
}

/// The dashboard's queries, with its variables filled in.
fn dashboard_queries(job: &str) -> Vec<String> {
    let dashboard: Value =
        serde_json::from_str(include_str!("../../prometheus/dashboard.json")).unwrap();
    let list = |it: &Value| it.as_array().unwrap().clone();
    let targets = list(&dashboard["panels"])
        .into_iter()
        .flat_map(|it| list(&it["targets"]));
    let queries = targets
        .chain(list(&dashboard["annotations"]["list"]))
        .map(|it| it["expr"].clone());
    let variables = list(&dashboard["templating"]["list"])
        .into_iter()
        .filter_map(|it| {
            let selector = it["query"].as_str()?.strip_prefix("label_values(")?;
            Some(json!(selector.rsplit_once(',')?.0))
        });
    let values = [
        ("$job", job),
        ("$instance", ".+"),
        ("$pool", "io"),
        ("$__rate_interval", "1m"),
    ];
    let fill = |query: Value| {
        let query = query.as_str().unwrap().to_owned();
        values
            .iter()
            .fold(query, |query, (name, value)| query.replace(name, value))
    };
    queries.chain(variables).map(fill).collect()
}

#[test]
fn the_dashboard_and_the_rules_find_their_series_by_either_route() {
    let (folder, clock) = (tempfile::tempdir().unwrap(), ManualClock::new());
    let monitor = Monitor::builder()
        .interval(Duration::MAX)
        .clock(clock.clone())
        .start()
        .unwrap();
    let file = folder.path().join("pools.toml");
    fs::write(&file, "[pools.io]\nthreads = 1\nqueue_capacity = 2").unwrap();
    monitor.watch(&file).unwrap();
    fs::write(&file, "nonsense").unwrap();
    monitor.reload().unwrap_err();

    let console = monitor.console().serve_on("127.0.0.1:0").unwrap();
    let ours = Matcher::Prefix("executor_pool_".to_owned());
    let builder =
        PrometheusBuilder::new().set_buckets_for_metric(ours, &Histogram::BOUNDS_IN_SECONDS);
    let recorder = builder.unwrap().build_recorder();
    let jobs = JOBS.iter().zip([console.address(), serve(recorder.handle())]).map(|(job, address)| {
        json!({ "job_name": job, "static_configs": [{ "targets": [address.to_string()] }] })
    });
    // JSON is YAML too.
    let config = json!({
        "global": { "scrape_interval": "1s", "evaluation_interval": "1s" },
        "rule_files": [format!("{FOLDER}/prometheus/alerts.yml")],
        "scrape_configs": jobs.collect::<Value>(),
    });
    fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
    let address = TcpListener::bind("127.0.0.1:0")
        .and_then(|it| it.local_addr())
        .unwrap();
    let mut command = Command::new("prometheus");
    command.args([
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        "--log.level=warn",
    ]);
    command
        .arg(format!("--web.listen-address={address}"))
        .stdin(Stdio::null());
    let mut prometheus = command
        .current_dir(&folder)
        .spawn()
        .expect("prometheus must be on PATH");
    let _stop = OnDrop::new(move || _ = prometheus.kill().and_then(|()| prometheus.wait()));

    // In each round two tasks wait for two seconds, and one is rejected.
    let io = monitor.pool("io").unwrap();
    let overload = || {
        let gate = Gate::new();
        io.execute(gate.task()).unwrap();
        gate.await_arrivals(1);
        (0..3).for_each(|_| _ = io.execute(|| ()));
        clock.advance(Duration::from_secs(2));
        metrics::with_local_recorder(&recorder, || monitor.check());
        gate.open();
        io.as_thread_pool()
            .unwrap()
            .await_quiescence(PATIENCE)
            .unwrap();
    };
    // Prometheus takes five seconds to find its targets, and a rate needs two scrapes.
    for job in JOBS {
        let alerts = ["PoolTasksWaitLong", "PoolRejectingTasks", "PoolFileRefused"];
        let alerts = alerts.map(|name| format!("ALERTS{{alertname={name:?}, job={job:?}}}"));
        let queries = [dashboard_queries(job), alerts.into()].concat();
        assert!(queries.len() > 20);
        for query in queries {
            eventually(&format!("{query} has a value"), || {
                overload();
                let answer = ask(address, "query", &query).unwrap_or_default();
                answer["result"][0]["value"][1]
                    .as_str()
                    .is_some_and(|it| it != "NaN")
            });
        }
    }
    let rules = ask(address, "rules", "").unwrap()["groups"][0]["rules"].take();
    assert!(
        rules
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["health"] == "ok"),
        "{rules}"
    );
}
