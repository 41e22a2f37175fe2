//! Serves the console for four pools under a load that rises and falls.
//!
//! ```sh
//! EXECUTOR_MONITOR_TOKEN=secret cargo run --release --all-features --example console -- 127.0.0.1:9750
//! ```
//!
//! Without the token the console only reads. A second argument names a file to watch: start from a
//! copy of `pools.toml`, which is beside this one.

use executor_monitor::{Monitor, MonitoredPool, Task, prelude::*};
use executor_scheduled::{Periodic, interrupt};
use std::error::Error;
use std::f64::consts::TAU;
use std::hint::black_box;
use std::io;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, thread};

const POOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/pools.toml");
const STEP: Duration = Duration::from_millis(20);

fn main() -> ExitCode {
    let Err(error) = run();
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run() -> Result<std::convert::Infallible, Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let address = arguments.next().unwrap_or("127.0.0.1:9750".to_owned());
    tracing_subscriber::fmt().with_writer(io::stderr).init();

    let monitor = Monitor::start()?;
    monitor.watch(arguments.next().unwrap_or(POOLS.to_owned()))?;
    let pool = |name| {
        monitor
            .pool(name)
            .ok_or(format!("the file declares no pool named {name}"))
    };
    let (io, cpu, batch, timers) = (pool("io")?, pool("cpu")?, pool("batch")?, pool("timers")?);

    let token = env::var("EXECUTOR_MONITOR_TOKEN").unwrap_or_default();
    let server = monitor.console().token(token).serve_on(&address);
    let server = server.map_err(|cause| format!("cannot serve on {address}: {cause}"))?;
    println!("The console is at http://{}/", server.address());

    // The report hangs every time, and the monitor interrupts it.
    let timers = timers.as_scheduler().ok_or("timers is not a scheduler")?;
    let every = Periodic::fixed_delay(Duration::from_secs(20)).with_name("report");
    timers.schedule_periodic(Duration::from_secs(5), every, || {
        _ = interrupt::sleep(Duration::from_secs(60));
        ControlFlow::<()>::Continue(())
    })?;

    let start = Instant::now();
    loop {
        // From 0 to 1 and back, in so many seconds.
        let wave = |period: f64| 0.5 - 0.5 * (TAU * start.elapsed().as_secs_f64() / period).cos();
        offer(&io, "query", 1.0 + 7.0 * wave(30.0), || {
            thread::sleep(Duration::from_millis(30))
        });
        offer(&cpu, "thumbnail", 1.0 + 6.0 * wave(17.0), compute);
        offer(&batch, "export", 1.0 + 15.0 * wave(45.0), || {
            thread::sleep(Duration::from_millis(15))
        });
        _ = timers.schedule(Duration::from_secs_f64(5.0 * wave(23.0)), || ());
        thread::sleep(STEP);
    }
}

/// Rejections are part of the show, so they are not errors here.
fn offer(pool: &MonitoredPool, name: &'static str, tasks: f64, work: fn()) {
    for _ in 0..tasks.round() as usize {
        _ = pool.execute_task(Task::new(work).with_name(name));
    }
}

fn compute() {
    (0..100_000_u64).for_each(|step| _ = black_box(step));
}
