//! `Throwable`, `StackTraceElement` and `NullPointerException`.

use vm_classfile::{CodeOffset, null_pointer_message};

use crate::classes::Backtrace;
use crate::process::options;
use crate::state::{Handle, Result, Thread};

/// `source` is a throwable, or from Java 19 on its backtrace.
pub fn describe_all(thread: &mut Thread, elements: Handle, source: Handle) -> Result<()> {
    let backtrace = match source.class().component() {
        Some(_) => Some(Backtrace::unpack(thread.object(source))),
        None => Backtrace::of_throwable(thread.object(source)),
    };
    let frames = backtrace.map(|it| it.frames).unwrap_or_default();
    if frames.len() != elements.length() {
        return Err(thread.throw_bare("java/lang/IndexOutOfBoundsException"));
    }
    frames.into_iter().enumerate().try_for_each(|(index, frame)| {
        thread.scope(|thread| {
            let element = thread.non_null(thread.element(elements, index))?;
            thread.describe_frame(frame, element)
        })
    })
}

/// What was null, for an exception that the VM has thrown.
pub fn explain_null_pointer(thread: &mut Thread, exception: Handle) -> Result<Option<Handle>> {
    let backtrace = Backtrace::of_throwable(thread.object(exception));
    let backtrace = backtrace.filter(|it| !it.starts_hidden && !options().terse_null_pointers);
    let message = backtrace.and_then(|backtrace| {
        let frame = backtrace.frames.first()?;
        null_pointer_message(frame.method().file, CodeOffset(frame.offset()?.into()))
    });
    message.map(|text| thread.new_java_string(text.as_java_str())).transpose()
}
