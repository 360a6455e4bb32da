//! The methods whose bodies are the VM's own, by name.

use super::arguments::typed;
use super::{
    array, class, management, math, memory_access, method_handles, object, perf, reference,
    reflection, system, unsafe_services,
};
use crate::model::{MethodRef, Object, Slot, registry};
use crate::state::{Builtin, Registers, Thread};

const NOTHING: Builtin = |_, _| Ok(Slot::NULL);
const SAME_BITS: Builtin = |_, arguments| Ok(arguments.slot(0));

pub fn builtin(method: MethodRef) -> Option<Builtin> {
    if method.class.loader() != registry().boot() {
        return None;
    }
    let texts = [method.class.name(), method.name(), method.file.descriptor()];
    let [Ok(class), Ok(name), Ok(descriptor)] = texts.map(|it| str::from_utf8(it.as_bytes()))
    else {
        return None;
    };
    match (class, name) {
        ("java/lang/Object", "<init>") => Some(typed!(Thread::register_finalizer(object))),
        ("java/lang/Math", _) | ("java/lang/StrictMath", "sqrt") => math::find(name),
        ("jdk/internal/misc/Unsafe", _) => {
            memory_access::find(name, descriptor).or_else(|| unsafe_services::find(name))
        }
        _ if method.flags.is_native() => only_here(class, name).or_else(|| frequent(class, name)),
        _ => None,
    }
}

/// The natives that no library of the JDK has.
fn only_here(class: &str, name: &str) -> Option<Builtin> {
    Some(match (class, name) {
        ("java/lang/Object", "hashCode") => identity_hash,
        ("java/lang/Object", "clone") => typed!(object::clone(object)),
        ("java/lang/Object", "wait" | "wait0") => typed!(object::wait(object, milliseconds)),
        ("java/lang/Object", "notify") => typed!(object::notify(object)),
        ("java/lang/Object", "notifyAll") => typed!(object::notify_all(object)),
        ("java/lang/invoke/MethodHandleNatives", _) => return method_handles::find(name),
        // Only reflection gets to the declarations of these.
        ("java/lang/invoke/MethodHandle", "invoke" | "invokeExact") => |thread, _| {
            let name =
                thread.cursor().next().map(|frame| frame.method().name()).unwrap_or_default();
            let message = format_args!("cannot reflectively invoke MethodHandle.{name}");
            Err(thread
                .scope(|thread| thread.throw("java/lang/UnsupportedOperationException", message)))
        },
        ("jdk/internal/perf/Perf", _) => return perf::find(name),
        ("jdk/internal/misc/ScopedMemoryAccess", "closeScope0") => {
            typed!(unsafe_services::close_scope())
        }
        (
            "jdk/internal/misc/ScopedMemoryAccess" | "jdk/internal/vm/vector/VectorSupport",
            "registerNatives",
        ) => NOTHING,
        // No vector operation is compiled to the processor's.
        ("jdk/internal/vm/vector/VectorSupport", "getMaxLaneCount") => |_, _| Ok((-1).into()),
        ("jdk/internal/vm/vector/VectorSupport", "getCPUFeatures") => typed!(no_features()),
        _ if let Some(("sun/management" | "com/sun/management/internal", class)) =
            class.rsplit_once('/') =>
        {
            return management::find(class, name);
        }
        _ if class.starts_with("jdk/internal/foreign/abi/") && name == "registerNatives" => {
            |thread, _| thread.lack("foreign linker")
        }
        _ => return None,
    })
}

/// Those for which the way through JNI would take longer than the work.
fn frequent(class: &str, name: &str) -> Option<Builtin> {
    Some(match (class, name) {
        ("java/lang/Object", "getClass") => {
            |_, arguments| Ok(receiver(arguments).class().data().mirror.get())
        }
        ("java/lang/System", "identityHashCode") => identity_hash,
        ("java/lang/System", "nanoTime") => |_, _| Ok(system::nano_time().into()),
        ("java/lang/System", "currentTimeMillis") => |_, _| Ok(system::milliseconds().into()),
        ("java/lang/System", "arraycopy") => |thread, arguments| {
            const CHECKED: Builtin = typed!(array::copy(source, from, destination, to, count));
            let ends =
                [0, 2].map(|it| arguments.object(it).map(|array| (array, arguments.get(it + 1))));
            if let [Some(from), Some(to)] = ends
                && array::try_copy(thread, from, to, arguments.get(4))
            {
                Ok(Slot::NULL)
            } else {
                CHECKED(thread, arguments)
            }
        },
        ("java/lang/Thread", "currentThread" | "currentCarrierThread") => {
            |thread, _| Ok(thread.data().object.get())
        }
        ("java/lang/Float", "floatToRawIntBits" | "intBitsToFloat") => SAME_BITS,
        ("java/lang/Double", "doubleToRawLongBits" | "longBitsToDouble") => SAME_BITS,
        ("java/lang/String", "intern") => typed!(object::intern(string)),
        ("java/lang/Class", "isInstance") => |_, arguments| {
            let class = crate::model::ClassExt::record(receiver(arguments).as_class());
            Ok(arguments.object(1).is_some_and(|object| object.record().is_subtype(class)).into())
        },
        ("java/lang/Class", "isAssignableFrom") => typed!(class::is_assignable_from(class, other)),
        ("java/lang/Class", "isInterface") => typed!(class::is_interface(class)),
        ("java/lang/Class", "isArray") => typed!(class::is_array(class)),
        ("java/lang/Class", "isPrimitive") => typed!(class::is_primitive(class)),
        ("java/lang/Class", "getSuperclass") => typed!(class::superclass(class)),
        ("java/lang/Throwable", "fillInStackTrace") => |thread, arguments| {
            const FILL: Builtin = typed!(Thread::fill_in_backtrace(throwable));
            FILL(thread, arguments).map(|_| arguments.slot(0))
        },
        ("java/lang/ref/Reference" | "java/lang/ref/PhantomReference", "refersTo0") => {
            typed!(reference::refers_to(reference, object))
        }
        ("java/lang/ref/Reference", "get0") => typed!(reference::get(reference)),
        ("java/lang/reflect/Array", "newArray") => typed!(array::new(component, length)),
        ("java/lang/reflect/Array", "getLength") => typed!(array::length(array)),
        ("java/lang/reflect/Array", "get") => typed!(array::get(array, index)),
        ("java/lang/reflect/Array", "set") => typed!(array::set(array, index, value)),
        ("jdk/internal/reflect/Reflection", "getCallerClass") => typed!(reflection::caller_class()),
        _ => return None,
    })
}

#[inline(always)]
fn receiver<'h>(arguments: Registers) -> Object<'h> {
    arguments.object(0).expect("a receiver is not null")
}

fn identity_hash(thread: &mut Thread, arguments: Registers) -> crate::state::Result<Slot> {
    Ok(arguments.object(0).map_or(0, |object| thread.identity_hash(object)).into())
}

fn no_features(thread: &mut Thread) -> crate::state::Result<crate::state::Handle> {
    thread.new_string("")
}
