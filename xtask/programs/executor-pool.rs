use executor_pool::{TaskHandle, ThreadPoolExecutor, prelude::*, queue::ArrayBlockingQueue};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let queue = ArrayBlockingQueue::new(8);
    let pool = ThreadPoolExecutor::builder().queue(queue).build()?;
    let answer: TaskHandle<u32> = pool.submit(|| 6 * 7)?;
    println!("{}", answer.join()?);
    Ok(())
}
