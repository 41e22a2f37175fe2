//! Serving the console in a program that has no async runtime.

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use tokio::runtime;
use tokio::sync::oneshot;

/// What keeps clients from using up the program's memory and file descriptors.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) max_connections: usize,
    pub(super) idle_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_connections: 128,
            idle_timeout: Duration::from_secs(30),
        }
    }
}

/// A [`Console`](crate::Console) that is being served. Dropping it closes the port.
///
/// ```
/// let monitor = executor_monitor::Monitor::start()?;
/// let server = monitor.console().serve_on("127.0.0.1:0")?;
/// println!("see http://{}", server.address());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping a server stops it"]
pub struct Server {
    address: SocketAddr,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub(super) fn start(listener: TcpListener, router: Router, limits: Limits) -> io::Result<Self> {
        let address = listener.local_addr()?;
        listener.set_nonblocking(true)?;
        let (stop, stopped) = oneshot::channel();
        let (report, reported) = mpsc::channel();
        // The runtime is made and dropped on that thread: the caller's may be inside another runtime.
        let thread = thread::Builder::new()
            .name("console".to_owned())
            .spawn(move || {
                let mut builder = runtime::Builder::new_current_thread();
                builder
                    .enable_all()
                    .max_blocking_threads(2)
                    .thread_name("console");
                let served = builder.build().and_then(|runtime| {
                    runtime.block_on(async {
                        let listener = tokio::net::TcpListener::from_std(listener)?;
                        tokio::spawn(accept(listener, router, limits));
                        _ = report.send(Ok(()));
                        _ = stopped.await;
                        Ok(())
                    })
                });
                _ = report.send(served);
            })?;
        reported.recv().map_err(io::Error::other)??;
        let running = Some((stop, thread));
        Ok(Self { address, running })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

/// When a connection was accepted, or last had a request answered.
type IdleSince = Arc<Mutex<Instant>>;

/// At the limit it closes an old connection, so that idle clients cannot lock an operator out.
async fn accept(mut listener: tokio::net::TcpListener, router: Router, limits: Limits) {
    let mut open: Vec<(tokio::task::JoinHandle<()>, IdleSince)> = Vec::new();
    loop {
        // Axum's `accept` pauses and tries again after an error.
        let (stream, _) = Listener::accept(&mut listener).await;
        open.retain(|(task, _)| !task.is_finished());
        if open.len() >= limits.max_connections {
            open.sort_by_cached_key(|(_, idle_since)| *idle_since.lock());
            let (idlest, _) = open.remove(0);
            idlest.abort();
            _ = idlest.await;
        }
        let idle_since = Arc::new(Mutex::new(Instant::now()));
        let served = serve(stream, router.clone(), Arc::clone(&idle_since), limits);
        open.push((tokio::spawn(served), idle_since));
    }
}

async fn serve(
    stream: tokio::net::TcpStream,
    router: Router,
    idle_since: IdleSince,
    limits: Limits,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        let (response, idle_since) = (router.call(request), Arc::clone(&idle_since));
        async move {
            response
                .await
                .inspect(|_| *idle_since.lock() = Instant::now())
        }
    });
    let mut connection =
        pin!(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    loop {
        let left = limits
            .idle_timeout
            .saturating_sub(idle_since.lock().elapsed());
        if left.is_zero() || tokio::time::timeout(left, &mut connection).await.is_ok() {
            return;
        }
    }
}
