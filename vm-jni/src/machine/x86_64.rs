//! The System V calling convention of x86-64.
//!
//! `unsafe`: the assembly and `VaList` follow section 3.5.7 of that ABI, and `aarch64.rs` has the
//! same items. Each routine keeps the stack aligned and describes its frame to unwinders.
#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::ffi::c_void;

pub(crate) const INTEGER_REGISTERS: usize = 6;
pub(crate) const FLOAT_REGISTERS: usize = 8;

/// Both registers in which a result may be.
#[repr(C)]
pub(crate) struct Returned {
    pub integer: u64,
    pub float: f64,
}

/// Calls `function` with `words`: the integer registers, the float registers, and then the stack.
///
/// # Safety
/// The function must take those arguments. `stack_words` must be even.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call(
    function: *const c_void,
    words: *const u64,
    stack_words: usize,
) -> Returned {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov r10, rsi",
        "test rdx, rdx",
        "jz 3f",
        "2: push qword ptr [r10 + 8 * rdx + 104]",
        "dec rdx",
        "jnz 2b",
        "3: mov rdi, [r10]",
        "mov rsi, [r10 + 8]",
        "mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]",
        "mov r8, [r10 + 32]",
        "mov r9, [r10 + 40]",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [r10 + 48 + 8 * \\n]",
        ".endr",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}

/// The body of a naked function that calls `$twin` with its first `$fixed` arguments and a `va_list`.
#[doc(hidden)]
#[macro_export]
macro_rules! forward_variadic {
    ($fixed:expr, $twin:path) => {
        ::core::arch::naked_asm!(
            ".cfi_startproc",
            // The list is at 0, the integer registers at 32, and the float registers at 80.
            "sub rsp, 216",
            ".cfi_def_cfa_offset 224",
            "mov [rsp + 40], rsi",
            "mov [rsp + 48], rdx",
            "mov [rsp + 56], rcx",
            "mov [rsp + 64], r8",
            "mov [rsp + 72], r9",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
            "movaps [rsp + 80 + 16 * \\n], xmm\\n",
            ".endr",
            "mov dword ptr [rsp], 8 * {fixed}",
            "mov dword ptr [rsp + 4], 48",
            "lea rax, [rsp + 224]",
            "mov [rsp + 8], rax",
            "lea rax, [rsp + 32]",
            "mov [rsp + 16], rax",
            ".if {fixed} == 1", "mov rsi, rsp",
            ".elseif {fixed} == 2", "mov rdx, rsp",
            ".elseif {fixed} == 3", "mov rcx, rsp",
            ".elseif {fixed} == 4", "mov r8, rsp",
            ".else", "mov r9, rsp",
            ".endif",
            "call {twin}",
            "add rsp, 216",
            ".cfi_def_cfa_offset 8",
            "ret",
            ".cfi_endproc",
            fixed = const $fixed,
            twin = sym $twin,
        )
    };
}

/// What a `va_list` argument points to.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u8,
}

impl VaList {
    /// The bits of the next argument.
    ///
    /// # Safety
    /// There must be one, of that class.
    #[inline]
    pub(crate) unsafe fn next(&mut self, is_floating: bool) -> u64 {
        let (offset, end, size) = match is_floating {
            true => (&mut self.float_offset, 176, 16),
            false => (&mut self.integer_offset, 48, 8),
        };
        let place = if *offset < end {
            *offset += size;
            self.registers.wrapping_add((*offset - size) as usize).cast()
        } else {
            self.stack = self.stack.wrapping_add(1);
            self.stack.wrapping_sub(1)
        };
        // SAFETY: the caller vouches for the argument, and this is where the ABI has it.
        unsafe { place.read() }
    }
}
