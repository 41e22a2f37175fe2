use executor_forkjoin::{ForkJoinPool, MapError, join, prelude::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pool = ForkJoinPool::builder().build()?;
    let (six, seven) = pool.invoke(|| join(|| 6, || 7))?;
    let answer: Result<u32, MapError> = pool.map_ordered(0..six, 2, move |_| seven).sum();
    println!("{}", answer?);
    Ok(())
}
