//! An HTTP service with a SQLite connection for each worker, which overloads itself for three
//! seconds on the loopback interface and then stops. `docs/overload.md` explains it.
//!
//! ```sh
//! cargo run -p executor-service-example
//! ```

mod database;
mod load;
mod routes;

use anyhow::Result;
use database::Database;
use executor_pool::prelude::*;
use executor_pool::{
    FutureSpawner, PoolHandle, Shedding, ShutdownReport, ThreadPoolExecutor, TokioRuntime,
};
use futures_util::task::SpawnExt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

const WORKERS: usize = 2;

/// What a run has shown.
struct Outcome {
    replies: [load::Replies; 5],
    connections: usize,
    audit: String,
    shutdown: ShutdownReport,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let outcome = serve_under_load(Duration::from_secs(3)).await?;
    outcome.replies.iter().for_each(|it| print!("{it}"));
    println!("\nconnections opened: {}", outcome.connections);
    (outcome.audit.lines().take(5)).for_each(|line| println!("audit: {line}"));
    println!("shutdown: {}", outcome.shutdown);
    Ok(())
}

async fn serve_under_load(length: Duration) -> Result<Outcome> {
    let folder = tempfile::tempdir()?;
    let database = Database::create(&folder.path().join("orders.db"))?;
    let pool = ThreadPoolExecutor::builder()
        .name("db")
        .threads(WORKERS)
        .shedding(Shedding::default().newest_first(true))
        .remove_on_cancel(true)
        .propagate::<TokioRuntime>()
        .build()?;
    let audit_path = folder.path().join("audit.log");
    let (audit, audit_ended) = start_audit(pool.handle(), File::create(&audit_path)?)?;
    let router = routes::router(pool.handle(), database.clone(), audit)?;

    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let (address, (stop, stopped)) = (listener.local_addr()?, oneshot::channel::<()>());
    let clients = tokio::task::spawn_blocking(move || {
        let _stops_the_server = stop;
        load::run(address, length)
    });
    let server = axum::serve(listener, router);
    (server.with_graceful_shutdown(async { _ = stopped.await })).await?;

    // A pool does not wait for the futures that are spawned on it.
    audit_ended.await??;
    let (drain, grace) = (Duration::from_secs(60), Duration::from_secs(1));
    Ok(Outcome {
        shutdown: pool.shutdown_within_async(drain, grace).await,
        replies: clients.await??,
        connections: database.opened(),
        audit: fs::read_to_string(audit_path)?,
    })
}

/// Spawns a future that writes each line that it is sent. It may block, since the pool polls it,
/// and between lines it holds no worker.
fn start_audit(
    pool: PoolHandle,
    mut file: File,
) -> Result<(mpsc::Sender<String>, oneshot::Receiver<io::Result<()>>)> {
    let ((audit, mut lines), (end, ended)) = (mpsc::channel(64), oneshot::channel());
    let write_all = async move {
        while let Some(line) = lines.recv().await {
            writeln!(file, "{line}")?;
        }
        Ok(())
    };
    FutureSpawner::new(pool).spawn(async { _ = end.send(write_all.await) })?;
    Ok((audit, ended))
}

/// How many requests get which status depends on the machine, so only the rest is checked.
#[tokio::test]
async fn every_request_is_answered_and_the_service_stops() -> Result<()> {
    let outcome = serve_under_load(Duration::from_millis(300)).await?;
    let statuses = |replies: &load::Replies| Vec::from_iter(replies.times.keys().copied());
    let [export, preview, endless, noisy, quiet] = outcome.replies.each_ref().map(statuses);
    assert_eq!([export, preview, endless], [[200], [504], [504]]);
    assert!(noisy.iter().all(|it| [200, 429, 503, 504].contains(it)));
    assert!(quiet.iter().all(|it| [200, 503, 504].contains(it)));
    assert!((1..=WORKERS).contains(&outcome.connections));
    for line in outcome.audit.lines() {
        assert!(line.ends_with("interrupted") && !line.starts_with("request 0"));
    }
    assert!(outcome.shutdown.is_drained, "{}", outcome.shutdown);
    Ok(())
}
