//! Executable memory: a file in memory that is written as a file and mapped as code.

use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;

use memmap2::{Mmap, MmapOptions};

use super::native;
use crate::{CompiledMethod, Error, ErrorKind, Result};

pub(super) struct CodeMemory {
    file: File,
    /// Never read as a slice, since the file changes under it.
    _map: Mmap,
    start: u64,
    capacity: usize,
    used: usize,
}

impl CodeMemory {
    pub(super) fn new(capacity: usize) -> Result<Self> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"java-code".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(refused(io::Error::last_os_error()));
        }
        // SAFETY: the descriptor is new, and has no other owner.
        let file = unsafe { File::from_raw_fd(descriptor) };
        file.set_len(capacity as u64).map_err(refused)?;
        // SAFETY: only this value has the file. It never shortens it, nor reads the mapping.
        let map = unsafe { MmapOptions::new().map_exec(&file) }.map_err(refused)?;
        let start = map.as_ptr().expose_provenance() as u64;
        Ok(Self { file, _map: map, start, capacity, used: 0 })
    }

    pub(super) fn used(&self) -> usize {
        self.used
    }

    pub(super) fn next_address(&self) -> u64 {
        self.start + self.used as u64
    }

    /// Gives the address of the copy.
    pub(super) fn append(&mut self, code: &[u8]) -> Result<u64> {
        let (address, end) = (self.next_address(), self.used + code.len());
        if end > self.capacity {
            return Err(Error::new(ErrorKind::Memory, "the code cache is full"));
        }
        self.file.write_all_at(code, self.used as u64).map_err(refused)?;
        native::publish(address..address + code.len() as u64);
        self.used = end.next_multiple_of(CompiledMethod::ALIGNMENT);
        Ok(address)
    }
}

fn refused(error: io::Error) -> Error {
    Error::new(ErrorKind::Memory, format_args!("there is no memory for code: {error}"))
}
