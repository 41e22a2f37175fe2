use executor_deterministic::{Simulation, prelude::*};
use std::time::Duration;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let timer = Simulation::new().run(0, |executor| {
        executor.schedule(Duration::from_secs(3600), || 6 * 7)
    })??;
    println!("{}", timer.join()?);
    Ok(())
}
