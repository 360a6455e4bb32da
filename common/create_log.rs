//! Creating a log, which grows in place so that it outlives a crash.
//!
//! This file is `common/create_log.rs`, linked into each crate that writes one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Creates or empties a file, unless it holds Java code: that is a slip on a command line.
pub(crate) fn create_log(path: &Path) -> io::Result<File> {
    let mut magic = [0; 4];
    // Reading a pipe or a device may wait.
    let is_read =
        path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut magic)).is_ok();
    let held = match magic {
        _ if !is_read => None,
        [0xca, 0xfe, 0xba, 0xbe] => Some("a class file"),
        [b'P', b'K', 3, 4] | [b'J', b'M', 1, 0] => Some("a jar"),
        [0xca, 0xfe, 0xda, 0xda] | [0xda, 0xda, 0xfe, 0xca] => Some("a jimage"),
        _ => None,
    };
    match held {
        Some(held) => Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            format!("the log would overwrite {held}"),
        )),
        None => File::create(path),
    }
}
