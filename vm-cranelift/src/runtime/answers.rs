//! The questions that the compiler asks a VM, and their answers.

use vm_classfile::instruction::Opcode;
use vm_classfile::pool::MemberRef;
use vm_classfile::{CodeOffset, JavaStr, Method, PoolIndex};

use super::layout::Layout;
use crate::{Address, ClassWord, FieldOffset, MethodWord, VtableOffset};

/// A VM, as the compiler sees it.
///
/// Only [`layout`](Self::layout) is required. Any other question may be answered with `None`:
/// the class is not loaded yet, linking fails, or the VM has no better way. The code then calls a
/// [`Helper`](crate::Helper) each time it gets there, until its
/// [`resolution`](Self::resolution) is set.
///
/// # Contract
///
/// - **Who calls:** only [`Compiler::compile`](crate::Compiler::compile), on its caller's thread
///   and before it returns. It asks for the layout once, and about each reachable instruction that
///   uses a constant; in a subroutine, once for each path there.
/// - **An answer may** block, load classes, run Java code and collect: the compiler holds no lock
///   and no reference to an object. The method's bytes must stay where they are. On a thread that
///   may not load, link with [`LoadedOnly`](vm_classfile::link::LoadedOnly).
/// - **It must not** initialise a class, or leave an exception pending: the code may never get to
///   the instruction. Give an [`Initialization`], or `None`. Nor can it use the same `Compiler`, so
///   Java code that it runs is interpreted, or compiled by another.
/// - **Addresses and words** become part of the code. They must stay valid, and true, for as long
///   as it may run.
///
/// # Example
///
/// ```
/// use std::sync::atomic::{AtomicI32, AtomicU8};
/// use vm_classfile::instruction::Opcode;
/// use vm_classfile::pool::MemberRef;
/// use vm_cranelift::{Address, ClassWord, Field, FieldOffset, Initialization, Layout, Runtime, Use};
///
/// /// A VM that has loaded one class: `class Point { static volatile int count; int x; }`.
/// struct MyVm {
///     count: &'static AtomicI32,
///     is_initialized: &'static AtomicU8,
/// }
///
/// impl Runtime for MyVm {
///     fn layout(&self) -> Layout {
///         Layout::new()
///     }
///
///     fn field(&mut self, site: Use<'_>, field: MemberRef<'_>) -> Option<Field> {
///         let is_static = matches!(site.opcode, Opcode::Getstatic | Opcode::Putstatic);
///         if field.class != "Point" || field.descriptor != "I" {
///             None
///         } else if is_static && field.name == "count" {
///             let point = Initialization::new(ClassWord(1), Address::of(self.is_initialized));
///             Some(Field::at_address(Address::of(self.count)).volatile(true).after(point))
///         } else {
///             (!is_static && field.name == "x").then(|| Field::at_offset(FieldOffset(8)))
///         }
///     }
/// }
/// ```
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
    fn class(&mut self, site: Use<'_>, name: JavaStr<'_>) -> Option<ClassWord> {
        let _ = (site, name);
        None
    }

    /// The address of a root that holds the object that an `ldc` loads.
    fn constant(&mut self, site: Use<'_>) -> Option<Address> {
        let _ = site;
        None
    }

    /// The address of a [`Resolution`](crate::Resolution), for an instruction whose question had
    /// no answer, or for an `invokedynamic`. Once that is set, the code calls no helper to resolve.
    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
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
    pub(crate) class: ClassWord,
    pub(crate) flag: Address,
}

impl Initialization {
    /// While the byte at the address `flag` is 0, the code calls [`Helper::Initialize`](crate::Helper::Initialize) with the
    /// word `class`. The byte is read with acquire ordering.
    pub fn new(class: ClassWord, flag: Address) -> Self {
        Self { class, flag }
    }
}

/// A resolved field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Field {
    pub(crate) position: Position,
    pub(crate) is_volatile: bool,
    pub(crate) initialization: Option<Initialization>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Instance(FieldOffset),
    Static(Address),
}

impl Field {
    /// An instance field.
    pub fn at_offset(offset: impl Into<FieldOffset>) -> Self {
        Self::at(Position::Instance(offset.into()))
    }

    /// A static field, which never moves from this address.
    pub fn at_address(address: Address) -> Self {
        Self::at(Position::Static(address))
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

    fn at(position: Position) -> Self {
        Self { position, is_volatile: false, initialization: None }
    }
}

/// How a resolved call finds its code.
///
/// That code is a compiled method, the stub of [`Helper::Invoke`](crate::Helper::Invoke) for one that is not, or a C or
/// Rust function that stands in for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Callee {
    pub(crate) route: Route,
    pub(crate) is_native: bool,
    pub(crate) condition: Option<VtableOffset>,
    pub(crate) initialization: Option<Initialization>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Direct(MethodWord),
    Cell(Address),
    Vtable(VtableOffset),
    Selected(MethodWord),
}

impl Callee {
    /// A direct call, with a relocation for [`Symbol::Method`](crate::Symbol::Method)`(word)`.
    pub fn direct(word: MethodWord) -> Self {
        Self::by(Route::Direct(word))
    }

    /// The word at this address is the address of the code. The VM may change it at any time.
    pub fn through(cell: Address) -> Self {
        Self::by(Route::Cell(cell))
    }

    /// The address of the code lies at this offset in the receiver's [class](crate::ClassField).
    pub fn in_vtable(offset: VtableOffset) -> Self {
        Self::by(Route::Vtable(offset))
    }

    /// [`Helper::SelectMethod`](crate::Helper::SelectMethod) finds the code, given the receiver and this word.
    pub fn selected(word: MethodWord) -> Self {
        Self::by(Route::Selected(word))
    }

    /// Cuts each `boolean`, `byte`, `char` and `short` argument to its type, as a C or Rust
    /// function with such a parameter expects. Bytecode may pass any `int` there, and a Java
    /// method gets all of it, as on HotSpot.
    pub fn native(mut self, is_native: bool) -> Self {
        self.is_native = is_native;
        self
    }

    /// Leaves out the call of a `void` method unless the byte at this offset in the receiver's
    /// [class](crate::ClassField) is set. So `Object.<init>` can register objects that have a finalizer.
    pub fn only_if(mut self, flag: VtableOffset) -> Self {
        self.condition = Some(flag);
        self
    }

    /// Has a class initialised before the call.
    pub fn after(mut self, initialization: impl Into<Option<Initialization>>) -> Self {
        self.initialization = initialization.into();
        self
    }

    fn by(route: Route) -> Self {
        Self { route, is_native: false, condition: None, initialization: None }
    }
}
