//! A type for each kind of number, so that mixing two does not compile.

use std::{fmt, ptr};

/// A place in the memory of the process that runs the code. It does not move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Address(pub u64);

impl Address {
    /// Where a pointer of this process points. Compiled code may use what the pointer may.
    #[inline]
    pub fn of<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance() as u64)
    }

    /// A pointer to this address, in this process.
    #[inline]
    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    /// The address that lies this many bytes higher, or lower if they are negative.
    #[inline]
    #[must_use]
    pub const fn plus(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add_signed(bytes))
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:#x}", self.0)
    }
}

/// An object by its address, or 0 for `null`. It holds only until the next collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Reference(pub u64);

/// What a VM knows a class by: what its objects [lead to](crate::ClassField), and what helpers are
/// given. If a call goes [through a vtable](crate::Callee::in_vtable), it is an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ClassWord(pub u64);

/// What a VM knows a callee by. It comes back in a [`Symbol`](crate::Symbol), or as an argument of
/// [`Helper::SelectMethod`](crate::Helper::SelectMethod).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct MethodWord(pub u64);

/// The bytes from the start of an object to one of its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldOffset(pub u32);

/// An offset as `vm_classfile::link` lays it out.
impl From<u32> for FieldOffset {
    fn from(bytes: u32) -> Self {
        Self(bytes)
    }
}

/// The bytes from the start of an object to a part that every object, or every array, has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HeaderOffset(pub u16);

/// The bytes from a [`ClassWord`] to an entry of its vtable, which may lie before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct VtableOffset(pub i32);

/// The bytes from a frame pointer to a word of its frame. They are negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameOffset(pub i32);

/// The bytes from the start of a method's machine code. In bytecode they are a
/// [`CodeOffset`](vm_classfile::CodeOffset).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MachineOffset(pub u32);

/// The bytes from a [`Thread`](crate::Thread) to a word that the VM keeps beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadOffset(pub i32);
