//! Watching the file: reading it again and comparing the bytes.
//!
//! Unlike the kernel's notifications or a file's times, that is not misled by renames, swapped
//! links, network mounts or quick edits.

use super::apply::AppliedFile;
use super::document::{self, Document};
use super::error::FileError;
use crate::events::{Event, EventKind};
use crate::registry::Registry;
use executor_core::runtime::log_event;
use parking_lot::Mutex;
use std::mem;
use std::path::{self, Path, PathBuf};

/// A monitor's file, which it may not have been given yet.
pub(crate) struct WatchedFile {
    pub(crate) applied: AppliedFile,
    last_read: Mutex<Option<Reading>>,
    error: Mutex<Option<FileError>>,
}

#[derive(Clone)]
struct Reading {
    path: PathBuf,
    /// The program may change its directory.
    absolute: PathBuf,
    bytes: Result<Vec<u8>, String>,
    /// Whether those have been applied or refused.
    is_handled: bool,
}

impl WatchedFile {
    pub(crate) fn new(registry: &Registry) -> Self {
        Self {
            applied: AppliedFile::new(registry.context.thresholds.lock().clone()),
            last_read: Mutex::default(),
            error: Mutex::default(),
        }
    }

    pub(crate) fn error(&self) -> Option<FileError> {
        self.error.lock().clone()
    }

    /// Applies the file at `path`, and makes it the one that [`Self::poll`] reads.
    pub(crate) fn open(&self, registry: &Registry, path: &Path) -> Result<(), FileError> {
        let _changing = registry.context.change_lock.lock();
        if let Some(other) = &*self.last_read.lock() {
            let cause = format!("the monitor watches {} already", other.path.display());
            return Err(FileError::new(path, None, cause));
        }
        let absolute = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let file = Reading {
            path: path.to_owned(),
            bytes: document::read(&absolute),
            absolute,
            is_handled: true,
        };
        self.load(registry, &file)?;
        *self.last_read.lock() = Some(file);
        Ok(())
    }

    fn load(&self, registry: &Registry, file: &Reading) -> Result<(), FileError> {
        let bytes = file.bytes.as_ref();
        let bytes = bytes.map_err(|cause| FileError::new(&file.path, None, cause))?;
        (self.applied).apply(registry, Document::parse(&file.path, bytes)?)
    }

    /// Reads the file, and applies it if it is new.
    ///
    /// An editor may be halfway through writing, and half a file can be valid. So unless this
    /// `is_forced`, a version counts only when it has been read twice.
    pub(crate) fn poll(&self, registry: &Registry, is_forced: bool) {
        let _changing = registry.context.change_lock.lock();
        let Some(mut file) = self.last_read.lock().clone() else {
            return;
        };
        let before = mem::replace(&mut file.bytes, document::read(&file.absolute));
        let is_unchanged = file.bytes == before;
        if is_forced || is_unchanged && !file.is_handled {
            let error = self.load(registry, &file).err();
            if mem::replace(&mut *self.error.lock(), error.clone()) != error {
                let note = match &error {
                    Some(error) => format!("the file is refused: {error}"),
                    None => "the file is in force again".to_owned(),
                };
                (registry.context.events).add(Event::new(None, EventKind::Note(note)));
            }
            if let Some(error) = error {
                log_event!(error, "the old settings stay: {error}");
            }
        }
        file.is_handled = is_forced || is_unchanged;
        *self.last_read.lock() = Some(file);
    }
}
