//! Sorts the lines of a file with a parallel merge sort. The output is that of `LC_ALL=C sort`.
//!
//! ```sh
//! cargo run --release --example merge_sort -- Cargo.lock
//! ```

use anyhow::{Context, Result};
use clap::Parser;
use executor_forkjoin::{ForkJoinPool, join};
use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::PathBuf;

/// Below this, finding where to split a merge costs more than merging.
const SHORT_MERGE: usize = 2048;

/// Sorts the lines of a file by their bytes, to standard output.
#[derive(Parser)]
struct Args {
    /// The file to sort
    file: PathBuf,
    /// How many threads compute [default: the available CPUs]
    #[arg(long)]
    threads: Option<usize>,
}

fn main() -> Result<()> {
    let Args { file, threads } = Args::parse();
    let text = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let mut lines = lines_of(&text);

    let pool = ForkJoinPool::builder().build()?;
    if let Some(threads) = threads {
        pool.set_parallelism(threads)?;
    }
    pool.invoke(|| sort(&mut lines))?;

    match print(&lines) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    Vec::from_iter(lines.map(|line| line.strip_suffix(b"\n").unwrap_or(line)))
}

fn print(lines: &[&[u8]]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in lines {
        out.write_all(line)?;
        out.write_all(b"\n")?;
    }
    out.flush()
}

fn sort<T: Ord + Copy + Send + Sync>(items: &mut [T]) {
    sort_into(&mut items.to_vec(), items);
}

/// Both slices hold the same items at first. The two swap roles at each level, so nothing is
/// copied back. It splits down to single items: `join` is cheap enough for that.
fn sort_into<T: Ord + Copy + Send + Sync>(scratch: &mut [T], sorted: &mut [T]) {
    if sorted.len() < 2 {
        return;
    }
    let middle = sorted.len() / 2;
    let (left, right) = scratch.split_at_mut(middle);
    let (left_scratch, right_scratch) = sorted.split_at_mut(middle);
    join(
        || sort_into(left_scratch, left),
        || sort_into(right_scratch, right),
    );
    merge(left, right, sorted);
}

/// Merges in parallel too, or the last merge alone would keep one thread busy with every item.
fn merge<T: Ord + Copy + Send + Sync>(a: &[T], b: &[T], out: &mut [T]) {
    if out.len() <= SHORT_MERGE {
        return merge_in_turn(a, b, out);
    }
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let (long_low, long_high) = long.split_at(long.len() / 2);
    let (short_low, short_high) = short.split_at(short.partition_point(|it| *it < long_high[0]));
    let (low, high) = out.split_at_mut(long_low.len() + short_low.len());
    join(
        || merge(long_low, short_low, low),
        || merge(long_high, short_high, high),
    );
}

fn merge_in_turn<'a, T: Ord + Copy>(mut a: &'a [T], mut b: &'a [T], out: &mut [T]) {
    for slot in out {
        let b_is_next = a.is_empty() || !b.is_empty() && b[0] < a[0];
        let source = if b_is_next { &mut b } else { &mut a };
        (*slot, *source) = (source[0], &source[1..]);
    }
}

#[test]
fn it_agrees_with_the_standard_sort() {
    for length in [0, 1, 2, 3, 2049, 50_000] {
        let mut ours =
            Vec::from_iter((0..length).map(|n: u32| n.wrapping_mul(2_654_435_761) % 999));
        let mut expected = ours.clone();
        expected.sort();
        sort(&mut ours);
        assert_eq!(ours, expected);
    }
}

#[test]
fn the_last_line_needs_no_newline() {
    assert_eq!(lines_of(b"b\n\na"), [&b"b"[..], b"", b"a"]);
    assert!(lines_of(b"").is_empty());
}
