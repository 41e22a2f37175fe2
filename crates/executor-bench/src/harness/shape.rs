//! How many threads the workloads use. The runner passes it on to every sample, Rust or Java.

use std::fmt;
use std::sync::OnceLock;

/// Keeps every thread within the tallies' slots.
const MOST_THREADS: i64 = 256;

static CHOSEN: OnceLock<Shape> = OnceLock::new();

#[derive(clap::Args, Clone, Copy)]
pub struct Shape {
    /// Workers in each pool, except on the rows whose names give a number
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    pub workers: u16,
    /// Producers on the `-4p` rows
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=MOST_THREADS))]
    pub producers: u16,
}

impl Shape {
    pub fn choose(self) {
        CHOSEN.get_or_init(|| self);
    }

    pub fn chosen() -> Self {
        *CHOSEN.get().expect("`main` has chosen the shape")
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workers, producers } = self;
        write!(f, "Workers: {workers}. Producers: {producers}.")
    }
}

pub fn workers() -> usize {
    Shape::chosen().workers.into()
}

pub fn producers() -> u64 {
    Shape::chosen().producers.into()
}
