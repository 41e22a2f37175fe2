//! Configuring a console.

use super::guard::{self, Guard, Rules};
use super::routes;
use super::server::{Limits, Server};
use crate::Monitor;
use crate::state::MonitorState;
use axum::Router;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;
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
/// | `GET /api/pools/NAME/tasks`, `/api/pools/NAME/history`, `/api/overview` | JSON |
/// | `PATCH /api/pools/NAME` with [`Settings`](crate::Settings) as JSON | 200, 404, 412 if `If-Match` is stale, or 422 with the cause |
///
/// Changes need the [token](Self::token). So do reads, unless the console listens on loopback and is
/// asked for directly, by a loopback name. There is no TLS: beyond a trusted network, put a proxy in
/// front and [require the token for reads](Self::require_token_for_reads).
#[must_use = "a console does nothing until it is served or mounted"]
#[derive(Clone)]
pub struct Console {
    monitor: Arc<MonitorState>,
    rules: Rules,
    limits: Limits,
}

impl Monitor {
    /// A console for this monitor's pools.
    pub fn console(&self) -> Console {
        Console {
            monitor: Arc::clone(&self.state),
            rules: Rules::default(),
            limits: Limits::default(),
        }
    }
}

impl Console {
    /// The secret that requests show as `Authorization: Bearer TOKEN`. Without one, changes are off.
    ///
    /// White space around it is dropped, and an empty token is none.
    pub fn token(mut self, token: impl AsRef<str>) -> Self {
        self.rules.token = Some(token.as_ref().trim().to_owned()).filter(|token| !token.is_empty());
        self
    }

    /// Also answers to this host name, on any port. Requests to it need the token, even to read.
    ///
    /// By itself the console answers to `localhost` and to the IP addresses on which it listens, so
    /// that a foreign page cannot reach it by pointing its own name at this machine.
    pub fn allow_host(mut self, name: impl Into<String>) -> Self {
        self.rules.hosts.push(name.into());
        self
    }

    /// Makes every read need the token, also on loopback. Use it behind a proxy.
    ///
    /// A request with `Forwarded`, `X-Forwarded-*` or `X-Real-IP` needs the token in any case. But
    /// a proxy that adds none of them, as nginx by default, makes everybody look local.
    pub fn require_token_for_reads(mut self) -> Self {
        self.rules.reads_need_token = true;
        self
    }

    /// How many connections are served at once: 128 by default, and at least 1. One more closes the
    /// one that has been idle longest. A mounted [router](Self::router) has its application's limits.
    pub fn max_connections(mut self, connections: usize) -> Self {
        self.limits.max_connections = connections;
        self
    }

    /// For how long a connection stays open without a request being answered: 30 seconds by default.
    /// A request that trickles in does not keep it open.
    pub fn idle_timeout(mut self, timeout: Duration) -> Self {
        self.limits.idle_timeout = timeout;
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
        self.validate(&addresses)
            .map_err(|cause| io::Error::new(io::ErrorKind::InvalidInput, cause))?;
        let listener = TcpListener::bind(&*addresses).map_err(|cause| {
            io::Error::new(
                cause.kind(),
                format!("cannot listen on {addresses:?}: {cause}"),
            )
        })?;
        let (limits, router) = (self.limits, self.router(listener.local_addr()?));
        Server::start(listener, router, limits)
    }

    fn validate(&self, addresses: &[SocketAddr]) -> Result<(), String> {
        let exposed = addresses.iter().find(|it| !guard::is_loopback(it.ip()));
        Err(match (exposed, &self.rules.token) {
            (Some(address), None) => {
                format!("{address} is not a loopback address, so the console needs a token")
            }
            (_, None) if self.rules.reads_need_token => {
                "reads require the token, but no token is set".to_owned()
            }
            _ if self.limits.max_connections == 0 => {
                "max_connections is 0; make it at least 1".to_owned()
            }
            _ if self.limits.idle_timeout.is_zero() => {
                "idle_timeout is 0, which leaves no time for a request".to_owned()
            }
            _ => return Ok(()),
        })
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
        routes::router(self.monitor, Guard::new(listening_on.ip(), self.rules))
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console")
            .field("has_token", &self.rules.token.is_some())
            .field("hosts", &self.rules.hosts)
            .finish_non_exhaustive()
    }
}
