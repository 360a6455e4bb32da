//! `StackWalker`. The JDK's own stream asks for frames a batch at a time. Between batches Java
//! code runs on the same stack, so the walk is parked with only a position for a cursor.

use vm_stackwalk::{Mode, Token, WalkOptions, Walker};

use super::traces::{describe, pack, unpack};
use super::{NOTHING, Native, TRUE, done};
use crate::classes::ClassRef;
use crate::memory::{Handle, Ref, Slot};
use crate::runtime::{Cursor, JavaFrame};
use crate::vm::{Result, Unwind, Vm};

const TRAVERSAL: &str = "java/lang/StackStreamFactory$AbstractStackWalker";

pub fn find(class: &str, name: &str, is_native: bool) -> Option<Native> {
    Some(match (class, name) {
        ("java/lang/StackStreamFactory", "checkStackWalkModes") => TRUE,
        (TRAVERSAL, "callStackWalk") => walk,
        (TRAVERSAL, "fetchStackFrames") if is_native => |vm| {
            let (_this, mode, token, size, start, frames): (Ref, i64, i64, i32, i32, Ref) =
                vm.arguments();
            let frames = vm.hold(frames);
            done(fill_batch(vm, token.into(), mode, &frames, start, size)?)
        },
        ("java/lang/StackTraceElement", "initStackTraceElement") => |vm| {
            let (element, info): (Ref, Ref) = vm.arguments();
            let element = vm.hold(element);
            describe(vm, &frame_of(vm, info), &element).map(|()| Slot::VOID)
        },
        ("java/lang/StackFrameInfo", _) => return find_in_frame_info(name),
        _ => return None,
    })
}

/// Stand-ins. The JDK keeps a frame's method as a `MemberName`, which would start up method
/// handles. Here that field holds a `long[]` with the packed frame.
fn find_in_frame_info(name: &str) -> Option<Native> {
    Some(match name {
        "<clinit>" => NOTHING,
        "<init>" => |vm| {
            let (this, walker): (Ref, Ref) = vm.arguments();
            vm.set(this, "retainClassRef", vm.get::<bool>(walker, "retainClassRef"));
            Ok(Slot::VOID)
        },
        "declaringClass" => |vm| done(vm.mirror(frame_of(vm, vm.first()).method().class)?),
        "isNativeMethod" => |vm| done(frame_of(vm, vm.first()).offset().is_none()),
        "getMethodName" => |vm| {
            let name = frame_of(vm, vm.first()).method().file.name();
            done(vm.interned_string(name.utf16())?)
        },
        "getDescriptor" => |vm| {
            let descriptor = frame_of(vm, vm.first()).method().file.descriptor();
            done(vm.interned_string(descriptor.utf16())?)
        },
        "getMethodType" => |vm| Err(vm.unsupported("method types")),
        _ => return None,
    })
}

fn frame_of(vm: &Vm, info: Ref) -> JavaFrame {
    unpack(vm, vm.element(vm.get(info, "memberName"), 0))
}

/// Starts a walk, fills the first batch, and calls back into Java for as long as the walk lasts.
fn walk(vm: &mut Vm) -> Result<Slot> {
    let (this, mode, skip, size, start, frames): (Ref, i64, i32, i32, i32, Ref) = vm.arguments();
    let (this, frames) = (vm.hold(this), vm.hold(frames));

    let options = WalkOptions::from_mode_bits(mode as u64).skip(skip as usize);
    let mut walker = Walker::new(vm.cursor(), options);
    let parked = walker.drop_while(|_, frame| is_part_of_walking(frame.method().class));
    let walker = walker.map_cursor(|cursor| cursor.position);
    let parked = parked.and_then(|()| vm.walks.park(walker));
    let token = parked.map_err(|error| throw(vm, &error))?;

    let result = fill_batch(vm, token, mode, &frames, start, size).and_then(|end| {
        let consume = "doStackWalk(JIIII)Ljava/lang/Object;";
        vm.call(&this, consume, &[&i64::from(token), &skip, &size, &start, &end])
    });
    vm.walks.finish(token).expect("only this call ends the walk");
    result
}

fn is_part_of_walking(class: ClassRef) -> bool {
    class.ancestry().any(|it| it.name() == "java/lang/StackWalker" || it.name() == TRAVERSAL)
}

/// Puts the next frames of a parked walk into a Java array, and returns the index after them.
fn fill_batch(
    vm: &mut Vm,
    token: Token,
    mode: i64,
    array: &Handle,
    start: i32,
    size: i32,
) -> Result<i32> {
    let batch = next_batch(vm, token, size as usize).map_err(|error| throw(vm, &error))?;
    let longs = vm.load_class("[J")?;
    for (index, frame) in (start as usize..).zip(&batch) {
        if Mode::from_mode_bits(mode as u64) == Mode::Classes {
            let mirror = vm.mirror(frame.method().class)?;
            vm.set_element(array.get(), index, mirror);
        } else {
            let packed = vm.new_array_from(longs, [frame], |_, frame| Ok(pack(frame)))?;
            let info: Ref = vm.element(array.get(), index);
            vm.set(info, "memberName", packed);
            vm.set(info, "bci", frame.offset().map_or(-1, i32::from));
        }
    }
    Ok(start + batch.len() as i32)
}

fn next_batch(
    vm: &mut Vm,
    token: Token,
    size: usize,
) -> Result<Vec<JavaFrame>, vm_stackwalk::Error> {
    let (parked, frames) = (vm.walks.get_mut(token)?, &vm.stack.frames);
    let mut walker = parked.clone().map_cursor(|position| Cursor { frames, position });
    let mut batch = Vec::new();
    walker.fill_in_frames(&mut batch, 0, size)?;
    *parked = walker.map_cursor(|cursor| cursor.position);
    Ok(batch)
}

fn throw(vm: &mut Vm, error: &vm_stackwalk::Error) -> Unwind {
    vm.throw(error.kind().class_name().unwrap_or("java/lang/InternalError"), error)
}
