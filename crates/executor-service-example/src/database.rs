//! The database, and a connection to it for each worker.

use executor_pool::{WorkerState, interrupt};
use rusqlite::{Connection, OpenFlags, Result};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Reads every row, which takes some milliseconds.
pub(crate) const TOTAL: &str = "SELECT sum(cents) FROM orders";
/// Runs until it is interrupted.
pub(crate) const ENDLESS: &str =
    "WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n";

/// How many steps SQLite takes between two looks for an interrupt.
const STEPS: i32 = 1000;

#[derive(Clone)]
pub(crate) struct Database {
    connections: WorkerState<Connection, rusqlite::Error>,
    opened: Arc<AtomicUsize>,
}

impl Database {
    /// Makes a database of 20,000 orders.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Connection::open(path)?.execute_batch(
            "CREATE TABLE orders AS
             WITH RECURSIVE n(i) AS (VALUES(1) UNION ALL SELECT i + 1 FROM n LIMIT 20000)
             SELECT i AS id, i % 1000 AS cents FROM n",
        )?;
        let (path, opened) = (path.to_owned(), Arc::new(AtomicUsize::new(0)));
        let count = Arc::clone(&opened);
        // This runs on each worker, for its first query.
        let connections = WorkerState::new(move || {
            let mut connection =
                Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            // An interrupt of the running task ends its query.
            connection.progress_handler(STEPS, Some(interrupt::is_requested))?;
            count.fetch_add(1, Relaxed);
            Ok(connection)
        });
        Ok(Self {
            connections,
            opened,
        })
    }

    /// Runs a query on this thread's connection. It blocks.
    pub(crate) fn query(&self, sql: &str) -> Result<i64> {
        (self.connections).with(|connection| connection.query_row(sql, [], |row| row.get(0)))?
    }

    /// How many connections the workers have opened.
    pub(crate) fn opened(&self) -> usize {
        self.opened.load(Relaxed)
    }
}
