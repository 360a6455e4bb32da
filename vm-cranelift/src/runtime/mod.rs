//! What a VM tells the compiler, and what compiled code asks of it.

mod helper;
mod layout;
mod thread;

use vm_classfile::instruction::Opcode;
use vm_classfile::pool::MemberRef;
use vm_classfile::{CodeOffset, JavaStr, Method, PoolIndex};

pub use self::helper::Helper;
pub use self::layout::{ClassField, Layout, WriteBarrier};
pub use self::thread::Thread;

/// A VM, as the compiler sees it.
///
/// Only [`layout`](Self::layout) is required. Any other question may be answered with `None`:
/// the class is not loaded yet, linking fails, or the VM has no better way. The code then calls a
/// [`Helper`] each time it gets there. The compiler itself loads nothing, and on
/// [`LoadedOnly`](vm_classfile::link::LoadedOnly) neither does the linker.
///
/// Addresses and words become part of the code, so they must stay valid for as long as it does.
pub trait Runtime {
    /// The shape of objects, and the collector's barriers.
    fn layout(&self) -> Layout;

    /// Where the field of a `getfield`, `putfield`, `getstatic` or `putstatic` lies.
    fn field(&mut self, site: Use<'_>, reference: MemberRef<'_>) -> Option<Field> {
        let _ = (site, reference);
        None
    }

    /// What an `invokevirtual`, `invokespecial`, `invokestatic` or `invokeinterface` calls.
    fn callee(&mut self, site: Use<'_>, reference: MemberRef<'_>) -> Option<Callee> {
        let _ = (site, reference);
        None
    }

    /// The word by which helpers know the class that a `new`, `anewarray`, `multianewarray`,
    /// `checkcast` or `instanceof` names.
    fn class(&mut self, site: Use<'_>, name: JavaStr<'_>) -> Option<u64> {
        let _ = (site, name);
        None
    }

    /// The address of a root that holds the object that an `ldc` loads.
    fn constant(&mut self, site: Use<'_>) -> Option<u64> {
        let _ = site;
        None
    }
}

/// An instruction that uses a constant.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Use<'a> {
    /// The method that is being compiled.
    pub method: Method<'a>,
    /// Where the instruction starts.
    pub offset: CodeOffset,
    /// What it does.
    pub opcode: Opcode,
    /// The constant.
    pub index: PoolIndex,
}

/// A class that may not be initialised yet when an instruction needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initialization {
    pub(crate) class: u64,
    pub(crate) flag: u64,
}

impl Initialization {
    /// While the byte at the address `flag` is 0, the code calls [`Helper::Initialize`] with the
    /// word `class`. The byte is read with acquire ordering.
    pub fn new(class: u64, flag: u64) -> Self {
        Self { class, flag }
    }
}

/// A resolved field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Field {
    pub(crate) position: u64,
    pub(crate) is_volatile: bool,
    pub(crate) initialization: Option<Initialization>,
}

impl Field {
    /// An instance field, at this offset from the start of its object.
    pub fn at_offset(offset: u32) -> Self {
        Self::at_address(offset.into())
    }

    /// A static field, which never moves from this address.
    pub fn at_address(address: u64) -> Self {
        Self { position: address, is_volatile: false, initialization: None }
    }

    /// Makes each access sequentially consistent.
    pub fn volatile(mut self, is_volatile: bool) -> Self {
        self.is_volatile = is_volatile;
        self
    }

    /// Has a class initialised before the access.
    pub fn after(mut self, initialization: impl Into<Option<Initialization>>) -> Self {
        self.initialization = initialization.into();
        self
    }
}

/// How a resolved call finds its code.
///
/// That code is a compiled method, the stub of [`Helper::Invoke`] for one that is not, or a C or
/// Rust function that stands in for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Callee {
    pub(crate) route: Route,
    pub(crate) is_native: bool,
    pub(crate) initialization: Option<Initialization>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Direct(u64),
    Cell(u64),
    Vtable(i32),
    Selected(u64),
}

impl Callee {
    /// A direct call, with a relocation for [`Symbol::Method`](crate::Symbol::Method)`(word)`.
    pub fn direct(word: u64) -> Self {
        Self::by(Route::Direct(word))
    }

    /// The word at this address is the address of the code. The VM may change it at any time.
    pub fn through(cell: u64) -> Self {
        Self::by(Route::Cell(cell))
    }

    /// The address of the code lies at this offset in the receiver's [class](ClassField).
    pub fn in_vtable(offset: i32) -> Self {
        Self::by(Route::Vtable(offset))
    }

    /// [`Helper::SelectMethod`] finds the code, given the receiver and this word.
    pub fn selected(word: u64) -> Self {
        Self::by(Route::Selected(word))
    }

    /// Cuts each `boolean`, `byte`, `char` and `short` argument to its type, as a C or Rust
    /// function with such a parameter expects. Bytecode may pass any `int` there, and a Java
    /// method gets all of it, as on HotSpot.
    pub fn native(mut self, is_native: bool) -> Self {
        self.is_native = is_native;
        self
    }

    /// Has a class initialised before the call.
    pub fn after(mut self, initialization: impl Into<Option<Initialization>>) -> Self {
        self.initialization = initialization.into();
        self
    }

    fn by(route: Route) -> Self {
        Self { route, is_native: false, initialization: None }
    }
}
