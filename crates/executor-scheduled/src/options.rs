//! What a cancel and a shutdown do to queued tasks: the JDK's three policies.

#[derive(Debug, Clone, Copy)]
pub(crate) struct Options {
    pub(crate) remove_on_cancel: bool,
    pub(crate) delayed_after_shutdown: bool,
    pub(crate) periodic_after_shutdown: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            remove_on_cancel: true,
            delayed_after_shutdown: true,
            periodic_after_shutdown: false,
        }
    }
}
