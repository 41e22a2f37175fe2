//! The typed future. [`base`] has the type, and each other file a group of its methods.

mod action;
mod base;
mod combine;
mod end;
mod then;
mod timeout;
mod wait;

pub use base::CompletableFuture;
pub use then::OnExecutor;
