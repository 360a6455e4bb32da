//! `Unsafe`, for objects in the heap. With one thread, every access is volatile and atomic.

use vm_classfile::descriptor::FieldType;

use super::{NOTHING, Native, done};
use crate::memory::{ARRAY_ELEMENTS, Address, Ref, Slot, Storage};
use crate::vm::{Result, Vm};

const TYPES: [&str; 9] =
    ["Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double", "Reference"];

pub fn find(name: &str) -> Option<Native> {
    let plain = name.trim_end_matches("Volatile");
    let operation = TYPES.iter().find_map(|type_name| plain.strip_suffix(type_name));
    Some(match operation.unwrap_or(name) {
        "get" => get,
        "put" => put,
        "compareAndSet" => |vm| done(compare_and_exchange(vm)?.1),
        "compareAndExchange" => |vm| Ok(compare_and_exchange(vm)?.0),
        "loadFence" | "storeFence" | "fullFence" => NOTHING,
        "arrayBaseOffset0" => |_| done(ARRAY_ELEMENTS as i32),
        "arrayIndexScale0" => |vm| {
            let (_this, mirror): (Ref, Ref) = vm.arguments();
            done(vm.mirrored(mirror).elements().map_or(0, Storage::size) as i32)
        },
        "objectFieldOffset1" => |vm| {
            let (_this, mirror, name): (Ref, Ref, Ref) = vm.arguments();
            done(field_offset(vm, mirror, name)?)
        },
        "objectFieldOffset0" => |vm| {
            let (_this, field): (Ref, Ref) = vm.arguments();
            done(field_offset(vm, vm.get(field, "clazz"), vm.get(field, "name"))?)
        },
        "ensureClassInitialized0" => |vm| {
            let (_this, mirror): (Ref, Ref) = vm.arguments();
            vm.initialize(vm.mirrored(mirror)).map(|()| Slot::VOID)
        },
        _ => return None,
    })
}

fn field_offset(vm: &mut Vm, mirror: Ref, name: Ref) -> Result<i64> {
    let name = vm.text(name);
    let field = vm.mirrored(mirror).fields().iter().find(|field| field.name == name.as_str());
    Ok(field.ok_or_else(|| vm.throw("java/lang/InternalError", name))?.offset as i64)
}

/// The address that the object and the offset mean, and what the method's descriptor says is there.
fn place(vm: &mut Vm) -> Result<(Address, Storage)> {
    let (_this, object, offset): (Ref, Ref, i64) = vm.arguments();
    if object.is_null() {
        return Err(vm.unsupported("memory outside the heap"));
    }
    let descriptor = vm.stack.top().method.descriptor;
    let accessed: Option<FieldType<'_>> = descriptor.parameters().nth(2).or(descriptor.result());
    Ok((object.at(offset as usize), accessed.expect("an access has a type").into()))
}

/// The values that follow `this`, the object and the two slots of the offset.
fn value(vm: &Vm, position: usize, storage: Storage) -> Slot {
    vm.argument_slots()[4 + position * storage.slots()]
}

fn get(vm: &mut Vm) -> Result<Slot> {
    let (address, storage) = place(vm)?;
    Ok(vm.heap.load(address, storage))
}

fn put(vm: &mut Vm) -> Result<Slot> {
    let (address, storage) = place(vm)?;
    vm.heap.store(address, storage, value(vm, 0, storage));
    Ok(Slot::VOID)
}

/// Returns the old value, and whether it was replaced.
fn compare_and_exchange(vm: &mut Vm) -> Result<(Slot, bool)> {
    let (address, storage) = place(vm)?;
    let (old, expected) = (vm.heap.load(address, storage), value(vm, 0, storage));
    let matches = if storage.size() == 8 {
        old == expected
    } else {
        old.get::<i32>() == expected.get::<i32>()
    };
    if matches {
        vm.heap.store(address, storage, value(vm, 1, storage));
    }
    Ok((old, matches))
}
