//! Runs an exercise's checks under loom, and tells a failure as the steps that led to it.
//!
//! An answer uses [`sync`], and its checks use [`check`]. `cargo xtask exercise` compiles all three together.

pub mod check;
mod execution;
mod report;
mod run;
pub mod sync;

pub use run::main;

/// Puts the line among the steps of a failure. Printing would repeat it for every interleaving.
#[macro_export]
macro_rules! println {
    () => {};
    ($($line:tt)+) => { $crate::check::say(format!("prints: {}", format_args!($($line)+))) };
}

/// The same as [`println!`].
#[macro_export]
macro_rules! eprintln {
    ($($line:tt)*) => { $crate::println!($($line)*) };
}

/// The same as [`println!`].
#[macro_export]
macro_rules! print {
    ($($line:tt)*) => { $crate::println!($($line)*) };
}

/// Puts the value among the steps of a failure, and returns it.
#[macro_export]
macro_rules! dbg {
    ($($value:expr),* $(,)?) => {
        ($(match $value {
            value => {
                $crate::println!("{} = {value:?}", stringify!($value), value = &value);
                value
            }
        }),*)
    };
}
