//! A tokio service that gives its blocking work to a bounded pool, and sheds load when that is full.
//!
//! It listens on a local port, and sends itself a burst that is too large and then one that fits.
//!
//! ```sh
//! cargo run -p executor-factories --example tokio_service
//! ```

use executor_factories::{Factory, PoolHandle, RejectReason, prelude::*};
use std::collections::BTreeMap;
use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;
use std::{io, thread};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

const WORKERS: usize = 4;
/// An accepted request waits for at most two rounds of the workers.
const QUEUE: usize = 2 * WORKERS;

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    runtime.block_on(async {
        let pool = Factory::new()
            .name("reports")
            .bound(QUEUE)
            .fixed_thread_pool(WORKERS)?;
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let server = tokio::spawn(serve(listener, pool.handle()));

        for requests in [50, 5] {
            println!("{requests} at once: {:?}", burst(address, requests).await?);
        }

        // Dropping a pool waits for its tasks, which async code must not do. So it awaits them.
        server.abort();
        pool.shutdown();
        pool.terminated().await;
        println!("{pool}");
        Ok(())
    })
}

async fn serve(listener: TcpListener, pool: PoolHandle) -> io::Result<()> {
    loop {
        let (mut client, _) = listener.accept().await?;
        let pool = pool.clone();
        tokio::spawn(async move {
            let reply = answer(&pool, render_report).await;
            client.write_all(reply.as_bytes()).await
        });
    }
}

/// `submit` would block the runtime's thread on a full pool. `try_submit` refuses at once; to wait
/// for room instead, there is `submit_async`.
async fn answer(pool: &PoolHandle, work: impl FnOnce() -> String + Send + 'static) -> String {
    match pool.try_submit(work) {
        Ok(handle) => match handle.await {
            Ok(body) => format!("200 {body}"),
            Err(error) => format!("500 {error}"),
        },
        Err(refused) if refused.reason() == RejectReason::Saturated => "503 busy".to_owned(),
        Err(refused) => format!("503 {}", refused.reason()),
    }
}

/// Stands for a call to a library that blocks.
fn render_report() -> String {
    thread::sleep(Duration::from_millis(100));
    "report".to_owned()
}

/// Makes that many requests at once, and counts each kind of reply.
async fn burst(server: SocketAddr, requests: usize) -> io::Result<BTreeMap<String, usize>> {
    let mut clients = tokio::task::JoinSet::new();
    for _ in 0..requests {
        clients.spawn(async move {
            let mut reply = String::new();
            TcpStream::connect(server)
                .await?
                .read_to_string(&mut reply)
                .await?;
            io::Result::Ok(reply)
        });
    }
    let mut counts = BTreeMap::new();
    for reply in clients.join_all().await {
        *counts.entry(reply?).or_default() += 1;
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use executor_testkit::{Gate, PATIENCE, block_on};

    #[test]
    fn a_full_pool_sheds_a_request_and_serves_the_next_once_it_has_room() {
        let (pool, gate) = (
            Factory::new().bound(1).fixed_thread_pool(1).unwrap(),
            Gate::new(),
        );
        let ask = || block_on(answer(&pool.handle(), || "report".to_owned()));
        pool.execute(gate.task()).unwrap();
        pool.execute(|| ()).unwrap();
        assert_eq!(ask(), "503 busy");
        gate.open();
        pool.await_quiescence(PATIENCE).unwrap();
        assert_eq!(ask(), "200 report");
    }

    #[test]
    fn the_service_runs_to_its_end() {
        main().unwrap();
    }
}
