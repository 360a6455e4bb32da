//! An entry of a vtable or an itable, and the way into the VM for a call that finds no code.
#![allow(unsafe_code)]

use std::arch::naked_asm;
use std::mem::offset_of;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU64};

use vm_cranelift::Address;

/// The stub that has the VM make a call, once there is compiled code.
pub(super) static INVOKE_STUB: AtomicU64 = AtomicU64::new(0);

/// The code of each method that has none. It is there before the stub is.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn way_into_vm() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("jmp qword ptr [rip + {}]", sym INVOKE_STUB);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("adrp x16, {0}", "ldr x16, [x16, :lo12:{0}]", "br x16", sym INVOKE_STUB);
}

/// The cell for a call whose method is not known yet.
#[inline(always)]
pub(super) fn no_method() -> Address {
    static CELL: unsafe extern "C" fn() = way_into_vm;
    Address::of(&CELL)
}

/// What a virtual or an interface call runs.
#[derive(Debug)]
#[repr(C)]
pub struct Entry {
    /// The method's cell, from the first such call on.
    cell: AtomicU64,
    /// In a vtable: the record of the class that declares the method, or 0 if the call throws.
    pub(super) owner: u32,
    flags: AtomicU8,
}

impl Entry {
    pub(super) const OWNER: usize = offset_of!(Self, owner);

    /// A subclass has another method here.
    const OVERRIDDEN: u8 = 1;
    /// Compiled code takes it that none has.
    const RELIED_ON: u8 = 2;

    pub(super) fn new(owner: u32) -> Self {
        Self { cell: AtomicU64::new(no_method().0), owner, flags: AtomicU8::new(0) }
    }

    #[inline(always)]
    pub(super) fn cell(&self) -> Address {
        Address(self.cell.load(Acquire))
    }

    pub(super) fn set_cell(&self, cell: Address) {
        self.cell.store(cell.0, Release);
    }

    pub fn is_overridden(&self) -> bool {
        self.flags.load(SeqCst) & Self::OVERRIDDEN != 0
    }

    /// Says whether code may take it not to be overridden.
    pub(super) fn rely_on(&self) -> bool {
        self.flags.fetch_or(Self::RELIED_ON, SeqCst) & Self::OVERRIDDEN == 0
    }

    /// Says whether code relies on the opposite.
    pub(super) fn set_overridden(&self) -> bool {
        self.flags.load(SeqCst) != Self::OVERRIDDEN
            && self.flags.fetch_or(Self::OVERRIDDEN, SeqCst) & Self::RELIED_ON != 0
    }

    pub(super) fn forget_reliance(&self) {
        self.flags.fetch_and(!Self::RELIED_ON, SeqCst);
    }
}
