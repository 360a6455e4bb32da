//! The other methods of `Unsafe`, about fields, classes and threads; and `ScopedMemoryAccess`.
#![allow(unsafe_code)]

use vm_classfile::{JavaStr, VmAnnotations};
use vm_loader::State;
use vm_threads::Timeout;

use super::arguments::typed;
use super::class_loader::{Definition, internal_name};
use super::members::field_of;
use super::reflection;
use crate::classes::Cursor;
use crate::invoke::FieldRef;
use crate::model::{ARRAY_ELEMENTS, Class, ClassExt, Slot};
use crate::state::{Builtin, Handle, Result, Thread, ThreadData};
use crate::threads::handle_of;

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "registerNatives" => |_, _| Ok(Slot::NULL),
        "objectFieldOffset0" | "staticFieldOffset0" => typed!(_, field_offset(field)),
        "objectFieldOffset1" => typed!(_, named_offset(class, name)),
        "staticFieldBase0" => typed!(_, static_base(field)),
        "arrayBaseOffset0" => typed!(_, array_base(class)),
        "arrayIndexScale0" => typed!(_, array_scale(class)),
        "shouldBeInitialized0" => typed!(_, should_be_initialized(class)),
        "ensureClassInitialized0" => typed!(_, Thread::initialize(class)),
        "allocateInstance" => typed!(_, reflection::allocate(class)),
        "defineClass0" => typed!(_, define_class(name, bytes, start, length, loader, domain)),
        "throwException" => typed!(_, throw(exception)),
        "park" => typed!(_, park(is_absolute, time)),
        "unpark" => typed!(_, unpark(other)),
        "getLoadAverage0" => typed!(_, load_average(averages, count)),
        _ => return None,
    })
}

fn load_average(thread: &mut Thread, averages: Handle, count: i32) -> Result<i32> {
    let mut found = [0.0; 3];
    // SAFETY: there is room for that many.
    let count = unsafe { libc::getloadavg(found.as_mut_ptr(), count.min(3)) };
    found
        .into_iter()
        .take(count.max(0) as usize)
        .enumerate()
        .for_each(|(index, it)| thread.set_element(averages, index, it));
    Ok(count)
}

fn field_offset(thread: &mut Thread, field: Handle) -> Result<i64> {
    Ok(field_of(thread, field).offset())
}

fn named_offset(thread: &mut Thread, class: Class, name: Handle) -> Result<i64> {
    let name = name.java_string();
    let field = class
        .file()
        .and_then(|file| file.fields().find(|field| field.name() == name.as_java_str()));
    let field = field.ok_or_else(|| thread.throw("java/lang/InternalError", name))?;
    Ok(FieldRef { class, position: field.position() }.offset())
}

fn static_base(thread: &mut Thread, field: Handle) -> Result<Class> {
    Ok(field_of(thread, field).class)
}

fn array_scale(thread: &mut Thread, class: Class) -> Result<i32> {
    class
        .elements()
        .map(|it| it.size() as i32)
        .ok_or_else(|| thread.throw_illegal_argument("not an array class"))
}

fn array_base(thread: &mut Thread, class: Class) -> Result<i32> {
    array_scale(thread, class).map(|_| ARRAY_ELEMENTS as i32)
}

fn should_be_initialized(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.state() != State::Initialized)
}

fn define_class(
    thread: &mut Thread,
    name: Option<Handle>,
    bytes: Handle,
    start: i32,
    length: i32,
    loader: Option<Handle>,
    domain: Option<Handle>,
) -> Result<Class> {
    let range = start as u32 as usize..start as u32 as usize + length as u32 as usize;
    let bytes = thread.object(bytes).elements::<u8>().get(range).map(<[u8]>::to_vec);
    let bytes =
        bytes.ok_or_else(|| thread.throw_bare("java/lang/ArrayIndexOutOfBoundsException"))?;
    let name = name.map(internal_name);
    let (name, source) =
        (name.as_ref().map(|it| it.as_java_str()).unwrap_or_default(), JavaStr::default());
    crate::telemetry::telemetry().classes.unsafe_define_calls.increment();
    Definition { name, domain, source }.define(thread, thread.loader_of(loader), &bytes)
}

fn throw(thread: &mut Thread, exception: Handle) -> Result<()> {
    Err(thread.throw_object(exception))
}

fn park(thread: &mut Thread, is_absolute: bool, time: i64) -> Result<()> {
    thread.park(Timeout::of_park(is_absolute, time));
    thread.take_stop()
}

fn unpark(thread: &mut Thread, other: Option<Handle>) -> Result<()> {
    other.and_then(|other| handle_of(thread.object(other))).inspect(|other| other.unpark());
    Ok(())
}

/// Waits until no thread is between its check of a scope and its access. A later check fails.
pub fn close_scope(thread: &mut Thread) -> Result<bool> {
    let is_scoped = |frame: crate::classes::JavaFrame| {
        frame.method().annotations.contains(VmAnnotations::SCOPED)
    };
    for other in crate::state::threads().list() {
        let is_inside = |_: &_| Cursor::new(ThreadData::at(other.data().address())).any(is_scoped);
        while &other != thread.handle() && thread.handshake(&other, is_inside) == Ok(true) {
            thread.blocked(std::thread::yield_now);
        }
    }
    Ok(true)
}
