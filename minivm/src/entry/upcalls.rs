//! Ties the lower modules to the higher ones.

use vm_loader::Request;

use crate::model::{Class, Constant, Jvm, MethodRef};
use crate::state::{Builtin, Result, Shortcut, Thread, Thrown, Upcalls, Value};
use crate::{execution, invoke, natives};

impl Upcalls for Jvm {
    #[inline]
    fn run(thread: &mut Thread, method: MethodRef, arguments: &[Value]) -> Result<Value> {
        execution::run(thread, method, arguments)
    }

    fn builtin(method: MethodRef) -> Option<Builtin> {
        natives::builtin(method)
    }

    fn shortcut(method: MethodRef) -> Option<Shortcut> {
        natives::shortcut(method)
    }

    fn make_constant(
        thread: &mut Thread,
        class: Class,
        request: Request<'_, Class, Constant>,
    ) -> Result<Constant> {
        invoke::make_constant(thread, class, request)
    }

    fn throw_out_of_memory(thread: &mut Thread, message: &'static str) -> Thrown {
        thread.throw_out_of_memory(message)
    }
}
