//! Stack traces. A throwable keeps its frames as numbers, and they get names only when asked.

use vm_classfile::{CodeOffset, null_pointer_message};

use super::{NOTHING, Native, done};
use crate::classes::ClassId;
use crate::memory::{Handle, Ref, Slot};
use crate::runtime::JavaFrame;
use crate::vm::{Result, Vm};

/// The offset of a native frame. No instruction starts there.
const NATIVE: u16 = u16::MAX;
/// The bit of `StackTraceElement.format` that leaves the loader's name out of the text.
const BUILT_IN_LOADER: i32 = 1;

pub fn find(class: &str, name: &str, is_native: bool) -> Option<Native> {
    Some(match (class, name) {
        ("java/lang/Throwable", "fillInStackTrace") if is_native => fill_in_stack_trace,
        ("java/lang/NullPointerException", "getExtendedNPEMessage") => explain_null_pointer,
        ("java/lang/StackTraceElement", "initStackTraceElements") => name_frames,
        // A stand-in: `describe` has decided already, without modules.
        ("java/lang/StackTraceElement", "computeFormat") => NOTHING,
        ("jdk/internal/reflect/Reflection", "getCallerClass") => |vm| {
            // The newest frames are this method's and the asker's.
            let caller = vm.method_at_depth(2).map(|method| method.class);
            done(vm.mirror_or_null(caller)?)
        },
        _ => return None,
    })
}

/// A frame as a Java `long`: its class, its method and its offset.
pub fn pack(frame: &JavaFrame) -> i64 {
    let method = frame.method();
    let offset = frame.offset().unwrap_or(NATIVE);
    i64::from(method.class.id().0) << 32 | (method.file.position() as i64) << 16 | i64::from(offset)
}

pub fn unpack(vm: &Vm, packed: i64) -> JavaFrame {
    let class = vm.classes.by_id(ClassId((packed >> 32) as u32));
    let method = &class.methods()[usize::from((packed >> 16) as u16)];
    match packed as u16 {
        NATIVE => JavaFrame::native(method),
        offset => JavaFrame::new(method, offset),
    }
}

fn fill_in_stack_trace(vm: &mut Vm) -> Result<Slot> {
    let frames = vm.backtrace(Some(vm.class_of(vm.first())));
    let longs = vm.load_class("[J")?;
    let backtrace = vm.new_array_from(longs, &frames, |_, frame| Ok(pack(frame)))?;
    vm.set(vm.first(), "backtrace", backtrace);
    vm.set(vm.first(), "depth", frames.len() as i32);
    done(vm.first::<Ref>())
}

fn explain_null_pointer(vm: &mut Vm) -> Result<Slot> {
    let has_trace = vm.get::<i32>(vm.first(), "depth") > 0;
    let newest = has_trace.then(|| unpack(vm, vm.element(vm.get(vm.first(), "backtrace"), 0)));
    let message = newest.and_then(|frame| {
        null_pointer_message(frame.method().file, CodeOffset(frame.offset()?.into()))
    });
    match message {
        Some(message) => done(vm.new_string(&message.to_string())?),
        None => done(Ref::NULL),
    }
}

fn name_frames(vm: &mut Vm) -> Result<Slot> {
    for index in 0..vm.heap.length(vm.first()) {
        let (elements, throwable): (Ref, Ref) = vm.arguments();
        let frame = unpack(vm, vm.element(vm.get(throwable, "backtrace"), index));
        let element = vm.hold(vm.element(elements, index));
        describe(vm, &frame, &element)?;
    }
    Ok(Slot::VOID)
}

/// Fills in a `StackTraceElement`.
pub fn describe(vm: &mut Vm, frame: &JavaFrame, element: &Handle) -> Result<()> {
    let (class, method) = (frame.method().class, frame.method().file);
    let module = vm.module_of(class);
    let texts = [
        ("declaringClass", Some(class.to_string())),
        ("methodName", Some(method.name().to_string())),
        ("fileName", class.file().source_file().map(|file| file.to_string())),
        ("classLoaderName", module.is_none().then(|| "app".into())),
        ("moduleName", module),
    ];
    for (field, text) in texts {
        let Some(text) = text else { continue };
        let string = vm.interned_string(text.encode_utf16())?;
        vm.set(element.get(), field, string);
    }
    vm.set(element.get(), "lineNumber", Vm::line_of(frame));
    vm.set(element.get(), "format", BUILT_IN_LOADER);
    Ok(())
}
