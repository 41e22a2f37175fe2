//! What the compiler must refuse. The first example is the frame of the others, and compiles.
//!
//! ```
//! use executor_core::{DirectExecutor, Scope, ScopedHandle, prelude::*};
//! fn is_send_and_sync<T: Send + Sync>() {}
//! is_send_and_sync::<Scope<'static, 'static>>();
//! is_send_and_sync::<ScopedHandle<'static, std::cell::Cell<u8>>>();
//! let outer = 1;
//! DirectExecutor.scope(|scope| _ = scope.submit(|| outer + 1));
//! ```
//!
//! A task cannot borrow from the body, which ends before it does:
//!
//! ```compile_fail,E0373
//! # use executor_core::{DirectExecutor, prelude::*};
//! DirectExecutor.scope(|scope| {
//!     let inner = 1;
//!     _ = scope.submit(|| inner + 1);
//! });
//! ```
//!
//! Nor can a fallible task:
//!
//! ```compile_fail,E0373
//! # use executor_core::{DirectExecutor, prelude::*};
//! _ = DirectExecutor.try_scope(|scope| {
//!     let inner = 1;
//!     scope.submit(|| Ok::<_, ()>(inner + 1))?;
//!     Ok(())
//! });
//! ```
//!
//! Nor can a map's items:
//!
//! ```compile_fail,E0597
//! # use executor_core::{DirectExecutor, prelude::*};
//! DirectExecutor.scope(|scope| {
//!     let inner = [1, 2];
//!     scope.map_ordered(&inner, 2, |n| n + 1).count();
//! });
//! ```
//!
//! Outside a scope, a map cannot borrow at all, since it could be leaked:
//!
//! ```compile_fail,E0597
//! # use executor_core::{DirectExecutor, prelude::*};
//! let outer = [1, 2];
//! DirectExecutor.map_ordered(&outer, 2, |n| n + 1).count();
//! ```
//!
//! Two tasks cannot change one value:
//!
//! ```compile_fail,E0499
//! # use executor_core::{DirectExecutor, prelude::*};
//! let mut outer = 1;
//! DirectExecutor.scope(|scope| {
//!     _ = scope.submit(|| outer += 1);
//!     _ = scope.submit(|| outer += 1);
//! });
//! ```
//!
//! The scope cannot escape:
//!
//! ```compile_fail,E0521
//! # use executor_core::{DirectExecutor, prelude::*};
//! let mut kept = None;
//! DirectExecutor.scope(|scope| kept = Some(scope));
//! ```
//!
//! Nor can a handle:
//!
//! ```compile_fail,E0521
//! # use executor_core::{DirectExecutor, prelude::*};
//! let mut kept = None;
//! DirectExecutor.scope(|scope| kept = scope.submit(|| 1).ok());
//! ```
//!
//! Captures, results and errors must be `Send`:
//!
//! ```compile_fail,E0277
//! # use executor_core::{DirectExecutor, prelude::*};
//! let outer = std::cell::Cell::new(1);
//! DirectExecutor.scope(|scope| _ = scope.submit(|| outer.set(2)));
//! ```
//!
//! ```compile_fail,E0277
//! # use executor_core::{DirectExecutor, prelude::*};
//! DirectExecutor.scope(|scope| _ = scope.submit(|| std::rc::Rc::new(1)));
//! ```
//!
//! ```compile_fail,E0277
//! # use executor_core::{DirectExecutor, prelude::*};
//! _ = DirectExecutor.try_scope(|scope| Ok(_ = scope.submit(|| Err::<(), _>(std::rc::Rc::new(1)))));
//! ```
//!
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<executor_core::ScopedHandle<'static, std::rc::Rc<u8>>>();
//! ```
//!
//! The errors of variance have no code. These signatures compile where they change nothing:
//!
//! ```
//! use executor_core::{CompletionService as Service, DirectExecutor as Direct};
//! use executor_core::{Scope, ScopedHandle, TryScope};
//! fn scope<'a, 'b: 'a, 'env>(scope: &'a Scope<'b, 'env>) -> &'a Scope<'b, 'env> { scope }
//! fn error<'a>(scope: &'a TryScope<'a, 'a, &'a u8>) -> &'a TryScope<'a, 'a, &'a u8> { scope }
//! fn result<'a>(handle: ScopedHandle<'a, &'a u8>) -> ScopedHandle<'a, &'a u8> { handle }
//! fn service<'a>(service: Service<Direct, &'a u8>) -> Service<Direct, &'a u8> { service }
//! ```
//!
//! But neither lifetime of a scope can be changed:
//!
//! ```compile_fail
//! use executor_core::Scope;
//! fn shorten<'a, 'b: 'a, 'env>(scope: &'a Scope<'b, 'env>) -> &'a Scope<'a, 'env> { scope }
//! ```
//!
//! ```compile_fail
//! use executor_core::Scope;
//! fn shorten<'a, 'b>(scope: &'a Scope<'a, 'static>) -> &'a Scope<'a, 'b> { scope }
//! ```
//!
//! Nor can the type of an error or of a result:
//!
//! ```compile_fail
//! use executor_core::TryScope;
//! fn shorten<'a>(scope: &'a TryScope<'a, 'a, &'static u8>) -> &'a TryScope<'a, 'a, &'a u8> { scope }
//! ```
//!
//! ```compile_fail
//! use executor_core::ScopedHandle;
//! fn shorten<'a>(handle: ScopedHandle<'a, &'static u8>) -> ScopedHandle<'a, &'a u8> { handle }
//! ```
//!
//! ```compile_fail
//! use executor_core::{CompletionService as Service, DirectExecutor as Direct};
//! fn shorten<'a>(service: Service<Direct, &'static u8>) -> Service<Direct, &'a u8> { service }
//! ```
