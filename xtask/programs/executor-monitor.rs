use executor_monitor::{Monitor, Settings, ThreadPoolExecutor};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let monitor = Monitor::builder().start()?;
    let pool = ThreadPoolExecutor::builder().threads(2).build()?;
    let monitored = monitor.register("io", &pool)?;
    monitored.tune(Settings::new().max_threads(42))?;
    println!("{}", pool.max_threads());
    Ok(())
}
