//! minivm's objects and threads, in the compiler's terms.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::num::NonZeroU32;
use std::ptr;

use vm_classfile::link::Dispatch;
use vm_cranelift::{
    Address, Bump, ClassField, ClassWord, HeaderOffset, Layout, MethodWord, Resolved, ThinLocks,
    ThreadOffset, WriteBarrier,
};
use vm_threads::{Vm, Words};

use super::super::linking::{CallLink, method_of};
use crate::heap::LARGEST_SMALL;
use crate::model::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, Class, ClassExt, Jvm, Object, Op, Place, Record, RecordId,
    STATIC_TAG,
};
use crate::state::{HeldLocks, ThreadData, ThreadHandle};

const fn of_thread(offset: usize) -> ThreadOffset {
    ThreadOffset(offset as i32)
}

pub const CURRENT_THREAD: ThreadOffset = of_thread(offset_of!(ThreadData, object));

pub const LAYOUT: Layout = Layout::new()
    .class(ClassField::Narrow(HeaderOffset(CLASS as u16)))
    .arrays(HeaderOffset(ARRAY_LENGTH as u16), HeaderOffset(ARRAY_ELEMENTS as u16))
    .write_barrier(WriteBarrier::Remember {
        flags: HeaderOffset(Object::REMEMBER_BIT as u16 / 8),
        mask: 1,
    })
    .bump(Bump {
        cursor: of_thread(offset_of!(ThreadData, bump.cursor)),
        limit: of_thread(offset_of!(ThreadData, bump.limit)),
        largest: LARGEST_SMALL as u32,
    })
    .thin_locks(ThinLocks {
        word: HeaderOffset(0),
        owner: ThreadOffset(Words::LOCK as i32 - ThreadHandle::DATA_OFFSET as i32),
        nesting: <Jvm as Vm>::LAYOUT.nesting_mask(),
        cursor: of_thread(offset_of!(ThreadData, locks) + HeldLocks::CURSOR),
        limit: of_thread(offset_of!(ThreadData, locks) + HeldLocks::LIMIT),
    })
    .element_probe(Record::ELEMENT_PROBE)
    .cells(of_thread(offset_of!(ThreadData, called)))
    .absolute_bit(STATIC_TAG.ilog2() as u8);

pub fn word_of(class: Class) -> ClassWord {
    ClassWord(class.record().id().0.get().into())
}

#[inline]
pub fn class_of(word: ClassWord) -> Class {
    RecordId(NonZeroU32::new(word.0 as u32).expect("it is a class")).get().class
}

pub fn address_of(place: Place<'_>) -> Address {
    Address(place.address() as u64)
}

pub fn word_for_link(link: &'static CallLink) -> MethodWord {
    MethodWord(Op::operand_for(link))
}

/// Undoes [`word_for_link`].
#[inline]
pub fn link_of(word: MethodWord) -> &'static CallLink {
    // SAFETY: the class of the code that has the word keeps the link.
    unsafe { &*ptr::with_exposed_provenance(word.0 as usize) }
}

/// How code that was compiled too early makes a call that has a receiver.
pub fn route(link: &'static CallLink) -> Resolved {
    match (link.call.dispatch, link.slot, link.call.interface) {
        (Dispatch::Direct, _, None) => Resolved::Cell(method_of(link).cell()),
        (Dispatch::Virtual, Some(slot), None) => Resolved::Vtable(Record::vtable_offset(slot)),
        _ => Resolved::Selected(word_for_link(link)),
    }
}
