//! Hashes every regular file under a folder on a bounded pool, and prints what `sha256sum` would.
//!
//! ```sh
//! cargo run --release --example checksum -- DIR
//! ```
//!
//! The main thread walks, submits and prints; the workers read and hash. Results are printed in
//! the order of the walk, which never gets more than [`WINDOW`] files ahead of the output. So
//! memory does not depend on how many files there are, or how large.

use clap::Parser;
use executor_pool::{ThreadPoolExecutor, interrupt, prelude::*};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha256, digest::Output};
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use walkdir::WalkDir;

/// The most files that are submitted but not printed. It lets the other workers go on while one
/// is busy with a large file.
const WINDOW: usize = 1024;

/// Prints the SHA-256 of every regular file under DIR, as sha256sum does.
///
/// Symbolic links inside DIR, pipes and devices are skipped. What cannot be read is reported, and
/// makes the exit status 1.
#[derive(Parser)]
#[command(name = "checksum")]
struct Args {
    /// The folder to walk.
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Go by name instead of in the file system's order. This holds each folder's list in memory.
    #[arg(long)]
    sort: bool,
}

/// A file and its digest, or the message that says why there is none.
type Hashed = Result<(PathBuf, Output<Sha256>), String>;

fn main() -> ExitCode {
    run(&Args::parse()).unwrap_or_else(|error| {
        let kind = error.downcast_ref().map(io::Error::kind);
        if kind == Some(ErrorKind::BrokenPipe) {
            // The reader has seen enough, as `head` does.
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "checksum: {error}");
        ExitCode::FAILURE
    })
}

fn run(args: &Args) -> Result<ExitCode, Box<dyn Error>> {
    let pool = ThreadPoolExecutor::builder().name("checksum").build()?;
    let mut report = Report::new(BufWriter::new(io::stdout().lock()), io::stderr(), spinner());

    let printed = hash_in_order(&pool, regular_files(args), &mut report);
    pool.close();
    report.progress.finish_and_clear();
    printed?;

    let (hashed, unreadable) = (report.hashed, report.unreadable);
    writeln!(report.err, "{hashed} hashed, {unreadable} unreadable")?;
    let most = pool.largest_pool_size();
    writeln!(report.err, "{pool}, largest pool size = {most}")?;
    Ok(ExitCode::from(u8::from(unreadable > 0)))
}

fn regular_files(args: &Args) -> impl Iterator<Item = Result<PathBuf, String>> {
    // The limit leaves descriptors for the workers, however deep the tree is.
    let mut walk = WalkDir::new(&args.dir).max_open(64);
    if args.sort {
        walk = walk.sort_by_file_name();
    }
    walk.into_iter().filter_map(|entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => Some(Err(match (error.path(), error.io_error()) {
            (Some(path), Some(cause)) => complaint(path, cause),
            (None, Some(cause)) => complaint(&args.dir, cause),
            (_, None) => error.to_string(),
        })),
    })
}

fn hash_in_order(
    pool: &ThreadPoolExecutor,
    files: impl Iterator<Item = Result<PathBuf, String>>,
    report: &mut Report<impl Write, impl Write>,
) -> Result<(), Box<dyn Error>> {
    let progress = report.progress.clone();
    let results = pool.map_ordered(files, WINDOW, move |file| {
        let path = file?;
        let digest = sha256(&path, &progress).map_err(|cause| complaint(&path, &cause))?;
        Ok((path, digest))
    });
    for result in results {
        // If the output fails, dropping the map cancels the queued files and interrupts the rest.
        report.add(result?)?;
    }
    Ok(report.out.flush()?)
}

fn sha256(path: &Path, progress: &ProgressBar) -> io::Result<Output<Sha256>> {
    let mut file = BufReader::with_capacity(64 * 1024, File::open(path)?);
    let mut hasher = Sha256::new();
    while let chunk @ [_, ..] = file.fill_buf()? {
        interrupt::check()?;
        hasher.update(chunk);
        let length = chunk.len();
        file.consume(length);
        progress.inc(length as u64);
    }
    Ok(hasher.finalize())
}

fn complaint(path: &Path, cause: &io::Error) -> String {
    format!("checksum: {path:?}: {cause}")
}

/// Draws on standard error, and only if that is a terminal.
fn spinner() -> ProgressBar {
    let template = "{spinner} {msg} files, {bytes} at {bytes_per_sec}";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style);
    if !spinner.is_hidden() {
        spinner.set_message("0");
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

/// Where the results go.
struct Report<O, E> {
    out: O,
    err: E,
    progress: ProgressBar,
    /// Whether the spinner must make way for each line of output.
    shares_terminal: bool,
    hashed: u64,
    unreadable: u64,
}

impl<O: Write, E: Write> Report<O, E> {
    fn new(out: O, err: E, progress: ProgressBar) -> Self {
        Self {
            out,
            err,
            progress,
            shares_terminal: io::stdout().is_terminal(),
            hashed: 0,
            unreadable: 0,
        }
    }

    fn add(&mut self, result: Hashed) -> io::Result<()> {
        let Self { out, err, .. } = self;
        match result {
            Ok((path, digest)) => {
                self.hashed += 1;
                self.progress.set_message(self.hashed.to_string());
                if !self.shares_terminal {
                    return write_line(out, &path, &digest);
                }
                (self.progress).suspend(|| write_line(out, &path, &digest).and(out.flush()))
            }
            Err(message) => {
                self.unreadable += 1;
                // Or the message could land inside a line, where both go to one file.
                out.flush()?;
                self.progress.suspend(|| writeln!(err, "{message}"))
            }
        }
    }
}

/// As in `sha256sum`, the name is raw bytes with three of them escaped, and a line that has an
/// escape starts with a backslash.
fn write_line(out: &mut impl Write, path: &Path, digest: &[u8]) -> io::Result<()> {
    let raw = path.as_os_str().as_encoded_bytes();
    let mut name = Vec::with_capacity(raw.len());
    for &byte in raw {
        match byte {
            b'\\' => name.extend(br"\\"),
            b'\n' => name.extend(br"\n"),
            b'\r' => name.extend(br"\r"),
            _ => name.push(byte),
        }
    }
    if name != raw {
        out.write_all(br"\")?;
    }
    for byte in digest {
        write!(out, "{byte:02x}")?;
    }
    out.write_all(&[b"  ", &name[..], b"\n"].concat())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;
    use std::fs;
    use tempfile::tempdir;

    // Two of the examples in the standard, FIPS 180-2.
    const ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    const MILLION_A: &str = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";

    fn pool() -> ThreadPoolExecutor {
        ThreadPoolExecutor::builder().threads(4).build().unwrap()
    }

    fn report_on(files: impl Iterator<Item = Result<PathBuf, String>>) -> Report<Vec<u8>, Vec<u8>> {
        let mut report = Report::new(Vec::new(), Vec::new(), ProgressBar::hidden());
        hash_in_order(&pool(), files, &mut report).unwrap();
        report
    }

    fn sorted(dir: &Path) -> Args {
        let dir = dir.to_owned();
        Args { dir, sort: true }
    }

    #[test]
    fn files_come_in_order_though_the_first_takes_longest() {
        let dir = tempdir().unwrap();
        let large = dir.path().join("large");
        fs::write(&large, "a".repeat(1_000_000)).unwrap();
        let mut expected = format!("{MILLION_A}  {}\n", large.display());
        fs::create_dir(dir.path().join("small")).unwrap();
        for number in 0..WINDOW + 10 {
            let small = dir.path().join(format!("small/{number:05}"));
            fs::write(&small, "abc").unwrap();
            expected += &format!("{ABC}  {}\n", small.display());
        }
        let report = report_on(regular_files(&sorted(dir.path())));
        assert_eq!(String::from_utf8(report.out).unwrap(), expected);
    }

    #[test]
    fn what_cannot_be_read_is_reported_and_the_rest_go_on() {
        let dir = tempdir().unwrap();
        let [no_folder, no_file, file] =
            ["no-folder", "no-file", "file"].map(|name| dir.path().join(name));
        fs::write(&file, "abc").unwrap();
        let args = sorted(&no_folder);
        let report = report_on(regular_files(&args).chain([Ok(no_file), Ok(file)]));
        assert_eq!((report.hashed, report.unreadable), (1, 2));
        assert!(report.out.starts_with(ABC.as_bytes()));
        let messages = String::from_utf8(report.err).unwrap();
        assert!(messages.contains("no-folder") && messages.contains("no-file"));
    }

    #[test]
    fn a_failed_output_stops_the_walk_one_window_ahead() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let walked = Cell::new(0);
        let files = (0..3 * WINDOW).map(|_| {
            walked.set(walked.get() + 1);
            Ok(file.path().to_owned())
        });
        let no_room: &mut [u8] = &mut [];
        let mut report = Report::new(no_room, io::sink(), ProgressBar::hidden());
        assert!(hash_in_order(&pool(), files, &mut report).is_err());
        assert_eq!(walked.get(), WINDOW);
    }

    #[cfg(unix)]
    #[test]
    fn only_regular_files_are_hashed() {
        use std::os::unix::{fs::symlink, net::UnixListener};
        let dir = tempdir().unwrap();
        let file = dir.path().join("file");
        fs::write(&file, "abc").unwrap();
        symlink(&file, dir.path().join("link")).unwrap();
        symlink(dir.path(), dir.path().join("loop")).unwrap();
        UnixListener::bind(dir.path().join("socket")).unwrap();
        let files = Vec::from_iter(regular_files(&sorted(dir.path())));
        assert_eq!(files, [Ok(file)]);
    }

    #[cfg(unix)]
    #[test]
    fn odd_names_are_written_as_sha256sum_writes_them() {
        use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
        let line = |name| {
            let mut out = Vec::new();
            write_line(&mut out, OsStr::from_bytes(name).as_ref(), &[0x0a]).unwrap();
            out
        };
        assert_eq!(line(b"a\\b\nc\rd"), b"\\0a  a\\\\b\\nc\\rd\n");
        assert_eq!(line(b"\xff \t"), b"0a  \xff \t\n");
    }
}
