//! The Rust blocks of every Markdown file in the repository, as doctests.
//!
//! A block without a language counts as Rust. One that must not run is marked `no_run`.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
