//! Calls of method handles.
//!
//! A handle that is a constant leads to a known method, which leads to the next through more
//! constants, until the target is inlined. For any other, a function here finds the method.

use vm_classfile::link::Dispatch;
use vm_cranelift::{Address, Callee, Facts, MethodWord};

use super::super::linking::{basic_target, member_target};
use super::constants::{class_known, object_of};
use crate::model::{ClassExt, Method, MethodRef, Object, Record};
use crate::state::Thread;

/// What a call of `invokeBasic`, or of `linkToStatic` or its kin, runs.
pub enum Target {
    Known(MethodRef),
    Unknown(Callee),
}

/// `None` stands for `invokeBasic`.
pub fn target(thread: &Thread, linked_as: Option<Dispatch>, arguments: &[Facts]) -> Target {
    let Some(dispatch) = linked_as else {
        let known = arguments.first().and_then(|it| basic_target(object_of(thread, it)?));
        return known.map_or(found_by(basic), Target::Known);
    };
    let known = arguments.last().and_then(|it| member_target(object_of(thread, it)?));
    let Some(method) = known else {
        return found_by(match dispatch {
            Dispatch::Static => link_to_static,
            Dispatch::Direct => link_to_special,
            _ => link_to_virtual,
        });
    };
    let Some(slot) = method.slot.filter(|_| dispatch == Dispatch::Virtual) else {
        return Target::Known(method);
    };
    let receiver = arguments.first().and_then(|it| class_known(thread, it));
    let receiver = receiver.filter(|&(class, is_exact)| is_exact && class.is_subtype(method.class));
    match receiver.and_then(|(class, _)| class.record().entry_for(method, slot)?.method()) {
        Some(selected) => Target::Known(selected),
        None if method.class.is_interface() => found_by(link_to_virtual),
        None => Target::Unknown(Callee::in_vtable(Record::vtable_offset(slot))),
    }
}

type Argument<'h> = Option<Object<'h>>;

fn found_by(finder: extern "C" fn(Argument<'_>, Argument<'_>) -> Address) -> Target {
    Target::Unknown(Callee::found(Address::of(finder as *const ()), MethodWord(0)))
}

extern "C" fn basic(handle: Argument<'_>, _: Argument<'_>) -> Address {
    Method::cell_of(handle.and_then(basic_target))
}

extern "C" fn link_to_static(_: Argument<'_>, member: Argument<'_>) -> Address {
    Method::cell_of(member.and_then(member_target))
}

extern "C" fn link_to_special(receiver: Argument<'_>, member: Argument<'_>) -> Address {
    Method::cell_of(receiver.and(member).and_then(member_target))
}

extern "C" fn link_to_virtual(receiver: Argument<'_>, member: Argument<'_>) -> Address {
    let select = || {
        let (receiver, method) = (receiver?.record(), member_target(member?)?);
        method.slot.map_or(Some(method), |slot| receiver.entry_for(method, slot)?.method())
    };
    Method::cell_of(select())
}
