use executor_factories::{CompletableFuture, new_fixed_thread_pool, new_scheduled_thread_pool};
use std::time::Duration;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (pool, timer) = (new_fixed_thread_pool(2)?, new_scheduled_thread_pool(1)?);
    let answer = CompletableFuture::supply_async(&pool, || 6 * 7);
    let limit = Duration::from_secs(60);
    println!("{}", answer.or_timeout(&timer, limit).join()?);
    Ok(())
}
