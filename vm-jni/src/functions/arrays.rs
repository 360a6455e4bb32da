//! Arrays.

use jni_sys::{JNI_ABORT, JNI_COMMIT, jint, jsize};
use vm_classfile::descriptor::FieldType;

use crate::entry::{Inside, object, run};
use crate::env::Env;
use crate::raw::{Element, Elements, Handle, Held, Input, Loan, Output};
use crate::vm::{Thrown, Vm};

const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";

pub extern "C" fn length<V: Vm>(env: &Env, array: Handle) -> jsize {
    let length = run::<V, _>(env, |inside| {
        let array = inside.direct(array)?;
        Ok(V::array_length(inside.thread, array) as jsize)
    });
    length.unwrap_or(0)
}

pub extern "C" fn new<V: Vm, T: Element>(env: &Env, length: jsize) -> Handle {
    object::<V>(env, |inside| {
        let length = inside.new_length(length)?;
        V::new_array(inside.thread, T::PRIMITIVE, length).map(Some)
    })
}

pub extern "C" fn new_of_objects<V: Vm>(
    env: &Env,
    length: jsize,
    component: Handle,
    initial: Handle,
) -> Handle {
    object::<V>(env, |inside| {
        let (component, length) = (inside.initialized(component)?, inside.new_length(length)?);
        let array = V::new_object_array(inside.thread, component.reference(), length)?;
        if let Some(initial) = initial.hold(inside.locals) {
            (0..length).try_for_each(|index| store(inside, array, index, Some(initial)))?;
        }
        Ok(Some(array))
    })
}

pub extern "C" fn element<V: Vm>(env: &Env, array: Handle, index: jsize) -> Handle {
    object::<V>(env, |inside| {
        let array = inside.direct(array)?;
        let index = checked_index(inside, array, index)?;
        Ok(V::element(inside.thread, array, index))
    })
}

pub extern "C" fn set_element<V: Vm>(env: &Env, array: Handle, index: jsize, value: Handle) {
    run::<V, _>(env, |inside| {
        let array = inside.direct(array)?;
        let index = checked_index(inside, array, index)?;
        store(inside, array, index, value.hold(inside.locals))
    });
}

fn checked_index<V: Vm>(
    inside: &mut Inside<'_, '_, V>,
    array: V::Object,
    index: jsize,
) -> Result<usize, Thrown> {
    let length = V::array_length(inside.thread, array);
    usize::try_from(index).ok().filter(|&index| index < length).ok_or_else(|| {
        inside.throw(OUT_OF_BOUNDS, &format!("Index {index} out of bounds for length {length}"))
    })
}

/// It reaches no safepoint unless it throws.
fn store<V: Vm>(
    inside: &mut Inside<'_, '_, V>,
    array: V::Object,
    index: usize,
    value: Option<Held>,
) -> Result<(), Thrown> {
    let is_stored = V::set_element(inside.thread, array, index, value.map(Held::object::<V>));
    let (false, Some(value)) = (is_stored, value) else { return Ok(()) };
    let array = inside.hold(array);
    let classes = [inside.class_of(value)?, inside.class_of(array)?];
    let [value, array] = classes.map(|class| inside.class_name(class));
    let array = FieldType::of_class(array.as_java_str());
    let element = match array.element() {
        FieldType::Primitive(primitive) => primitive.name().into(),
        FieldType::Object(name) | FieldType::Array(name) => name.to_dotted(),
    };
    let (value, rest) = (value.as_java_str().to_dotted(), "[]".repeat(array.dimensions() - 1));
    let message = format!("type mismatch: can not store {value} to {element}[{index}]{rest}");
    Err(inside.throw("java/lang/ArrayStoreException", &message))
}

fn with_region<V: Vm>(
    env: &Env,
    array: Handle,
    [start, length]: [jsize; 2],
    code: impl FnOnce(Elements, usize, usize),
) {
    run::<V, _>(env, |inside| {
        let array = inside.direct(array)?;
        let elements = Elements::of::<V>(inside.thread, array);
        let (end, limit) = (i64::from(start) + i64::from(length), elements.len() as i64);
        if length < 0 {
            return Err(inside.throw(OUT_OF_BOUNDS, &format!("Length {length} is negative")));
        }
        if start < 0 || end > limit {
            let message = format!("Array region {start}..{end} out of bounds for length {limit}");
            return Err(inside.throw(OUT_OF_BOUNDS, &message));
        }
        code(elements, start as usize, length as usize);
        Ok(())
    });
}

pub extern "C" fn region<V: Vm, T>(
    env: &Env,
    array: Handle,
    start: jsize,
    length: jsize,
    to: Output<T>,
) {
    with_region::<V>(env, array, [start, length], |all, start, length| all.read(start, length, to));
}

pub extern "C" fn set_region<V: Vm, T>(
    env: &Env,
    array: Handle,
    start: jsize,
    length: jsize,
    from: Input<T>,
) {
    with_region::<V>(env, array, [start, length], |all, at, length| all.write(at, length, from));
}

/// Only a critical section pins: C may keep the other elements for as long as it likes.
pub extern "C" fn lend<V: Vm, const IS_CRITICAL: bool>(
    env: &Env,
    array: Handle,
    is_copy: Output<bool>,
) -> Loan {
    let loan = run::<V, _>(env, |inside| {
        let array = inside.required(array)?;
        let is_pinned = IS_CRITICAL && V::pin(inside.thread, array.reference());
        let elements = Elements::of::<V>(inside.thread, array.object::<V>());
        is_copy.fill([!is_pinned]);
        Ok(if is_pinned { elements.in_place() } else { elements.copy_out() })
    });
    loan.unwrap_or(Loan::NULL)
}

pub extern "C" fn release<V: Vm, const IS_CRITICAL: bool>(
    env: &Env,
    array: Handle,
    loan: Loan,
    mode: jint,
) {
    run::<V, _>(env, |inside| {
        let array = inside.direct(array)?;
        let elements = Elements::of::<V>(inside.thread, array);
        if IS_CRITICAL && loan == elements.in_place() {
            V::unpin(inside.thread, array);
            return Ok(());
        }
        if mode != JNI_ABORT {
            elements.copy_in(loan);
        }
        if mode != JNI_COMMIT {
            loan.free();
        }
        Ok(())
    });
}
