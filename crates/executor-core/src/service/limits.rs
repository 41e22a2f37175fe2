//! The methods with which every executor's limits on waiting are read and changed.

/// Writes them for `$type`, given the way to something that has them, such as its lifecycle.
#[macro_export]
#[doc(hidden)]
macro_rules! limit_methods {
    ($type:ident, |$this:ident| $target:expr) => {
        impl $type {
            /// How long a task may wait in the queue. `Duration::MAX` is for ever.
            pub fn queue_timeout(&self) -> ::std::time::Duration {
                let $this = self;
                $target.queue_timeout()
            }

            /// Sets the [queue timeout](Self::queue_timeout) of the tasks submitted from now on.
            pub fn set_queue_timeout(&self, timeout: ::std::time::Duration) {
                let $this = self;
                $target.set_queue_timeout(timeout);
            }

            /// When tasks are shed under overload, if they are.
            pub fn shedding(&self) -> Option<$crate::Shedding> {
                let $this = self;
                $target.shedding()
            }

            /// Changes the [shedding](Self::shedding), or turns it off. Tasks that were queued
            /// while there was no limit at all are not shed.
            pub fn set_shedding(&self, shedding: Option<$crate::Shedding>) {
                let $this = self;
                $target.set_shedding(shedding);
            }
        }
    };
}
