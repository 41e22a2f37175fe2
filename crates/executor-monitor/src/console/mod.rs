//! The web page and the HTTP interface.

mod assets;
mod builder;
mod guard;
mod json;
mod overview;
mod routes;
mod server;

pub use builder::Console;
pub use server::Server;
