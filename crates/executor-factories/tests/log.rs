//! A program that uses `log` and has no `tracing` subscriber sees the library's events.
//!
//! The logger belongs to the whole process, so this is a test program of its own.

use executor_factories::{prelude::*, unbounded};
use std::io;

#[test]
fn env_logger_shows_a_contained_panic_and_the_warning_of_an_unbounded_queue() {
    let (send, written) = std::sync::mpsc::channel();
    struct Pipe(std::sync::mpsc::Sender<Vec<u8>>);

    impl io::Write for Pipe {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.send(bytes.to_vec()).map_err(io::Error::other)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    env_logger::Builder::new()
        .parse_filters("warn")
        .target(env_logger::Target::Pipe(Box::new(Pipe(send))))
        .init();
    let pool = unbounded::new_fixed_thread_pool(1).unwrap();
    pool.execute(|| panic!("out of tea")).unwrap();
    pool.close();

    let log = String::from_utf8(written.try_iter().flatten().collect()).unwrap();
    let has = |level, text| {
        log.lines()
            .any(|line| line.contains(level) && line.contains(text))
    };
    assert!(has("WARN", "has no bound"), "{log}");
    assert!(has("ERROR", "panicked: out of tea"), "{log}");
}
