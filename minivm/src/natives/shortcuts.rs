//! The functions that compiled code calls in place of a method. None reaches a safepoint or throws.
//!
//! Each has the parameters of its method. One that may decline also gets the thread, if it wants it.

use vm_cranelift::{Address, Callee};
use vm_jni::short_name;

use super::{array, class, math, system};
use crate::classes;
use crate::execution::in_libjava;
use crate::heap::REFERENT;
use crate::model::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, ClassExt, MethodRef, Object, Shape, Slot, array_size, registry,
};
use crate::state::{Shortcut, Thread, ThreadData};

pub fn shortcut(method: MethodRef) -> Option<Shortcut> {
    macro_rules! always {
        ($function:expr) => {
            Shortcut::Always(Address::of($function as *const ()))
        };
    }
    macro_rules! mostly {
        ($function:expr) => {
            Shortcut::Mostly(Address::of($function as *const ()))
        };
    }
    if method.class.loader() != registry().boot() {
        return None;
    }
    let class = method.class.name().as_bytes().strip_prefix(b"java/lang/");
    let class = class.unwrap_or(method.class.name().as_bytes());
    Some(match (class, method.name().as_bytes()) {
        (b"Math", name) => {
            Shortcut::Always(Address::of(math::function(str::from_utf8(name).ok()?)?))
        }
        // Up to Java 20 these are C. They ignore JNI's two pointers, whose registers no double takes.
        (b"StrictMath", _) if method.flags.is_native() => {
            let function = in_libjava(&short_name(method.class.name(), method.name())?)?;
            Shortcut::Always(Address::of(function.as_ptr()))
        }
        (b"Object", b"hashCode") | (b"System", b"identityHashCode") => always!(identity_hash),
        (b"Object", b"clone") => mostly!(clone_array),
        (b"System", b"arraycopy") => mostly!(copy_array),
        (b"System", b"nanoTime") => always!(nano_time),
        (b"System", b"currentTimeMillis") => always!(milliseconds),
        (b"Thread", b"holdsLock") => mostly!(holds_lock),
        (b"Class", name) if method.flags.is_native() => match name {
            b"getModifiers" => always!(modifiers),
            b"getSuperclass" => always!(superclass),
            b"isArray" => always!(is_array),
            b"isAssignableFrom" => mostly!(is_assignable_from),
            b"isInstance" => always!(is_instance),
            b"isInterface" => always!(is_interface),
            b"isPrimitive" => always!(is_primitive),
            _ => return None,
        },
        (b"reflect/Array", b"getLength") => mostly!(array_length),
        (b"reflect/Array", b"newArray") => mostly!(new_array),
        (b"ref/Reference" | b"ref/PhantomReference", b"refersTo0") => always!(refers_to),
        (b"StringLatin1", b"equals") => mostly!(same_bytes),
        (b"jdk/internal/util/ArraysSupport", b"vectorizedMismatch") => mostly!(mismatch),
        (b"java/util/zip/CRC32", b"update") if method.flags.is_native() => always!(crc_of_byte),
        (b"java/util/zip/CRC32", b"updateBytes0") => always!(crc_of_bytes),
        _ => return None,
    })
}

/// What a shortcut gives that may decline.
#[repr(transparent)]
struct Answer(u64);

impl Answer {
    #[inline]
    fn of(thread: &ThreadData, attempt: impl FnOnce(&Thread) -> Option<u64>) -> Self {
        Self(thread.borrow_lent(|thread| attempt(thread)).unwrap_or(Callee::DECLINED))
    }
}

extern "C" fn identity_hash(object: Option<Object<'_>>) -> i32 {
    let hash = |object: Object<'_>| {
        let make = || {
            ThreadData::current().expect("it runs Java").borrow_lent(|it| it.identity_hash(object))
        };
        object.known_hash().unwrap_or_else(make)
    };
    object.map_or(0, hash)
}

extern "C" fn nano_time() -> i64 {
    system::nano_time()
}

extern "C" fn milliseconds() -> i64 {
    system::milliseconds()
}

extern "C" fn is_instance(class: Object<'_>, object: Option<Object<'_>>) -> i32 {
    object.is_some_and(|it| it.record().is_subtype(class.as_class().record())).into()
}

extern "C" fn is_array(class: Object<'_>) -> i32 {
    class.as_class().component().is_some().into()
}

extern "C" fn is_interface(class: Object<'_>) -> i32 {
    class.as_class().is_interface().into()
}

extern "C" fn is_primitive(class: Object<'_>) -> i32 {
    class.as_class().is_primitive().into()
}

extern "C" fn modifiers(class: Object<'_>) -> i32 {
    classes::modifiers(class.as_class())
}

extern "C" fn superclass(class: Object<'_>) -> u64 {
    class::shown_superclass(class.as_class()).map_or(Slot::NULL, |it| it.data().mirror.get()).0
}

extern "C" fn is_assignable_from(class: Object<'_>, other: Option<Object<'_>>) -> Answer {
    Answer(other.map_or(Callee::DECLINED, |it| it.as_class().is_subtype(class.as_class()).into()))
}

extern "C" fn array_length(object: Option<Object<'_>>) -> Answer {
    let array = object.filter(|it| matches!(it.record().shape, Shape::Array(_)));
    Answer(array.map_or(Callee::DECLINED, |it| it.length() as u64))
}

extern "C" fn holds_lock(object: Option<Object<'_>>, thread: &ThreadData) -> Answer {
    Answer::of(thread, |thread| Some(thread.holds_lock(object?).into()))
}

extern "C" fn crc_of_byte(so_far: u32, byte: i32) -> u32 {
    crc(so_far, &[byte as u8])
}

/// Its caller has checked the bounds.
extern "C" fn crc_of_bytes(so_far: u32, array: Object<'_>, start: u32, length: u32) -> u32 {
    crc(so_far, array.place(ARRAY_ELEMENTS + start as usize).slice(length as usize))
}

fn crc(so_far: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(so_far);
    hasher.update(bytes);
    hasher.finalize()
}

extern "C" fn refers_to(reference: Object<'_>, object: Option<Object<'_>>) -> i32 {
    (reference.reference(&REFERENT) == object).into()
}

extern "C" fn copy_array(
    source: Option<Object<'_>>,
    from: i32,
    destination: Option<Object<'_>>,
    to: i32,
    count: i32,
    thread: &ThreadData,
) -> Answer {
    Answer::of(thread, |thread| {
        array::try_copy(thread, (source?, from), (destination?, to), count).then_some(0)
    })
}

extern "C" fn clone_array(original: Object<'_>, thread: &ThreadData) -> Answer {
    Answer::of(thread, |thread| {
        let (record, size) = (original.record(), original.size());
        let copy = matches!(record.shape, Shape::Array(_))
            .then(|| thread.try_allocate(record, size, 0))??;
        copy.place(ARRAY_LENGTH).copy_from(original.place(ARRAY_LENGTH), size - ARRAY_LENGTH);
        Some(copy.slot().0)
    })
}

extern "C" fn new_array(component: Option<Object<'_>>, length: i32, thread: &ThreadData) -> Answer {
    Answer::of(thread, |thread| {
        let (class, length) = (component?.as_class().known_array()?, usize::try_from(length).ok()?);
        Some(
            thread
                .try_allocate(class.record(), array_size(class.elements()?, length), length)?
                .slot()
                .0,
        )
    })
}

/// Most strings are short, so it compares words itself. The last word ends with the last byte, and may
/// start in the header, where the two have the same class and length.
extern "C" fn same_bytes(one: Option<Object<'_>>, other: Option<Object<'_>>) -> Answer {
    let Some((one, other)) = one.zip(other) else { return Answer(Callee::DECLINED) };
    let is_same = |offset| one.place(offset).read::<u64>() == other.place(offset).read::<u64>();
    let last = ARRAY_ELEMENTS + one.length() - size_of::<u64>();
    let mut others = (ARRAY_ELEMENTS..last).step_by(size_of::<u64>());
    Answer((one.length() == other.length() && is_same(last) && others.all(is_same)).into())
}

/// The index of the first element that differs, or -1, which says that none is left to compare.
extern "C" fn mismatch(
    one: Option<Object<'_>>,
    one_offset: usize,
    other: Option<Object<'_>>,
    other_offset: usize,
    length: i32,
    log_width: i32,
) -> Answer {
    // Memory outside the heap may be a file that has been cut.
    let (Some(one), Some(other), Ok(length)) = (one, other, usize::try_from(length)) else {
        return Answer(Callee::DECLINED);
    };
    let [one, other] = [one.place(one_offset), other.place(other_offset)]
        .map(|it| it.slice::<u8>(length << log_width));
    let same = one
        .chunks_exact(32)
        .zip(other.chunks_exact(32))
        .take_while(|(one, other)| one == other)
        .count()
        * 32;
    let differing = (same..one.len()).find(|&index| one[index] != other[index]);
    Answer(differing.map_or(u32::MAX, |byte| (byte >> log_width) as u32).into())
}
