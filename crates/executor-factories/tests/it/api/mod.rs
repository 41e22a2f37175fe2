//! The signatures that programs are written against. Each function here passes its arguments on,
//! so it stops compiling if a name goes or a bound tightens. Each file imports only the crate that
//! it is about, which must therefore re-export all that its signatures mention.
#![allow(dead_code, reason = "compiling is the test")]

mod completable;
mod core;
mod factories;
mod forkjoin;
mod pool;
mod scheduled;
mod types;
