//! `System.arraycopy` and `java.lang.reflect.Array`.

use vm_classfile::descriptor::Primitive;

use crate::model::{ARRAY_ELEMENTS, Class, ClassExt, Object, Place, Shape, Slot, Storage};
use crate::state::{Handle, Result, Thread, Value};

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";
const ARRAY_STORE: &str = "java/lang/ArrayStoreException";
const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";
const MISMATCH: &str = "argument type mismatch";

/// The usual `arraycopy`, which needs no check of each element. It says whether it was that.
#[inline]
pub fn try_copy(
    thread: &Thread,
    (source, from): (Object<'_>, i32),
    (destination, to): (Object<'_>, i32),
    count: i32,
) -> bool {
    let [from, to, count] = [from, to, count].map(|it| it as u32 as usize);
    let (Shape::Array(storage), Shape::Array(_)) =
        (source.record().shape, destination.record().shape)
    else {
        return false;
    };
    let is_plain = from + count <= source.length()
        && to + count <= destination.length()
        && source.record().is_subtype(destination.record());
    if is_plain {
        move_elements(thread, storage, (source, from), (destination, to), count);
    }
    is_plain
}

#[inline]
fn move_elements(
    thread: &Thread,
    storage: Storage,
    from: (Object<'_>, usize),
    to: (Object<'_>, usize),
    count: usize,
) {
    let [source, destination] =
        [from, to].map(|(array, index)| array.place(ARRAY_ELEMENTS + index * storage.size()));
    destination.copy_from(source, count * storage.size());
    if storage == Storage::Reference && count > 0 {
        thread.remember(to.0);
    }
}

pub fn copy(
    thread: &mut Thread,
    source: Handle,
    from: i32,
    destination: Handle,
    to: i32,
    count: i32,
) -> Result<()> {
    let (source_class, destination_class) = (source.class(), destination.class());
    let storage = common_storage(source_class, destination_class)
        .map_err(|why| thread.throw(ARRAY_STORE, format_args!("arraycopy: {why}")))?;
    let ends = [("source", from, source.length()), ("destination", to, destination.length())];
    check_bounds(storage, ends, count)
        .map_err(|why| thread.throw(OUT_OF_BOUNDS, format_args!("arraycopy: {why}")))?;

    // The elements before the first that does not fit are copied all the same.
    let (from, to, count) = (from as usize, to as usize, count as usize);
    let (source, destination) = (thread.object(source), thread.object(destination));
    let mut fitting = count;
    if source_class.is_subtype(destination_class) {
        move_elements(thread, storage, (source, from), (destination, to), count);
    } else {
        // Each is read once, since another thread may change it.
        let elements = source.elements::<Slot>()[from..from + count].iter().copied();
        let fit = elements.take_while(|&element| destination.can_hold(Object::from_slot(element)));
        let place = |index: usize| destination.place(ARRAY_ELEMENTS + index * storage.size());
        fitting = fit
            .zip(to..)
            .map(|(it, index)| thread.store(Some(destination), place(index), storage, it))
            .count();
    }
    if fitting < count {
        let why = element_mismatch(source_class, destination_class);
        return Err(thread.throw(ARRAY_STORE, format_args!("arraycopy: {why}")));
    }
    Ok(())
}

fn common_storage(source: Class, destination: Class) -> std::result::Result<Storage, String> {
    match (source.elements(), destination.elements()) {
        (None, _) => Err(format!("source type {source} is not an array")),
        (_, None) => Err(format!("destination type {destination} is not an array")),
        (Some(from), Some(to)) if from == to => Ok(from),
        (Some(from), Some(to)) => {
            Err(format!("type mismatch: can not copy {}[] into {}[]", name(from), name(to)))
        }
    }
}

/// Each end of a copy has a role, a first index and the length of its array.
fn check_bounds(
    storage: Storage,
    ends: [(&str, i32, usize); 2],
    count: i32,
) -> std::result::Result<(), String> {
    let name = name(storage);
    if let Some((role, start, length)) = ends.iter().find(|(_, start, _)| *start < 0) {
        return Err(format!("{role} index {start} out of bounds for {name}[{length}]"));
    }
    if count < 0 {
        return Err(format!("length {count} is negative"));
    }
    for (role, start, length) in ends {
        let end = start as usize + count as usize;
        if end > length {
            return Err(format!("last {role} index {end} out of bounds for {name}[{length}]"));
        }
    }
    Ok(())
}

fn element_mismatch(source: Class, destination: Class) -> String {
    let [from, to] = [source, destination].map(|array| array.component().unwrap_or(array));
    if to.is_subtype(from) {
        format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of \
             the destination array, {to}"
        )
    } else {
        format!("type mismatch: can not copy {from}[] into {to}[]")
    }
}

fn name(storage: Storage) -> &'static str {
    storage.primitive().map_or("object array", Primitive::name)
}

pub fn new(thread: &mut Thread, component: Class, length: i32) -> Result<Handle> {
    let length = thread.array_length(length)?;
    let class = thread.array_of(component)?;
    thread.new_array(class, length)
}

pub fn new_multi(thread: &mut Thread, element: Class, lengths: Handle) -> Result<Handle> {
    let lengths = thread.object(lengths).elements::<i32>().to_vec();
    if !(1..=255).contains(&lengths.len()) {
        return Err(thread.throw_illegal_argument("Wrong number of dimensions"));
    }
    lengths.iter().try_for_each(|&length| thread.array_length(length).map(drop))?;
    let class = lengths.iter().try_fold(element, |class, _| thread.array_of(class))?;
    thread.new_multi_array(class, &lengths)
}

fn storage_of(thread: &mut Thread, array: Handle) -> Result<Storage> {
    array
        .class()
        .elements()
        .ok_or_else(|| thread.throw_illegal_argument("Argument is not an array"))
}

/// It is good until the next safepoint.
fn element(thread: &mut Thread, array: Handle, index: i32) -> Result<(Storage, Place<'static>)> {
    let storage = storage_of(thread, array)?;
    let address = thread.object(array).element(storage, index).map(Place::address);
    address.map(|it| (storage, Place::at(it))).ok_or_else(|| thread.throw_bare(OUT_OF_BOUNDS))
}

pub fn length(thread: &mut Thread, array: Handle) -> Result<i32> {
    storage_of(thread, array).map(|_| array.length() as i32)
}

pub fn get(thread: &mut Thread, array: Handle, index: i32) -> Result<Option<Handle>> {
    let (storage, place) = element(thread, array, index)?;
    let value = thread.value(Some(storage), place.load(storage));
    thread.boxed(Some(storage), value)
}

/// A primitive type comes as the operand of `newarray`.
fn storage_numbered(number: i32) -> Storage {
    Primitive::from_array_type(number as u8).expect("the JDK passes no other").into()
}

fn require_primitive(thread: &mut Thread, array: Handle) -> Result<()> {
    match storage_of(thread, array)? {
        Storage::Reference => {
            Err(thread.throw_illegal_argument("Argument is not an array of primitive type"))
        }
        _ => Ok(()),
    }
}

pub fn get_primitive(thread: &mut Thread, array: Handle, index: i32, wanted: i32) -> Result<Value> {
    require_primitive(thread, array)?;
    let (storage, place) = element(thread, array, index)?;
    let widened = storage.widen(place.load(storage), storage_numbered(wanted));
    widened.map(Value::Plain).ok_or_else(|| thread.throw_illegal_argument(MISMATCH))
}

pub fn set(thread: &mut Thread, array: Handle, index: i32, value: Option<Handle>) -> Result<()> {
    let slot = match (storage_of(thread, array)?, value) {
        (Storage::Reference, _) => Some(Value::from(value).slot()),
        (_, None) => return Err(thread.throw_bare(ILLEGAL_ARGUMENT)),
        (storage, Some(boxed)) => thread.unboxed(boxed, storage),
    };
    let (storage, place) = element(thread, array, index)?;
    let slot = slot.ok_or_else(|| thread.throw_illegal_argument(MISMATCH))?;
    if storage == Storage::Reference && !thread.object(array).can_hold(Object::from_slot(slot)) {
        return Err(thread.throw_illegal_argument("array element type mismatch"));
    }
    thread.store(Some(thread.object(array)), place, storage, slot);
    Ok(())
}

pub fn set_primitive(
    thread: &mut Thread,
    array: Handle,
    index: i32,
    value: Slot,
    given: i8,
) -> Result<()> {
    require_primitive(thread, array)?;
    let ((storage, place), given) =
        (element(thread, array, index)?, storage_numbered(given.into()));
    let widened = given.widen(given.narrow(value), storage);
    widened
        .map(|value| place.store(storage, value))
        .ok_or_else(|| thread.throw_illegal_argument(MISMATCH))
}
