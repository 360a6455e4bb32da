//! `System.arraycopy` and `java.lang.reflect.Array`.

use vm_loader::Kind;

use super::{Native, done};
use crate::classes::ClassRef;
use crate::memory::{ARRAY_ELEMENTS, Ref, Slot, Storage};
use crate::vm::{Result, Vm};

const ILLEGAL_ARGUMENT: &str = "java/lang/IllegalArgumentException";
const ARRAY_STORE: &str = "java/lang/ArrayStoreException";

pub fn find(class: &str, name: &str, _is_native: bool) -> Option<Native> {
    Some(match (class, name) {
        ("java/lang/System", "arraycopy") => copy,
        ("java/lang/reflect/Array", "newArray") => |vm| {
            let (_, length): (Ref, i32) = vm.arguments();
            let class = array_class(vm, 1)?;
            done(vm.new_array(class, length)?)
        },
        ("java/lang/reflect/Array", "multiNewArray") => |vm| {
            let (_, array): (Ref, Ref) = vm.arguments();
            let array = vm.non_null(array)?;
            let lengths: Vec<i32> =
                (0..vm.heap.length(array)).map(|i| vm.element(array, i)).collect();
            let class = array_class(vm, lengths.len())?;
            done(vm.new_multi_array(class, &lengths)?)
        },
        ("java/lang/reflect/Array", "getLength") => |vm| {
            let array = vm.non_null(vm.first())?;
            match vm.class_of(array).handle().kind() {
                Kind::Array { .. } => done(vm.heap.length(array) as i32),
                _ => Err(vm.throw(ILLEGAL_ARGUMENT, "Argument is not an array")),
            }
        },
        _ => return None,
    })
}

/// The class that has this many dimensions more than the first argument.
fn array_class(vm: &mut Vm, dimensions: usize) -> Result<ClassRef> {
    vm.non_null(vm.first())?;
    let component = vm.first_class();
    if component.handle().kind() == Kind::Primitive(None) || !(1..=255).contains(&dimensions) {
        return Err(vm.throw_without_message(ILLEGAL_ARGUMENT));
    }
    (0..dimensions).try_fold(component, |class, _| vm.array_of(class))
}

fn copy(vm: &mut Vm) -> Result<Slot> {
    let (source, from, destination, to, length): (Ref, i32, Ref, i32, i32) = vm.arguments();
    vm.non_null(source)?;
    vm.non_null(destination)?;
    let (source_class, destination_class) = (vm.class_of(source), vm.class_of(destination));
    let storage = common_storage(source_class, destination_class)
        .map_err(|why| vm.throw(ARRAY_STORE, format_args!("arraycopy: {why}")))?;
    let ends = [("source", from, source), ("destination", to, destination)];
    let ends = ends.map(|(role, start, array)| (role, start, vm.heap.length(array)));
    check_bounds(storage, ends, length).map_err(|why| {
        vm.throw("java/lang/ArrayIndexOutOfBoundsException", format_args!("arraycopy: {why}"))
    })?;

    // The elements before the first that does not fit are copied all the same.
    let (from, to, length) = (from as usize, to as usize, length as usize);
    let mut fitting = length;
    if !vm.is_assignable(source_class, destination_class) {
        let fits = |index: &usize| vm.fits_array(destination, vm.element(source, from + index));
        fitting = (0..length).take_while(fits).count();
    }
    let address = |array: Ref, index| array.at(ARRAY_ELEMENTS + index * storage.size());
    vm.heap.copy(address(source, from), address(destination, to), fitting * storage.size());
    if fitting < length {
        let why = element_mismatch(vm, source_class, destination_class);
        return Err(vm.throw(ARRAY_STORE, format_args!("arraycopy: {why}")));
    }
    Ok(Slot::VOID)
}

fn common_storage(source: ClassRef, destination: ClassRef) -> Result<Storage, String> {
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
fn check_bounds(storage: Storage, ends: [(&str, i32, usize); 2], count: i32) -> Result<(), String> {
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

fn element_mismatch(vm: &Vm, source: ClassRef, destination: ClassRef) -> String {
    let [from, to] = [source, destination].map(|array| array.component().unwrap_or(array));
    if vm.is_assignable(to, from) {
        format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of \
             the destination array, {to}"
        )
    } else {
        format!("type mismatch: can not copy {from}[] into {to}[]")
    }
}

fn name(storage: Storage) -> &'static str {
    match storage {
        Storage::Primitive(primitive) => primitive.name(),
        Storage::Reference => "object array",
    }
}
