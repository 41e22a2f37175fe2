//! The clients, each on a thread of its own.

use anyhow::Result;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::{fmt, thread};
use ureq::Agent;

/// How long a client pauses after each reply.
const PAUSE: Duration = Duration::from_millis(10);

/// What some clients got from one path.
pub(crate) struct Replies {
    path: &'static str,
    /// How long each reply took, by status.
    pub(crate) times: BTreeMap<u16, Vec<Duration>>,
}

/// Tries each route on the idle service. Then one tenant floods it for `length`, beside another.
pub(crate) fn run(server: SocketAddr, length: Duration) -> Result<[Replies; 5]> {
    let once = |path| clients(server, path, 1, Duration::ZERO);
    let (export, preview) = (once("/export")?, once("/preview")?);
    let endless = once("/tenants/quiet/endless")?;
    thread::scope(|scope| {
        let noisy = scope.spawn(|| clients(server, "/tenants/noisy/total", 96, length));
        let quiet = clients(server, "/tenants/quiet/total", 1, length)?;
        let noisy = noisy.join().expect("no client panics")?;
        Ok([export, preview, endless, noisy, quiet])
    })
}

/// Has each client ask for `path` until `length` has passed, and at least once.
fn clients(
    server: SocketAddr,
    path: &'static str,
    count: usize,
    length: Duration,
) -> Result<Replies> {
    let (url, end) = (format!("http://{server}{path}"), Instant::now() + length);
    let mut times = BTreeMap::<_, Vec<_>>::new();
    thread::scope(|scope| {
        for client in Vec::from_iter((0..count).map(|_| scope.spawn(|| client(&url, end)))) {
            for (status, time) in client.join().expect("no client panics")? {
                times.entry(status).or_default().push(time);
            }
        }
        times.values_mut().for_each(|times| times.sort());
        Ok(Replies { path, times })
    })
}

fn client(url: &str, end: Instant) -> Result<Vec<(u16, Duration)>> {
    let config = Agent::config_builder()
        .proxy(None)
        .http_status_as_error(false);
    let config = config.timeout_global(Some(Duration::from_secs(60)));
    let (agent, mut replies) = (config.build().new_agent(), Vec::new());
    while replies.is_empty() || Instant::now() < end {
        let start = Instant::now();
        let mut response = agent.get(url).call()?;
        response.body_mut().read_to_vec()?;
        replies.push((response.status().as_u16(), start.elapsed()));
        thread::sleep(PAUSE);
    }
    Ok(replies)
}

/// A line for each status.
impl fmt::Display for Replies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.times.iter().try_for_each(|(status, times)| {
            let (count, p99) = (times.len(), times[times.len() * 99 / 100]);
            writeln!(
                f,
                "{:<24}{status} {count:>6} times, p99 {p99:.1?}",
                self.path
            )
        })
    }
}
