//! Programs that must not compile. Each follows a twin that does, so it fails for the right reason.
//!
//! # A handle is invariant in its result
//!
//! ```
//! use executor_core::TaskHandle;
//! fn same<'a>(handle: TaskHandle<&'a str>) -> TaskHandle<&'a str> { handle }
//! ```
//! ```compile_fail
//! use executor_core::TaskHandle;
//! fn lengthen<'a>(handle: TaskHandle<&'a str>) -> TaskHandle<&'static str> { handle }
//! ```
//! ```compile_fail
//! use executor_core::TaskHandle;
//! fn shorten<'a>(handle: TaskHandle<&'static str>) -> TaskHandle<&'a str> { handle }
//! ```
//!
//! # Captures and results are `Send`, and only `invoke_all` may borrow
//!
//! ```
//! use executor_core::prelude::*;
//! fn fine(executor: &dyn Executor, shared: std::sync::Arc<u8>, borrowed: &u8) {
//!     _ = executor.execute(move || drop(shared));
//!     _ = executor.submit(|| std::sync::Arc::new(1));
//!     _ = executor.invoke_all([move || *borrowed]);
//! }
//! ```
//! ```compile_fail,E0277
//! use executor_core::prelude::*;
//! fn capture(executor: &dyn Executor, shared: std::rc::Rc<u8>) {
//!     _ = executor.execute(move || drop(shared));
//! }
//! ```
//! ```compile_fail,E0277
//! use executor_core::prelude::*;
//! fn result(executor: &dyn Executor) {
//!     _ = executor.submit(|| std::rc::Rc::new(1));
//! }
//! ```
//! ```compile_fail,E0277
//! use executor_core::prelude::*;
//! fn unsynchronised(executor: &dyn Executor, borrowed: &std::cell::Cell<u8>) {
//!     _ = executor.invoke_all([move || borrowed.get()]);
//! }
//! ```
//! ```compile_fail,E0521
//! use executor_core::prelude::*;
//! fn outlive(executor: &dyn Executor, borrowed: &u8) {
//!     _ = executor.invoke_all_timeout([move || *borrowed], std::time::Duration::ZERO);
//! }
//! ```
