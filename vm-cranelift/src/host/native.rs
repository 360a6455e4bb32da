//! What differs between the processors that code runs on.

use std::arch::naked_asm;
use std::io;
use std::ops::Range;

use vm_classfile::descriptor::ValueKind;

use crate::{Address, Reference};

/// The registers for arguments.
pub(super) const INTEGER_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };
pub(super) const FLOAT_REGISTERS: usize = 8;
pub(super) const REGISTERS: usize = INTEGER_REGISTERS + FLOAT_REGISTERS;

/// Gives each argument its place among words that stand for the integer registers, the float
/// registers and the stack, in this order.
#[derive(Default)]
pub(super) struct Places {
    integers: usize,
    floats: usize,
    pub(super) on_stack: usize,
}

impl Places {
    #[inline]
    pub(super) fn next(&mut self, kind: ValueKind) -> usize {
        let (taken, start) = match is_float(kind) {
            false if self.integers < INTEGER_REGISTERS => (&mut self.integers, 0),
            true if self.floats < FLOAT_REGISTERS => (&mut self.floats, INTEGER_REGISTERS),
            _ => (&mut self.on_stack, REGISTERS),
        };
        *taken += 1;
        start + *taken - 1
    }
}

pub(super) fn is_float(kind: ValueKind) -> bool {
    matches!(kind, ValueKind::Float | ValueKind::Double)
}

/// Goes on at a handler, in a frame further up the stack.
///
/// # Safety
/// Only compiled frames and stubs may lie between here and that frame.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn resume(
    exception: Reference,
    handler: Address,
    frame: Address,
    stack: Address,
) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("mov rax, rdi", "mov rbp, rdx", "mov rsp, rcx", "jmp rsi");
    #[cfg(target_arch = "aarch64")]
    naked_asm!("mov x29, x2", "mov sp, x3", "br x1");
}

/// Makes the processor fetch new code, and not what its caches had at those addresses.
#[cfg(target_arch = "aarch64")]
pub(super) fn publish(code: Range<Address>) {
    unsafe extern "C" {
        fn __clear_cache(start: Address, end: Address);
    }
    // SAFETY: the addresses are mapped, and the function changes no memory.
    unsafe { __clear_cache(code.start, code.end) }
}

/// x86-64 keeps its caches coherent.
#[cfg(target_arch = "x86_64")]
pub(super) fn publish(_: Range<Address>) {}

/// Makes each core that runs this process drop the instructions that it has fetched, and see all
/// that this thread has written.
///
/// Arm may have fetched from any address. x86-64 needs it only where other code has run.
pub(super) fn flush_pipelines(has_reused_memory: bool) -> io::Result<()> {
    const FLUSH: libc::c_int = libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
    const REGISTER: libc::c_int = libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE;
    // SAFETY: it touches no memory.
    let run =
        |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 };
    let is_needed = has_reused_memory || cfg!(target_arch = "aarch64");
    // It is refused until the process has registered.
    match !is_needed || run(FLUSH) || run(REGISTER) && run(FLUSH) {
        true => Ok(()),
        // This processor also watches for stores to what it has fetched.
        false if cfg!(target_arch = "x86_64") => Ok(()),
        false => Err(io::Error::last_os_error()),
    }
}
