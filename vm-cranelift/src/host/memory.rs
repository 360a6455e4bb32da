//! Executable memory: a shared segment that is mapped as code, and as data only while it is filled.
//!
//! A second mapping lets code be added to a page that another thread runs. A file in memory would
//! give one too, but counts against `ulimit -f`; and Valgrind refuses `mremap`'s way.

use std::ffi::c_int;
use std::ops::Range;
use std::{io, ptr};

use super::native;
use super::space::Space;
use crate::{Address, CompiledMethod, Error, ErrorKind, Result};

/// Memory is handed out in units of this many bytes.
pub(super) const GRANULE: usize = 2 * CompiledMethod::ALIGNMENT;

pub(super) struct CodeMemory {
    segment: c_int,
    /// Keeps the segment alive.
    code: Mapping,
    free: Space,
    /// The granules from this one on have never been given back.
    untouched: usize,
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
        let mut free = Space::default();
        free.give(0..capacity / GRANULE);
        Ok(Self { segment, code, free, untouched: 0 })
    }

    pub(super) fn address(&self, granule: usize) -> Address {
        self.code.0.plus((granule * GRANULE) as i64)
    }

    /// Takes the granules for this many bytes.
    pub(super) fn reserve(&mut self, bytes: usize) -> Result<Range<usize>> {
        let granules = self.free.take(bytes.div_ceil(GRANULE));
        granules.ok_or_else(|| Error::new(ErrorKind::Memory, "the code cache is full"))
    }

    pub(super) fn release(&mut self, granules: Range<usize>) {
        self.untouched = self.untouched.max(granules.end);
        self.free.give(granules);
    }

    /// Fills reserved granules. Other threads may run them after a [`flush`](Self::flush).
    pub(super) fn write(&mut self, granules: &Range<usize>, code: &[u8]) -> Result<()> {
        assert!(code.len() <= granules.len() * GRANULE);
        let (data, address) = (Mapping::new(self.segment, 0)?, self.address(granules.start));
        let copy = data.0.plus((granules.start * GRANULE) as i64).as_ptr::<u8>();
        // SAFETY: the bytes lie in the segment, and nothing reads or runs them now.
        unsafe { copy.copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        native::publish(address..address.plus(code.len() as i64));
        Ok(())
    }

    /// Readies the other cores for what was written from this granule on.
    pub(super) fn flush(&self, granule: usize) -> Result<()> {
        native::flush_pipelines(granule < self.untouched).map_err(|cause| {
            Error::new(ErrorKind::Unsupported, "other cores cannot be shown new code")
                .because(cause)
        })
    }

    /// Copies in code that stays for good, and gives its address.
    pub(super) fn append(&mut self, code: &[u8]) -> Result<Address> {
        let granules = self.reserve(code.len())?;
        self.write(&granules, code)?;
        Ok(self.address(granules.start))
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
