//! The questions that the compiler asks a VM, and their answers.

use vm_classfile::instruction::Opcode;
use vm_classfile::pool::MemberRef;
use vm_classfile::{CodeOffset, JavaStr, Method, PoolIndex};

use super::callee::{Body, Callee, Guess};
use super::facts::{Constant, Facts};
use super::field::Field;
use super::layout::Layout;
use super::types::TypeTest;
use crate::{Address, ClassWord, MethodWord};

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
///   uses a constant; several times if it makes several copies of that.
/// - **An answer may** block, load classes, run Java code and collect: the compiler holds no lock
///   and no reference to an object. The method's bytes must stay where they are. On a thread that
///   may not load, link with [`LoadedOnly`](vm_classfile::link::LoadedOnly).
/// - **It must not** initialise a class, or leave an exception pending: the code may never get to
///   the instruction. Give an [`Initialization`](crate::Initialization), or `None`. Nor can it use
///   the same `Compiler`, so Java code that it runs is interpreted, or compiled by another.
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

    /// The address of a root that holds the `Class` object that the requested method locks, as it is
    /// static and synchronized. The code then takes it as any [thin lock](crate::ThinLocks).
    fn class_object(&mut self) -> Option<Address> {
        None
    }

    /// The address of a [`Resolution`](crate::Resolution), for an instruction whose question had
    /// no answer, or for an `invokedynamic`. Once that is set, the code calls no helper to resolve.
    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        let _ = site;
        None
    }

    /// What a linked `invokedynamic` calls.
    fn dynamic_callee(&mut self, site: Use<'_>) -> Option<Callee> {
        let _ = site;
        None
    }

    /// The result of an instruction whose [operands](Use::operands) are all constants, if that will
    /// never change: an `ldc` of a dynamic constant, a `getstatic`, a `getfield`, a load of an element or an `arraylength`. For an
    /// `if_acmpeq` or `if_acmpne` it is 1 if the objects are the same, and else 0.
    fn fold(&mut self, site: Use<'_>) -> Option<Constant> {
        let _ = site;
        None
    }

    /// How to tell whether the only [operand](Use::operands) is an instance of a class.
    fn type_test(&mut self, site: Use<'_>, class: ClassWord) -> Option<TypeTest> {
        let _ = (site, class);
        None
    }

    /// The bytes of an instance, if the class is initialised and code may [allocate](Layout::bump) one.
    fn instance_size(&mut self, class: ClassWord) -> Option<u32> {
        let _ = class;
        None
    }

    /// The class of what a `newarray` or an `anewarray` makes, if code may [allocate](Layout::bump) that.
    fn array_class(&mut self, site: Use<'_>) -> Option<ClassWord> {
        let _ = site;
        None
    }

    /// What a call that selects by its receiver is likely to run, the likeliest first. The code tests
    /// for those that are inlined or have an intrinsic.
    fn guesses(&mut self, site: Use<'_>) -> Vec<Guess> {
        let _ = site;
        Vec::new()
    }

    /// The bytecode of an [inlinable](Callee::inlinable) callee. The compiler decides whether it
    /// pays. It inlines no method that is synchronized or has a handler, a monitor, a subroutine or an
    /// irreducible loop, and only a forced one into itself.
    fn body(&mut self, method: MethodWord) -> Option<Body> {
        let _ = method;
        None
    }

    /// How often the block at this offset has run, in an inlined method or else in the requested one.
    ///
    /// That decides what is inlined and what lies out of the way. A block with 0 becomes an
    /// [exit](crate::Request::exits), if the code may have those.
    fn runs(&mut self, inlined: Option<MethodWord>, block: CodeOffset) -> Option<u32> {
        let _ = (inlined, block);
        None
    }

    /// Whether an instruction whose question had no answer has never run. It then becomes an
    /// [exit](crate::Request::exits), if the code may have those.
    fn is_unreached(&mut self, site: Use<'_>) -> bool {
        let _ = site;
        false
    }
}

/// An instruction that the VM is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Use<'a> {
    /// The method that has it.
    pub method: Method<'a>,
    /// The word of that method, if it is [inlined](Callee::inlinable).
    pub inlined: Option<MethodWord>,
    /// Where the instruction starts.
    pub offset: CodeOffset,
    /// What it does.
    pub opcode: Opcode,
    /// Its constant, or 0 if it has none.
    pub index: PoolIndex,
    /// What is known of each value that it takes, deepest first. It is empty for a question that
    /// only resolves: `field`, `class`, `constant`, `resolution`, `array_class` and `is_unreached`.
    pub operands: &'a [Facts],
}
