//! The VM's own output. A stream that is closed or full is the program's to notice, so nothing here fails.

use std::io::{self, Write};

pub fn print(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}

pub fn print_error(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// `eprintln!`, which would panic.
macro_rules! warning {
    ($($format:tt)*) => { $crate::console::print_error(&(format!($($format)*) + "\n")) };
}

pub(crate) use warning;
