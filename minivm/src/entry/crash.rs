//! A fault of the VM's own, or of native code. Each panic ends here, unless it is the compiler's.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{mem, panic, process, ptr};

use crate::classes::{Cursor, element_of};
use crate::console::warning;
use crate::execution::CAN_SURVIVE_PANIC;
use crate::state::ThreadData;
use crate::telemetry;
use crate::threads::survive_bus_error;

/// A program that embeds the VM keeps the handlers that it has.
pub fn watch(is_embedded: bool) {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report_panic(panic);
        if !CAN_SURVIVE_PANIC.get() {
            fatal("the VM has a fault")
        }
    }));
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
        // SAFETY: all zeros is a valid action, and the handler ends the process or mends the cause.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            if is_embedded && action.sa_sigaction != libc::SIG_DFL {
                continue;
            }
            action.sa_sigaction = on_fault as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO;
            libc::sigaction(signal, &action, ptr::null_mut());
        }
    }
}

extern "C" fn on_fault(signal: c_int, info: &libc::siginfo_t, _: *mut c_void) {
    // SAFETY: these signals come with an address.
    let address = unsafe { info.si_addr() };
    let is_in_java = ThreadData::current().is_some_and(|thread| !thread.is_in_native());
    if signal != libc::SIGBUS || !is_in_java || !survive_bus_error(address) {
        fatal(&format!("signal {signal} at {address:p}"));
    }
}

/// Prints what can help, and aborts. The newest frame's line may be out of date.
pub fn fatal(message: &str) -> ! {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    if !HAS_FAILED.swap(true, SeqCst) {
        // The report may wait for a lock that this thread holds.
        // SAFETY: it only sets a timer, whose signal ends the process.
        unsafe { libc::alarm(10) };
        warning!("minivm: fatal error: {message}");
        let frames = ThreadData::current().into_iter().flat_map(Cursor::new);
        frames.take(100).for_each(|frame| warning!("\tat {}", element_of(&frame)));
        if let Ok(lines) = telemetry::last_tracepoints(20) {
            warning!("The last tracepoints:\n\t{}", lines.join("\n\t"));
        }
        telemetry::shut_down();
    }
    process::abort()
}
