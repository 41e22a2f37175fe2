use executor_completable::{CompletableFuture, DirectExecutor};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let six = CompletableFuture::supply_async(&DirectExecutor, || 6);
    println!("{}", six.then_apply(|six| six * 7).join()?);
    Ok(())
}
