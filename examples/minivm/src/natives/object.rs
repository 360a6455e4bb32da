//! `Object`, and the classes whose instances the VM knows from the inside.

use std::time::Duration;

use super::{Native, done};
use crate::memory::{Ref, Slot};
use crate::vm::{Result, Vm};

pub fn find(class: &str, name: &str, is_native: bool) -> Option<Native> {
    Some(match (class.strip_prefix("java/lang/")?, name) {
        ("Object", "getClass") => |vm| done(vm.mirror(vm.class_of(vm.first()))?),
        ("Object", "hashCode") | ("System", "identityHashCode") => |vm| {
            let object: Ref = vm.first();
            done(if object.is_null() { 0 } else { vm.heap.identity_hash(object) })
        },
        ("Object", "clone") => clone,
        ("Object", "notify" | "notifyAll") => |vm| vm.held_monitor(vm.first()).map(|_| Slot::VOID),
        ("Object", "wait") if is_native => wait,

        ("String", "intern") => |vm| done(vm.intern_weakly(vm.first())),
        ("StringUTF16", "isBigEndian") => |_| done(cfg!(target_endian = "big")),

        // A slot holds a number's bits, whatever its type.
        ("Float", "floatToRawIntBits" | "intBitsToFloat") => |vm| done(vm.first::<i32>()),
        ("Double", "doubleToRawLongBits" | "longBitsToDouble") => |vm| done(vm.first::<i64>()),

        // The collector takes a referent for a field like any other, so it never clears one.
        ("ref/Reference" | "ref/PhantomReference", "refersTo0") => |vm| {
            let (this, object): (Ref, Ref) = vm.arguments();
            done(vm.get::<Ref>(this, "referent") == object)
        },
        ("ref/Reference", "clear0") => |vm| {
            vm.set(vm.first(), "referent", Ref::NULL);
            Ok(Slot::VOID)
        },
        _ => return None,
    })
}

fn clone(vm: &mut Vm) -> Result<Slot> {
    let cloneable = vm.load_class("java/lang/Cloneable")?;
    if !vm.is_instance(vm.first(), cloneable) {
        return Err(vm.throw("java/lang/CloneNotSupportedException", vm.class_of(vm.first())));
    }
    done(vm.clone_object(vm.first())?)
}

fn wait(vm: &mut Vm) -> Result<Slot> {
    let (this, milliseconds): (Ref, i64) = vm.arguments();
    vm.held_monitor(this)?;
    match u64::try_from(milliseconds) {
        Ok(0) => return Err(vm.unsupported("threads, and so no wait without a timeout")),
        Ok(milliseconds) => std::thread::sleep(Duration::from_millis(milliseconds)),
        Err(_) => {
            return Err(vm.throw("java/lang/IllegalArgumentException", "timeout value is negative"));
        }
    }
    Ok(Slot::VOID)
}
