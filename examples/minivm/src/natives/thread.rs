//! `Thread`, of which there is one.

use std::time::Duration;

use super::{NOTHING, Native, done};
use crate::memory::{Ref, Slot};
use crate::vm::{Result, Vm};

pub fn find(name: &str) -> Option<Native> {
    Some(match name {
        "currentThread" => |vm| done(vm.thread),
        "holdsLock" => |vm| {
            let object = vm.non_null(vm.first())?;
            done(vm.monitors.contains(&object))
        },
        "isAlive" => |vm| done(vm.first::<Ref>() == vm.thread),
        "sleep" => sleep,
        "start0" => start,
        "setPriority0" | "setNativeName" | "yield" | "interrupt0" | "clearInterruptEvent" => {
            NOTHING
        }
        _ => return None,
    })
}

fn sleep(vm: &mut Vm) -> Result<Slot> {
    let Ok(milliseconds) = u64::try_from(vm.first::<i64>()) else {
        return Err(vm.throw("java/lang/IllegalArgumentException", "timeout value is negative"));
    };
    if vm.get(vm.thread, "interrupted") {
        vm.set(vm.thread, "interrupted", false);
        return Err(vm.throw("java/lang/InterruptedException", "sleep interrupted"));
    }
    std::thread::sleep(Duration::from_millis(milliseconds));
    Ok(Slot::VOID)
}

fn start(vm: &mut Vm) -> Result<Slot> {
    // The threads that handle cleared references would have nothing to do.
    if vm.class_of(vm.first()).name().package() == "java/lang/ref" {
        return Ok(Slot::VOID);
    }
    Err(vm.unsupported("starting a thread"))
}
