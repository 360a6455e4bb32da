//! The calls from lower modules to higher ones.

use vm_cranelift::Address;
use vm_loader::Request;

use super::handle::Value;
use super::stack::Registers;
use super::thread::{Result, Thread, Thrown};
use crate::model::{Class, Constant, Jvm, MethodRef, Runs, Slot};

/// A native method that the VM has itself. Its arguments are in the registers.
pub type Builtin = fn(&mut Thread, Registers) -> Result<Slot>;

/// A function that compiled code calls in place of a method, with no safepoint.
pub enum Shortcut {
    Always(Address),
    /// It may [decline](vm_cranelift::Callee::shortcut).
    Mostly(Address),
}

impl Runs for Jvm {
    type Builtin = Builtin;
}

/// `entry` implements this for [`Jvm`].
pub trait Upcalls {
    /// Runs the very method, whose class is initialised. There is one value for each parameter.
    fn run(thread: &mut Thread, method: MethodRef, arguments: &[Value]) -> Result<Value>;

    /// The VM's own body for a method, if it has one.
    fn builtin(method: MethodRef) -> Option<Builtin>;

    fn shortcut(method: MethodRef) -> Option<Shortcut>;

    /// Makes a constant, or links a call site.
    fn make_constant(
        thread: &mut Thread,
        class: Class,
        request: Request<'_, Class, Constant>,
    ) -> Result<Constant>;

    /// Throws an `OutOfMemoryError`, though there may be no room for one.
    fn throw_out_of_memory(thread: &mut Thread, message: &'static str) -> Thrown;
}
