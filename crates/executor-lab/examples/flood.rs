//! Offers tasks faster than they can run, to a fixed pool with and without its bound.
//!
//! ```sh
//! cargo run -p executor-lab --example flood
//! ```

use executor_factories::{ThreadPoolExecutor, new_fixed_thread_pool, prelude::*, unbounded};
use std::thread;
use std::time::Duration;

const TASKS: usize = 10_000;
const WORK: Duration = Duration::from_micros(200);

fn main() -> anyhow::Result<()> {
    flood("Java's form", &unbounded::new_fixed_thread_pool(2)?)?;
    flood("bounded", &new_fixed_thread_pool(2)?)
}

fn flood(label: &str, pool: &ThreadPoolExecutor) -> anyhow::Result<()> {
    let mut longest = 0;
    for _ in 0..TASKS {
        pool.execute(|| thread::sleep(WORK))?;
        longest = longest.max(pool.stats().queued);
    }
    pool.close();
    let completed = pool.stats().completed;
    println!("{label:11}  ran {completed} tasks, with up to {longest} in the queue");
    Ok(())
}
