//! Lets MMTk start under `ulimit -v`.
//!
//! It reserves 11 TiB for its tables, whatever the size of the heap, and later maps the pieces that it
//! uses over that. A limit counts the reservation, and MMTk has no option to go without. So `build.rs`
//! has the linker send the VM's calls of `mmap` here. Under a limit the reservation is left out: the
//! kernel places other mappings from the top down, and the limit ends them long before these addresses.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ops::Range;

use crate::options::address_limit;

/// Where MMTk is told to put its tables. Its spaces lie below.
pub const TABLES: usize = 0x3000 << 32;
const OF_MMTK: Range<usize> = 0x200 << 32..0x4000 << 32;

/// # Safety
/// As for `mmap`.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_mmap(
    start: *mut c_void,
    size: usize,
    access: c_int,
    flags: c_int,
    file: c_int,
    offset: libc::off64_t,
) -> *mut c_void {
    if access == libc::PROT_NONE && OF_MMTK.contains(&start.addr()) && address_limit().is_some() {
        return start;
    }
    // SAFETY: it is the same function, under a name that is not wrapped.
    unsafe { libc::mmap64(start, size, access, flags, file, offset) }
}
