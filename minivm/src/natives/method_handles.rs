//! `MethodHandleNatives`.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use super::arguments::typed;
use super::members::{field_of, method_of};
use crate::execution::TARGET;
use crate::model::{Class, ClassExt, Slot};
use crate::state::{Builtin, Handle, Result, Thread};

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "init" => typed!(init(member, reflected)),
        "expand" => typed!(Thread::expand_member(member)),
        "resolve" => typed!(resolve(member, caller, modes, is_speculative)),
        "objectFieldOffset" | "staticFieldOffset" => typed!(offset(member)),
        "staticFieldBase" => typed!(base(member)),
        "getMemberVMInfo" => typed!(Thread::member_info(member)),
        "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => typed!(set_target(site, target)),
        // No compiled code depends on a call site, and the VM has no constants for the JDK to compare.
        "registerNatives" | "clearCallSiteContext" | "getNamedCon" => |_, _| Ok(Slot::NULL),
        _ => return None,
    })
}

fn init(thread: &mut Thread, member: Handle, reflected: Handle) -> Result<()> {
    match reflected.class().is_named("java/lang/reflect/Field") {
        true => thread.set_member_field(member, field_of(thread, reflected), false),
        false => thread.set_reflected_method(member, method_of(thread, reflected)),
    }
    Ok(())
}

fn resolve(
    thread: &mut Thread,
    member: Handle,
    caller: Option<Class>,
    modes: i32,
    is_speculative: bool,
) -> Result<Option<Handle>> {
    /// The mode of `publicLookup`, which imposes no loader constraints. The JDK checks its access.
    const UNCONDITIONAL: i32 = 0x20;
    let caller = caller.filter(|_| modes == -1 || modes & UNCONDITIONAL == 0);
    match thread.resolve_member(member, caller) {
        Err(thrown) if is_speculative => {
            thread.catch(thrown);
            Ok(None)
        }
        outcome => outcome.map(|()| Some(member)),
    }
}

fn offset(_: &mut Thread, member: Handle) -> Result<i64> {
    Ok(member.get(&TARGET))
}

fn base(thread: &mut Thread, member: Handle) -> Result<Option<Handle>> {
    Ok(thread.field(member, "clazz"))
}

fn set_target(thread: &mut Thread, site: Handle, target: Option<Handle>) -> Result<()> {
    thread.set_field(site, "target", target);
    fence(SeqCst);
    Ok(())
}
