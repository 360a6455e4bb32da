//! Executable memory: a shared segment that is mapped as code, and as data only while it is filled.
//!
//! A second mapping lets code be added to a page that another thread runs. A file in memory would
//! give one too, but counts against `ulimit -f`; and Valgrind refuses `mremap`'s way.

use std::ffi::c_int;
use std::{io, ptr};

use super::native;
use crate::{Address, CompiledMethod, Error, ErrorKind, Result};

pub(super) struct CodeMemory {
    segment: c_int,
    /// Keeps the segment alive.
    code: Mapping,
    capacity: usize,
    used: usize,
}

impl CodeMemory {
    pub(super) fn new(capacity: usize) -> Result<Self> {
        // SAFETY: it touches no memory.
        let segment = unsafe {
            libc::shmget(libc::IPC_PRIVATE, capacity.max(1), libc::SHM_NORESERVE | 0o700)
        };
        if segment < 0 {
            return Err(refused());
        }
        let code = Mapping::new(segment, libc::SHM_RDONLY | libc::SHM_EXEC);
        // The segment now ends with its last mapping, however the process ends. Linux lets it be
        // mapped again until then.
        // SAFETY: this command uses no buffer.
        unsafe { libc::shmctl(segment, libc::IPC_RMID, ptr::null_mut()) };
        let code = code?;
        // This changes nothing but for Valgrind, which overlooks `SHM_EXEC`.
        // SAFETY: the mapping is ours, and keeps its rights.
        unsafe { libc::mprotect(code.0.as_ptr(), capacity, libc::PROT_READ | libc::PROT_EXEC) };
        Ok(Self { segment, code, capacity, used: 0 })
    }

    pub(super) fn used(&self) -> usize {
        self.used
    }

    pub(super) fn next_address(&self) -> Address {
        self.code.0.plus(self.used as i64)
    }

    /// Gives the address of the copy.
    pub(super) fn append(&mut self, code: &[u8]) -> Result<Address> {
        let (address, end) = (self.next_address(), self.used + code.len());
        if end > self.capacity {
            return Err(Error::new(ErrorKind::Memory, "the code cache is full"));
        }
        let data = Mapping::new(self.segment, 0)?;
        let copy = data.0.plus(self.used as i64).as_ptr::<u8>();
        // SAFETY: the bytes lie in the segment, and nothing reads or runs them yet.
        unsafe { copy.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        native::publish(address..address.plus(code.len() as i64));
        self.used = end.next_multiple_of(CompiledMethod::ALIGNMENT);
        Ok(address)
    }
}

/// The address at which a whole segment is mapped.
struct Mapping(Address);

impl Mapping {
    fn new(segment: c_int, flags: c_int) -> Result<Self> {
        // SAFETY: the system picks addresses that are not in use.
        match Address::of(unsafe { libc::shmat(segment, ptr::null(), flags) }) {
            Address(u64::MAX) => Err(refused()),
            start => Ok(Self(start)),
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own, and no reference points into it.
        unsafe { libc::shmdt(self.0.as_ptr()) };
    }
}

fn refused() -> Error {
    let cause = io::Error::last_os_error();
    Error::new(ErrorKind::Memory, "there is no memory for code").because(cause)
}
