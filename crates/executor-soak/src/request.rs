//! A thread-local that travels from a submitter to its task, as a service's request id would.

use std::cell::Cell;

use executor_core::TaskContext;

thread_local!(static CURRENT: Cell<Option<u32>> = const { Cell::new(None) });

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Request(pub(crate) Option<u32>);

impl Request {
    pub(crate) fn during<R>(self, call: impl FnOnce() -> R) -> R {
        let outer = CURRENT.replace(self.0);
        let result = call();
        CURRENT.set(outer);
        result
    }
}

impl TaskContext for Request {
    fn capture() -> Self {
        Self(CURRENT.get())
    }

    fn scope(&self, task: impl FnOnce()) {
        self.during(task);
    }
}
