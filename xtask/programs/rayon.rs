use rayon::prelude::*;

fn main() -> Result<(), rayon::ThreadPoolBuildError> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    // Only the stand-in has this method.
    assert_eq!(pool.fork_join_handle().parallelism(), 2);
    let half: u32 = pool.install(|| (1..=6).into_par_iter().sum());
    println!("{}", [half; 2].par_iter().sum::<u32>());
    Ok(())
}
