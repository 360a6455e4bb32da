//! Signals. A handler only writes the signal's number to a pipe, which a Java thread reads.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::OnceLock;
use std::{mem, ptr};

use libc::{SIG_IGN, sighandler_t};

use super::dump::print_dump;
use crate::console::warning;
use crate::process::options;
use crate::state::{Handle, Result, Thread};

/// What the JDK calls the handler that runs its `Signal.dispatch`.
const JAVA_HANDLER: isize = 2;
const REFUSED: isize = -1;
/// Those that `-Xrs` leaves to end the process.
const STOPPING: [c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGQUIT];

fn pipe() -> &'static (PipeReader, PipeWriter) {
    static PIPE: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();
    PIPE.get_or_init(|| io::pipe().expect("the VM is just starting"))
}

extern "C" fn pass_on(signal: c_int) {
    // SAFETY: `errno` is this thread's, and the code that was interrupted gets it back.
    unsafe {
        let saved = *libc::__errno_location();
        _ = (&pipe().1).write(&[signal as u8]);
        *libc::__errno_location() = saved;
    }
}

extern "C" fn ignore(_: c_int) {}

/// Sets a handler unless that is `None`, and gives the one before.
fn set_handler(signal: c_int, handler: Option<sighandler_t>) -> Option<sighandler_t> {
    // SAFETY: all zeros is a valid action, and the handlers are ours or the JDK's choice.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = (mem::zeroed(), mem::zeroed());
        (new.sa_sigaction, new.sa_flags) = (handler.unwrap_or(0), libc::SA_RESTART);
        let new = if handler.is_some() { &raw const new } else { ptr::null() };
        (libc::sigaction(signal, new, &mut old) == 0).then_some(old.sa_sigaction)
    }
}

fn is_reserved(signal: c_int) -> bool {
    options().reduce_signals && STOPPING.contains(&signal)
}

/// `Signal.handle0`.
pub fn register_signal(signal: c_int, handler: isize) -> isize {
    let ours = pass_on as *const () as sighandler_t;
    match signal {
        libc::SIGFPE | libc::SIGILL | libc::SIGSEGV | libc::SIGQUIT => return REFUSED,
        _ if is_reserved(signal) => return REFUSED,
        // As under `nohup`.
        libc::SIGHUP | libc::SIGINT | libc::SIGTERM
            if set_handler(signal, None) == Some(SIG_IGN) =>
        {
            return SIG_IGN as isize;
        }
        _ => pipe(),
    };
    match set_handler(
        signal,
        Some(if handler == JAVA_HANDLER { ours } else { handler as sighandler_t }),
    ) {
        Some(old) if old == ours => JAVA_HANDLER,
        Some(old) => old as isize,
        None => REFUSED,
    }
}

/// `Signal.raise0`.
pub fn raise_signal(signal: c_int) -> bool {
    let is_shutdown = matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM);
    let is_ignored = is_shutdown && set_handler(signal, None) == Some(SIG_IGN);
    // SAFETY: it does what the program asks for.
    !is_reserved(signal) && !is_ignored && unsafe { libc::raise(signal) } == 0
}

/// For a name without its `SIG`.
pub fn signal_number(name: &str) -> Option<c_int> {
    macro_rules! signals {
        ($($signal:ident)*) => { [$((stringify!($signal), libc::$signal)),*] };
    }
    let all = signals! {
        SIGABRT SIGALRM SIGBUS SIGCHLD SIGCONT SIGFPE SIGHUP SIGILL SIGINT SIGIO SIGIOT SIGKILL SIGPIPE
        SIGPOLL SIGPROF SIGPWR SIGQUIT SIGSEGV SIGSTKFLT SIGSTOP SIGSYS SIGTERM SIGTRAP SIGTSTP SIGTTIN
        SIGTTOU SIGURG SIGUSR1 SIGUSR2 SIGVTALRM SIGWINCH SIGXCPU SIGXFSZ
    };
    all.into_iter().find(|(full, _)| &full[3..] == name).map(|(_, number)| number)
}

impl Thread {
    pub fn start_signal_dispatcher(&mut self) -> Result<()> {
        // A child would inherit `SIG_IGN`, but not a handler.
        for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
            set_handler(signal, Some(ignore as *const () as sighandler_t));
        }
        if options().reduce_signals {
            return Ok(());
        }
        pipe();
        set_handler(libc::SIGQUIT, Some(pass_on as *const () as sighandler_t));
        self.start_service("Signal Dispatcher", dispatch)
    }
}

/// Lets the running thread get these, though the process has inherited a mask that blocks them.
fn unblock(signals: [c_int; 4]) {
    // SAFETY: the set is filled in before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        signals.into_iter().for_each(|signal| _ = libc::sigaddset(&mut set, signal));
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, ptr::null_mut());
    }
}

fn dispatch(thread: &mut Thread, _: Handle) -> Result<()> {
    unblock(STOPPING);
    let mut number = [0];
    while thread.blocked(|| (&pipe().0).read_exact(&mut number)).is_ok() {
        let signal = c_int::from(number[0]);
        if signal == libc::SIGQUIT {
            print_dump(thread);
            continue;
        }
        thread.scope(|thread| {
            if let Err(thrown) =
                thread.call_in("jdk/internal/misc/Signal", "dispatch(I)V", &[signal.into()])
            {
                warning!(
                    "minivm: {} while signal {signal} was dispatched",
                    thread.catch(thrown).class()
                );
            }
        });
    }
    Ok(())
}
