//! The calling convention of AArch64, as Linux has it.
//!
//! `unsafe`: the assembly and `VaList` follow AAPCS64, and `x86_64.rs` has the same items. Each
//! routine keeps the stack aligned and describes its frame to unwinders.
#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::ffi::c_void;

pub(crate) const INTEGER_REGISTERS: usize = 8;
pub(crate) const FLOAT_REGISTERS: usize = 8;

/// Both registers in which a result may be. It comes back in `x0` and `x1`.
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
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".cfi_def_cfa x29, 16",
        ".cfi_offset x29, -16",
        ".cfi_offset x30, -8",
        "mov x16, x0",
        "mov x9, x1",
        "cbz x2, 3f",
        "2: add x10, x9, x2, lsl #3",
        "ldp x11, x12, [x10, #112]",
        "stp x11, x12, [sp, #-16]!",
        "subs x2, x2, #2",
        "b.ne 2b",
        "3: ldp x0, x1, [x9]",
        "ldp x2, x3, [x9, #16]",
        "ldp x4, x5, [x9, #32]",
        "ldp x6, x7, [x9, #48]",
        "ldp d0, d1, [x9, #64]",
        "ldp d2, d3, [x9, #80]",
        "ldp d4, d5, [x9, #96]",
        "ldp d6, d7, [x9, #112]",
        "blr x16",
        "fmov x1, d0",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        ".cfi_def_cfa sp, 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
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
            // The list is at 16, the integer registers at 48, and the float registers at 112.
            "stp x29, x30, [sp, #-240]!",
            ".cfi_def_cfa_offset 240",
            ".cfi_offset x29, -240",
            ".cfi_offset x30, -232",
            "mov x29, sp",
            "stp x0, x1, [sp, #48]",
            "stp x2, x3, [sp, #64]",
            "stp x4, x5, [sp, #80]",
            "stp x6, x7, [sp, #96]",
            "stp q0, q1, [sp, #112]",
            "stp q2, q3, [sp, #144]",
            "stp q4, q5, [sp, #176]",
            "stp q6, q7, [sp, #208]",
            "add x9, sp, #240",
            "add x10, sp, #112",
            "stp x9, x10, [sp, #16]",
            "str x9, [sp, #32]",
            "mov w9, #(8 * {fixed} - 64)",
            "mov w10, #-128",
            "stp w9, w10, [sp, #40]",
            "add x{fixed}, sp, #16",
            "bl {twin}",
            "ldp x29, x30, [sp], #240",
            ".cfi_def_cfa_offset 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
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
    stack: *const u64,
    integers_end: *const u8,
    floats_end: *const u8,
    integer_offset: i32,
    float_offset: i32,
}

impl VaList {
    /// The bits of the next argument.
    ///
    /// # Safety
    /// There must be one, of that class.
    #[inline]
    pub(crate) unsafe fn next(&mut self, is_floating: bool) -> u64 {
        let (offset, end, size) = match is_floating {
            true => (&mut self.float_offset, self.floats_end, 16),
            false => (&mut self.integer_offset, self.integers_end, 8),
        };
        let place = if *offset < 0 {
            *offset += size;
            end.wrapping_offset((*offset - size) as isize).cast()
        } else {
            self.stack = self.stack.wrapping_add(1);
            self.stack.wrapping_sub(1)
        };
        // SAFETY: the caller vouches for the argument, and this is where the ABI has it.
        unsafe { place.read() }
    }
}
