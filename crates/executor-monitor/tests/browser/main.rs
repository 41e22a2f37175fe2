//! The console's page in headless Chromium. Run it with `cargo xtask browser`.
//!
//! The program behind the page is a process of its own, so that it can be frozen and killed.
#![cfg(unix)]

mod driver;
mod editing;
mod operator;
mod outages;
mod program;
mod reading;
mod usability;
