//! What the system knows of a thread.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{io, ptr};

use memmap2::MmapOptions;

use crate::options::address_limit;
use crate::state::ThreadData;

/// The addresses of the running thread's stack.
pub fn native_stack() -> Range<usize> {
    let (mut attributes, mut start, mut size) = (MaybeUninit::uninit(), ptr::null_mut(), 0);
    // SAFETY: the attributes are read only once they are filled in.
    unsafe {
        assert_eq!(libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()), 0);
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    start.addr()..start.addr() + size
}

/// Under a limit on addresses, fails unless a stack would leave room for `malloc`, whose failure aborts.
pub fn check_room_for_thread(stack_size: usize) -> io::Result<()> {
    const SPARE: usize = 128 << 20;
    let probe = |_| MmapOptions::new().len(stack_size + SPARE).no_reserve_swap().map_anon();
    address_limit().map(probe).transpose().map(drop)
}

pub fn os_id() -> u64 {
    // SAFETY: it only asks.
    unsafe { libc::gettid() as u64 }
}

/// Names the running thread for `top` and debuggers, which see 15 bytes.
pub fn set_os_name(name: &str) {
    if let Ok(name) = CString::new(&name[..name.floor_char_boundary(15)]) {
        // SAFETY: the name is short enough, and ends in a zero.
        unsafe { libc::pthread_setname_np(libc::pthread_self(), name.as_ptr()) };
    }
}

/// A thread's processor time in all, and in user mode; `None` unless it is running.
pub fn cpu_times(thread: &ThreadData) -> Option<[Duration; 2]> {
    // The kernel numbers a thread's clocks after the thread.
    const OF_THREAD: i32 = 4;
    let id = Some(thread.os_id.load(Relaxed) as i32).filter(|&id| id != 0)?;
    let read = |kind: i32| {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it writes only the time.
        let is_read = unsafe { libc::clock_gettime(!id << 3 | OF_THREAD | kind, &mut time) } == 0;
        is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    };
    let (user, all) = (read(1)?, read(2)?);
    Some([all, user.min(all)])
}
