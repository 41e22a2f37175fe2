//! How threads are made and named.

use super::job::WorkerThread;
use crate::error::ConfigError;
use crate::sync::{JoinHandle, MODELLED, ThreadBuilder};
use std::num::NonZero;
use std::{fmt, io};

/// Linux keeps this many bytes of a thread's name.
const KERNEL_NAME_BYTES: usize = 15;

type Factory = dyn Fn(WorkerThread) -> io::Result<JoinHandle<()>> + Send + Sync;

/// What a builder was told about threads.
#[derive(Default)]
pub(crate) struct ThreadOptions {
    /// The size of each stack in bytes, if not the standard library's default.
    pub(crate) stack_size: Option<usize>,
    /// The user's thread factory.
    pub(crate) factory: Option<Box<Factory>>,
}

impl ThreadOptions {
    /// Refuses what would make every start of a thread fail.
    pub(crate) fn validate(&self, executor_name: &str) -> Result<(), ConfigError> {
        if executor_name.contains('\0') {
            return Err(ConfigError::new(format!(
                "the name {executor_name:?} contains a NUL, which a thread's name cannot"
            )));
        }
        match self.stack_size {
            Some(bytes) if isize::try_from(bytes).is_err() => Err(ConfigError::new(format!(
                "stack_size ({bytes} bytes) is more than the address space"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn spawn(&self, thread: WorkerThread) -> io::Result<JoinHandle<()>> {
        if let Some(factory) = &self.factory {
            return factory(thread);
        }
        let mut builder = ThreadBuilder::new().name(thread.name().to_owned());
        if let Some(bytes) = thread.stack_size() {
            builder = builder.stack_size(bytes);
        }
        builder.spawn(|| thread.run())
    }
}

impl fmt::Debug for ThreadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadOptions")
            .field("stack_size", &self.stack_size)
            .field("has_factory", &self.factory.is_some())
            .finish()
    }
}

/// Shortens the executor's name and not the number, so that the kernel's names stay distinct.
pub(super) fn thread_name(executor_name: &str, number: u64) -> String {
    let suffix = format!("-{number}");
    let room = KERNEL_NAME_BYTES.saturating_sub(suffix.len());
    let prefix = (0..=room).rev().find_map(|end| executor_name.get(..end));
    format!("{}{suffix}", prefix.unwrap_or_default())
}

/// The CPUs that this process may use, given its affinity and quota. It is at least 1.
pub fn available_cpus() -> usize {
    // A model must be the same on every machine, and has room for few threads.
    if MODELLED {
        return 2;
    }
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

#[cfg(test)]
mod tests {
    use super::thread_name;

    #[test]
    fn a_name_is_cut_between_characters_and_keeps_its_number() {
        assert_eq!(thread_name("io", 3), "io-3");
        assert_eq!(thread_name("image-thumbnailer", 12), "image-thumbn-12");
        assert_eq!(thread_name("ééééééééé", 1), "éééééé-1");
    }
}
