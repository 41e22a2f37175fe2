//! Serving the console in a program that has no async runtime.

use axum::Router;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use tokio::runtime;
use tokio::sync::oneshot;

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
    pub(super) fn start(listener: TcpListener, router: Router) -> io::Result<Self> {
        let address = listener.local_addr()?;
        listener.set_nonblocking(true)?;
        let (stop, stopped) = oneshot::channel();
        let (report, reported) = mpsc::channel();
        // The runtime is born and dies on that thread: the caller's may be inside another runtime.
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
                        tokio::spawn(axum::serve(listener, router).into_future());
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
