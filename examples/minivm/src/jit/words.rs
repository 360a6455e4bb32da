//! The VM's numbers as the compiler's, and back.

use vm_cranelift::Reference;
use vm_cranelift::host::Bits;

use crate::memory::{Address, Ref, Slot};

/// An address in the part of the heap that never moves, or in the code cache.
pub(super) fn fixed(address: Address) -> vm_cranelift::Address {
    vm_cranelift::Address(address as u64)
}

impl From<Reference> for Ref {
    fn from(object: Reference) -> Self {
        Self(object.0 as Address)
    }
}

impl From<Ref> for Reference {
    fn from(object: Ref) -> Self {
        Self(object.0 as u64)
    }
}

impl From<Slot> for Bits {
    fn from(slot: Slot) -> Self {
        Self(slot.0)
    }
}
