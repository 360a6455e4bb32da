//! A fault of the VM's own, or of native code. No panic unwinds: each ends here.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{mem, panic, process, ptr};

use crate::classes::{Cursor, element_of};
use crate::state::ThreadData;
use crate::telemetry;

pub fn watch() {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        fatal("the VM has a fault")
    }));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
        // SAFETY: all zeros is a valid action, and the handler ends the process.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESETHAND;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: these signals come with an address.
    fatal(&format!("signal {signal} at {:p}", unsafe { info.si_addr() }))
}

/// Prints what can help, and aborts. The newest frame's line may be out of date.
pub fn fatal(message: &str) -> ! {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    if !HAS_FAILED.swap(true, SeqCst) {
        eprintln!("minivm: fatal error: {message}");
        let frames = ThreadData::current().into_iter().flat_map(Cursor::new);
        frames.take(100).for_each(|frame| eprintln!("\tat {}", element_of(&frame)));
        telemetry::shut_down();
    }
    process::abort()
}
