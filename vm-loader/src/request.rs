//! The constants that only a VM can make, because they are objects.

use vm_classfile::link::{Handle, Member};
use vm_classfile::pool::{HandleKind, MemberRef};
use vm_classfile::{CodeOffset, JavaStr, PoolIndex};

/// What `ldc` pushes, or a bootstrap method is given. `C` is a [`Class`](crate::Class), and `K`
/// the VM's [`Constant`](crate::Vm::Constant).
#[derive(Debug, PartialEq)]
pub enum Loadable<C, K: 'static> {
    /// An `int`.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// The `Class` object of this class.
    Class(C),
    /// What the VM has made for a [`Request`].
    Made(&'static K),
}

/// A constant for the VM to [make](crate::Vm::make_constant). All that it refers to is resolved,
/// and has passed its access checks.
#[derive(Debug)]
pub enum Request<'a, C, K: 'static> {
    /// The interned `String` with this text.
    String(JavaStr<'static>),
    /// The `MethodType` with this descriptor.
    MethodType(JavaStr<'static>),
    /// A `MethodHandle`.
    MethodHandle {
        /// What it does.
        kind: HandleKind,
        /// The member, as the constant names it.
        reference: MemberRef<'static>,
        /// The member that was found.
        target: Handle<C>,
    },
    /// What a call of a signature-polymorphic method, such as `invokeExact`, runs for its descriptor.
    Adapter {
        /// The method, with the descriptor of the call.
        reference: MemberRef<'static>,
        /// The method that was found.
        method: Member<C>,
    },
    /// The result of a bootstrap method, as a value of the type in its descriptor.
    Dynamic(Bootstrap<'a, C, K>),
    /// The result of a bootstrap method for one `invokedynamic`.
    CallSite {
        /// What to run.
        bootstrap: Bootstrap<'a, C, K>,
        /// The position of the instruction's method in its class.
        method: usize,
        /// The instruction's offset.
        offset: CodeOffset,
    },
}

/// A call of a bootstrap method (JVMS 5.4.3.6).
#[derive(Debug)]
#[non_exhaustive]
pub struct Bootstrap<'a, C, K: 'static> {
    /// The `Dynamic` or `InvokeDynamic` constant.
    pub index: PoolIndex,
    /// The method handle to invoke.
    pub method: &'static K,
    /// The name to give it.
    pub name: JavaStr<'static>,
    /// A field descriptor for a constant, a method descriptor for a call site.
    pub descriptor: JavaStr<'static>,
    /// Its static arguments.
    pub arguments: &'a [Loadable<C, K>],
}
