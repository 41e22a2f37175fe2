//! The configuration file, and watching it.
//!
//! Watching is reading it again and comparing the bytes. Unlike the kernel's notifications or a
//! file's times, that is not misled by renames, swapped links, network mounts or quick edits.

mod apply;
mod declare;
mod document;
mod error;

pub use error::FileError;

use crate::pool::Entry;
use crate::registry::Registry;
use crate::{Monitor, Thresholds};
use declare::Owner;
use document::Document;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::mem;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

/// A monitor's file.
#[derive(Default)]
pub(crate) struct Source {
    thresholds_from_code: Thresholds,
    watched: Mutex<Option<Watched>>,
    applied: Mutex<Arc<Document>>,
    error: Mutex<Option<FileError>>,
    /// The pools that it has built.
    declared: Mutex<Vec<(Arc<Entry>, Owner)>>,
    /// Tables that have been for a registered pool. They declare none when that has terminated.
    programs_names: Mutex<BTreeSet<String>>,
}

#[derive(Clone)]
struct Watched {
    path: PathBuf,
    /// The program may change its directory.
    absolute: PathBuf,
    last_read: Result<Vec<u8>, String>,
    /// Whether that has been applied or refused.
    is_settled: bool,
}

impl Monitor {
    /// Applies a TOML file now, and again whenever it changes, also by a rename or a swapped link.
    ///
    /// A table tunes the registered pool of its name. If there is none, it declares one, which the
    /// monitor builds and owns. A version of the file applies whole or not at all; a later one that is
    /// refused is logged, and the old settings stay. `docs/monitoring.md` lists the keys.
    ///
    /// A monitor has one file. If this call fails, nothing is watched.
    ///
    /// ```
    /// use executor_monitor::{Monitor, prelude::*};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("pools.toml");
    /// std::fs::write(&path, "[pools.io]\nthreads = 8\nrejection_policy = \"block\"")?;
    /// let monitor = Monitor::start()?;
    /// monitor.watch(&path)?;
    /// let io = monitor.pool("io").ok_or("the file has no pool named io")?;
    /// assert_eq!(io.submit(|| 6 * 7)?.join()?, 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn watch(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (path, registry) = (path.as_ref(), &*self.registry);
        let _changing = registry.common.changing.lock();
        if let Some(other) = &*registry.file.watched.lock() {
            let cause = format!("the monitor watches {} already", other.path.display());
            return Err(FileError::new(path, None, cause));
        }
        let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let watched = Watched {
            path: path.to_owned(),
            last_read: document::read(&absolute),
            absolute,
            is_settled: true,
        };
        registry.file.load(registry, &watched)?;
        *registry.file.watched.lock() = Some(watched);
        let poll = |registry: &Registry| registry.file.poll(registry, false);
        (self.every(self.interval / 4, poll)).map_err(|cause| FileError::new(path, None, cause))
    }

    /// Reads the [watched](Self::watch) file now, without waiting for it to come to rest, and says
    /// why it is refused if it is. With no file, it does nothing.
    pub fn reload(&self) -> Result<(), FileError> {
        self.registry.file.poll(&self.registry, true);
        self.file_error().map_or(Ok(()), Err)
    }

    /// Why the [watched](Self::watch) file, as it was last read, is not in force.
    pub fn file_error(&self) -> Option<FileError> {
        self.registry.file.error()
    }
}

impl Source {
    pub(crate) fn new(thresholds_from_code: Thresholds) -> Self {
        Self {
            thresholds_from_code,
            ..Self::default()
        }
    }

    pub(crate) fn error(&self) -> Option<FileError> {
        self.error.lock().clone()
    }

    fn load(&self, registry: &Registry, file: &Watched) -> Result<(), FileError> {
        let bytes = file.last_read.as_ref();
        let bytes = bytes.map_err(|cause| FileError::new(&file.path, None, cause))?;
        self.apply(registry, Document::parse(&file.path, bytes)?)
    }

    /// An editor may be halfway through writing, and half a file can be valid. So unless the caller
    /// `is_sure`, a version counts only when it has been read twice.
    fn poll(&self, registry: &Registry, is_sure: bool) {
        let _changing = registry.common.changing.lock();
        let Some(mut file) = self.watched.lock().clone() else {
            return;
        };
        let before = mem::replace(&mut file.last_read, document::read(&file.absolute));
        let is_at_rest = file.last_read == before;
        if is_sure || is_at_rest && !file.is_settled {
            let error = self.load(registry, &file).err();
            if let Some(error) = &error {
                tracing::error!("the old settings stay: {error}");
            }
            *self.error.lock() = error;
        }
        file.is_settled = is_sure || is_at_rest;
        *self.watched.lock() = Some(file);
    }

    /// Lets go of declared pools that the program has shut down.
    pub(crate) fn release_terminated(&self) {
        let mut declared = self.declared.lock();
        let ended = declared.extract_if(.., |(_, pool)| pool.is_terminated());
        let _joined_after_the_lock: Vec<_> = ended.collect();
        drop(declared);
    }

    pub(crate) fn close_pools(&self) {
        let declared = mem::take(&mut *self.declared.lock());
        drop(declared);
    }
}
