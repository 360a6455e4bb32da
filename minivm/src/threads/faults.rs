//! Access to a mapped file that has been cut, which Java reports with an `InternalError` soon after.
//!
//! The handler of `SIGBUS` puts the page aside and maps a blank one in its place, so that the access
//! completes, whatever code has made it. The thread puts the page back at its next poll.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_FIXED, MAP_PRIVATE, MREMAP_FIXED, MREMAP_MAYMOVE};

use crate::state::ThreadData;

/// Moves a mapping without unmapping its old place.
const MREMAP_DONTUNMAP: i32 = 4;

/// The address of a page, and where its mapping is kept.
type Aside = Option<(*mut c_void, *mut c_void)>;

thread_local! {
    /// Newest first. One instruction may touch two pages at each end of a copy.
    static ASIDE: Cell<[Aside; 4]> = const { Cell::new([None; 4]) };
}

/// Says whether the access at this address can be tried again.
pub fn survive_bus_error(address: *mut c_void) -> bool {
    let Some(thread) = ThreadData::current() else { return false };
    let size = rustix::param::page_size();
    let page = address.map_addr(|address| address & !(size - 1));
    let (access, flags) =
        (libc::PROT_READ | libc::PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED);
    // SAFETY: the page has no contents that could be lost, and stays mapped throughout.
    let kept = unsafe {
        let kept = libc::mremap(
            page,
            size,
            size,
            MREMAP_MAYMOVE | MREMAP_DONTUNMAP,
            ptr::null_mut::<c_void>(),
        );
        if kept == MAP_FAILED || libc::mmap(page, size, access, flags, -1, 0) == MAP_FAILED {
            return false;
        }
        kept
    };
    let mut aside = ASIDE.get();
    aside.rotate_right(1);
    put_back(aside[0].replace((page, kept)));
    ASIDE.set(aside);
    thread.has_faulted.set(true);
    thread.compiled.request_poll();
    true
}

pub fn put_pages_back() {
    ASIDE.take().into_iter().for_each(put_back);
}

fn put_back(aside: Aside) {
    let Some((page, kept)) = aside else { return };
    let size = rustix::param::page_size();
    // SAFETY: it replaces only the blank page.
    unsafe { libc::mremap(kept, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page) };
}
