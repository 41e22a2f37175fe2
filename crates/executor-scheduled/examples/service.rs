//! A small service: a heartbeat, a delayed job, a retry with back-off, and a clean shutdown.
//!
//! ```sh
//! cargo run -p executor-scheduled --example service
//! ```

use executor_scheduled::{
    MissedTicks, Periodic, Rejected, ScheduledThreadPoolExecutor, SchedulerHandle, prelude::*,
};
use std::error::Error;
use std::ops::ControlFlow;
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};

const FIRST_BACK_OFF: Duration = Duration::from_millis(50);
const MAX_ATTEMPTS: u32 = 6;

type Connection = Result<&'static str, &'static str>;

fn main() -> Result<(), Box<dyn Error>> {
    log("starting");
    let scheduler = ScheduledThreadPoolExecutor::builder()
        .name("service")
        .threads(2)
        .build()?;

    // After a stall, one late beat says as much as a burst of them.
    let beat = Periodic::fixed_rate(Duration::from_millis(200))
        .with_name("heartbeat")
        .with_missed_ticks(MissedTicks::Skip);
    let heartbeat = scheduler.schedule_periodic(Duration::ZERO, beat, || {
        log("heartbeat");
        ControlFlow::<()>::Continue(())
    })?;

    let report = scheduler.schedule(Duration::from_secs(1), || {
        log("the delayed report is written")
    })?;

    let (outcome, connected) = mpsc::channel();
    schedule_attempt(&scheduler.handle(), 1, outcome)?;
    log(&format!("connected to {}", connected.recv()??));

    // A shutdown cancels the heartbeat, and lets the report run when its time comes.
    log("shutting down");
    scheduler.shutdown();
    scheduler.await_termination(Duration::from_secs(10))?;
    log(&format!(
        "heartbeat: {:?}, report: {:?}",
        heartbeat.state(),
        report.state()
    ));
    log(&scheduler.to_string());
    Ok(())
}

/// Each failed attempt schedules the next, so no thread is held during a back-off.
fn schedule_attempt(
    scheduler: &SchedulerHandle,
    attempt: u32,
    outcome: mpsc::Sender<Connection>,
) -> Result<(), Rejected> {
    let again = scheduler.clone();
    let back_off = FIRST_BACK_OFF * 2_u32.pow(attempt - 1);
    scheduler.schedule(back_off, move || match connect(attempt) {
        Err(error) if attempt < MAX_ATTEMPTS => {
            log(&format!("attempt {attempt} failed: {error}"));
            // A refusal drops the sender, which tells the receiver that no result will come.
            _ = schedule_attempt(&again, attempt + 1, outcome);
        }
        last => _ = outcome.send(last),
    })?;
    Ok(())
}

/// Stands for a server that takes a while to come up.
fn connect(attempt: u32) -> Connection {
    match attempt {
        ..4 => Err("connection refused"),
        _ => Ok("the database"),
    }
}

fn log(event: &str) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    println!("{:>5} ms  {event}", START.elapsed().as_millis());
}
