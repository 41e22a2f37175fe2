use executor_scheduled::{ScheduledHandle, ScheduledThreadPoolExecutor, prelude::*};
use std::time::Duration;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scheduler = ScheduledThreadPoolExecutor::builder().build()?;
    let answer: ScheduledHandle<u32> = scheduler.schedule(Duration::from_millis(1), || 6 * 7)?;
    println!("{}", answer.join()?);
    Ok(())
}
