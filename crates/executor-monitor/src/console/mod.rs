//! The web page and the HTTP interface.

mod guard;
mod json;
mod routes;
mod server;

pub use server::Server;

use crate::Monitor;
use crate::registry::Registry;
use axum::Router;
use guard::Guard;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::{fmt, io};

const DEFAULT_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 9750);

/// A page with a monitor's pools, charts and alarms, and the requests behind it.
///
/// ```no_run
/// let monitor = executor_monitor::Monitor::start()?;
/// let server = monitor.console().token(std::env::var("EXECUTOR_MONITOR_TOKEN")?).serve()?;
/// println!("see http://{}", server.address());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// | Request | Answer |
/// |---|---|
/// | `GET /` | The page |
/// | `GET /metrics` | Prometheus's text |
/// | `GET /api/pools`, `/api/pools/NAME`, `/api/alarms` | JSON |
/// | `PATCH /api/pools/NAME` with [`Settings`](crate::Settings) as JSON | 200, 404, or 422 with the cause |
///
/// Changes need the [token](Self::token). So do reads, unless the console listens on loopback and is
/// asked for by a loopback name. There is no TLS: beyond a trusted network, put a proxy in front.
#[must_use = "a console does nothing until it is served or mounted"]
#[derive(Clone)]
pub struct Console {
    registry: Arc<Registry>,
    token: Option<String>,
    hosts: Vec<String>,
}

impl Monitor {
    /// A console for this monitor's pools.
    pub fn console(&self) -> Console {
        Console {
            registry: Arc::clone(&self.registry),
            token: None,
            hosts: Vec::new(),
        }
    }
}

impl Console {
    /// The secret that requests show as `Authorization: Bearer TOKEN`. Without one, changes are off.
    ///
    /// White space around it is dropped, and an empty token is none.
    pub fn token(mut self, token: impl AsRef<str>) -> Self {
        self.token = Some(token.as_ref().trim().to_owned()).filter(|token| !token.is_empty());
        self
    }

    /// Also answers to this host name, on any port. Requests to it need the token, even to read.
    ///
    /// By itself the console answers to `localhost` and to the IP addresses on which it listens, so
    /// that a foreign page cannot reach it by pointing its own name at this machine.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Serves on `127.0.0.1:9750`, from a thread of its own. It needs no async runtime.
    pub fn serve(self) -> io::Result<Server> {
        self.serve_on(DEFAULT_ADDRESS)
    }

    /// Like [`serve`](Self::serve), on another address. Off loopback it fails without a token.
    ///
    /// ```
    /// let monitor = executor_monitor::Monitor::start()?;
    /// let server = monitor.console().serve_on("127.0.0.1:0")?;
    /// assert_ne!(server.address().port(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn serve_on(self, address: impl ToSocketAddrs) -> io::Result<Server> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let exposed = addresses.iter().find(|it| !guard::is_loopback(it.ip()));
        if let (Some(address), None) = (exposed, &self.token) {
            let cause =
                format!("{address} is not a loopback address, so the console needs a token");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        }
        let listener = TcpListener::bind(&*addresses).map_err(|cause| {
            io::Error::new(
                cause.kind(),
                format!("cannot listen on {addresses:?}: {cause}"),
            )
        })?;
        let router = self.router(listener.local_addr()?);
        Server::start(listener, router)
    }

    /// The routes, to mount at any path of an axum 0.8 application that is `listening_on` there.
    ///
    /// ```
    /// # async fn run(monitor: &executor_monitor::Monitor) -> std::io::Result<()> {
    /// let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
    /// let console = monitor.console().router(listener.local_addr()?);
    /// axum::serve(listener, axum::Router::new().nest("/pools", console)).await
    /// # }
    /// ```
    pub fn router<S: Clone + Send + Sync + 'static>(self, listening_on: SocketAddr) -> Router<S> {
        routes::router(
            self.registry,
            Guard::new(listening_on.ip(), self.token, self.hosts),
        )
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console")
            .field("has_token", &self.token.is_some())
            .field("hosts", &self.hosts)
            .finish_non_exhaustive()
    }
}
