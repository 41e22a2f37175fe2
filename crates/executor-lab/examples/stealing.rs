//! Splits sixteen slow leaves with `join` on four workers, and prints which thread ran each.
//!
//! ```sh
//! cargo run -p executor-lab --example stealing
//! ```

use executor_forkjoin::{ForkJoinPool, join};
use std::thread;
use std::time::Duration;

fn main() -> anyhow::Result<()> {
    let pool = ForkJoinPool::builder()
        .name("worker")
        .parallelism(4)
        .build()?;
    let mut runners = vec![String::new(); 16];
    pool.invoke(|| visit(&mut runners))?;

    for (leaf, runner) in runners.iter().enumerate() {
        println!("leaf {leaf:2}  {runner}");
    }
    println!("{} joins, {} steals", runners.len() - 1, pool.steal_count());
    Ok(())
}

fn visit(leaves: &mut [String]) {
    if let [leaf] = leaves {
        // A sleep stands in for work, so that the picture is alike on any number of CPUs.
        thread::sleep(Duration::from_millis(50));
        *leaf = thread::current().name().unwrap_or("unnamed").to_owned();
        return;
    }
    let (left, right) = leaves.split_at_mut(leaves.len() / 2);
    join(|| visit(left), || visit(right));
}
