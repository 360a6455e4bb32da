//! Where a VM leaves what it resolves after the code was compiled.

use std::mem::offset_of;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicU32, AtomicU64};
use crate::{Address, ClassWord, FieldOffset, MethodWord, VtableOffset};

/// What an instruction turned out to mean. It must fit the instruction, and stay true.
///
/// The code checks nothing more. So what needs a class initialised is resolved only when that
/// is over, and not while some thread is doing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolved {
    /// An instance field.
    Field(FieldOffset),
    /// A static field, which never moves from this address.
    Static(Address),
    /// The constant of an `ldc`: the address of a root, or of a 64-bit word with a number in its
    /// low bits.
    Constant(Address),
    /// A class, as [`Runtime::class`](crate::Runtime::class) gives it.
    Class(ClassWord),
    /// A callee, as [`Callee::through`](crate::Callee::through). That of an `invokedynamic` takes
    /// the instruction's arguments. No arguments are [cut](crate::Callee::native).
    Cell(Address),
    /// A callee with a receiver, as [`Callee::in_vtable`](crate::Callee::in_vtable).
    Vtable(VtableOffset),
    /// A callee with a receiver, as [`Callee::selected`](crate::Callee::selected).
    Selected(MethodWord),
}

/// A place that compiled code looks at before it calls a helper to resolve an instruction.
///
/// A VM names one in [`Runtime::resolution`](crate::Runtime::resolution), and any of its threads
/// sets it, usually in that helper. No code is patched. Instructions that must resolve alike may
/// share one.
///
/// ```
/// use vm_cranelift::{FieldOffset, Resolution, Resolved};
///
/// let resolution = Resolution::new();
/// assert_eq!(resolution.get(), None);
/// resolution.set(Resolved::Field(FieldOffset(16)));
/// assert_eq!(resolution.get(), Some(Resolved::Field(FieldOffset(16))));
/// ```
#[derive(Debug, Default)]
#[repr(C)]
pub struct Resolution {
    /// 0 until `word` is written. It comes first, since an atomic load takes no offset.
    kind: AtomicU32,
    is_claimed: AtomicU32,
    word: AtomicU64,
}

impl Resolution {
    pub(crate) const WORD: i32 = offset_of!(Self, word) as i32;

    const FIELD: u32 = 1;
    const STATIC: u32 = 2;
    const CONSTANT: u32 = 3;
    const CLASS: u32 = 4;
    const CELL: u32 = 5;
    pub(crate) const VTABLE: u32 = 6;
    pub(crate) const SELECTED: u32 = 7;

    /// One that is not set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets it, unless a thread has begun to. It never waits. Code that finds it set also sees
    /// all that this thread wrote before.
    pub fn set(&self, resolved: Resolved) {
        let (kind, word) = match resolved {
            Resolved::Field(offset) => (Self::FIELD, offset.0.into()),
            Resolved::Static(address) => (Self::STATIC, address.0),
            Resolved::Constant(address) => (Self::CONSTANT, address.0),
            Resolved::Class(class) => (Self::CLASS, class.0),
            Resolved::Cell(address) => (Self::CELL, address.0),
            Resolved::Vtable(offset) => (Self::VTABLE, i64::from(offset.0) as u64),
            Resolved::Selected(method) => (Self::SELECTED, method.0),
        };
        if self.is_claimed.swap(1, Relaxed) == 0 {
            self.word.store(word, Relaxed);
            self.kind.store(kind, Release);
        }
    }

    /// Reads it as compiled code does.
    pub fn get(&self) -> Option<Resolved> {
        let (kind, word) = (self.kind.load(Acquire), self.word.load(Relaxed));
        Some(match kind {
            Self::FIELD => Resolved::Field(FieldOffset(word as u32)),
            Self::STATIC => Resolved::Static(Address(word)),
            Self::CONSTANT => Resolved::Constant(Address(word)),
            Self::CLASS => Resolved::Class(ClassWord(word)),
            Self::CELL => Resolved::Cell(Address(word)),
            Self::VTABLE => Resolved::Vtable(VtableOffset(word as i32)),
            Self::SELECTED => Resolved::Selected(MethodWord(word)),
            _ => return None,
        })
    }
}
