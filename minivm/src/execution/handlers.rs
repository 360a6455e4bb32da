//! Finding the handler of an exception.

use vm_classfile::CodeOffset;

use crate::model::{ClassExt, MethodRef, registry};
use crate::state::{Thread, Thrown};

impl Thread {
    /// Where a method catches the pending exception, if it does. An error that arises while a
    /// handler's class is loaded takes that exception's place.
    pub fn find_handler(&mut self, method: MethodRef, offset: CodeOffset) -> Option<CodeOffset> {
        let mut handlers = method.file.code()?.handlers_at(offset);
        let catcher = handlers.find(|handler| {
            let Some(index) = handler.catch_type else { return true };
            self.scope(|thread| {
                let exception = thread.catch(Thrown);
                let caught = registry().resolve_class(thread, method.class, index);
                caught
                    .inspect(|_| _ = thread.rethrow(exception))
                    .is_ok_and(|it| exception.class().is_subtype(it))
            })
        });
        catcher.map(|handler| handler.target)
    }
}
