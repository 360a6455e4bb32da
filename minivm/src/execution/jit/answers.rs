//! What the compiler is told about the classes and members that a method uses. Nothing is loaded.

use vm_classfile::instruction::Opcode;
use vm_classfile::link::Dispatch;
use vm_classfile::pool::MemberRef;
use vm_classfile::{AccessFlags, CodeOffset, JavaStr};
use vm_cranelift::{
    Address, Callee, ClassField, ClassWord, Field, HeaderOffset, Initialization, Layout,
    MethodWord, Resolution, Resolved, Runtime, Use, VtableOffset, WriteBarrier,
};

use super::super::linking::{
    CallLink, FieldUse, Loaded, can_rely_on, is_object_constructor, method_of,
};
use crate::model::{
    ARRAY_ELEMENTS, ARRAY_LENGTH, CLASS, Class, ClassExt, MethodRef, Op, Place, Record, registry,
};

pub const LAYOUT: Layout = Layout::new()
    .class(ClassField::Narrow(HeaderOffset(CLASS as u16)))
    .arrays(HeaderOffset(ARRAY_LENGTH as u16), HeaderOffset(ARRAY_ELEMENTS as u16))
    .write_barrier(WriteBarrier::Helper);

pub fn word_of(class: Class) -> ClassWord {
    ClassWord(class.record().id().0.get().into())
}

pub fn address_of(place: Place<'_>) -> Address {
    Address(place.address() as u64)
}

/// How compiled code makes a call that has a receiver.
pub fn route(link: &'static CallLink) -> Resolved {
    match (link.call.dispatch, link.slot, link.call.interface) {
        (Dispatch::Direct, _, None) => Resolved::Cell(Address::of(&method_of(link).code)),
        (Dispatch::Virtual, Some(slot), None) => {
            Resolved::Vtable(VtableOffset(Record::entry_offset(slot) as i32))
        }
        _ => Resolved::Selected(MethodWord(Op::operand_for(link))),
    }
}

pub struct Answers {
    pub method: MethodRef,
    pub resolutions: Vec<(CodeOffset, Box<Resolution>)>,
}

impl Answers {
    /// What must happen before the method uses a static member of this class.
    fn initialization(&self, class: Class) -> Option<Initialization> {
        let flag = Address::of(&class.record().is_initialized);
        (!can_rely_on(self.method, class)).then(|| Initialization::new(word_of(class), flag))
    }
}

impl Runtime for Answers {
    fn layout(&self) -> Layout {
        LAYOUT.boolean_array(word_of(
            registry().loaded(registry().boot(), "[Z").expect("the VM has started"),
        ))
    }

    fn field(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Field> {
        let link = registry().try_field(self.method.class, site.index, site.opcode, site.method)?;
        let FieldUse { class, spot, is_volatile } = link.into();
        let field = match site.opcode {
            Opcode::Getfield | Opcode::Putfield => Field::at_offset(spot.offset),
            _ => Field::at_address(address_of(class.static_place(spot.offset)))
                .after(self.initialization(class)),
        };
        Some(field.volatile(is_volatile))
    }

    fn callee(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Callee> {
        let link = registry().try_call(self.method.class, site.index, site.opcode)?;
        let exactly = || Callee::through(Address::of(&method_of(link).code));
        match (link.call.dispatch, route(link)) {
            (Dispatch::Polymorphic, _) => None,
            (Dispatch::Static, _) => {
                Some(exactly().after(self.initialization(method_of(link).class)))
            }
            _ if is_object_constructor(link) => {
                Some(exactly().only_if(VtableOffset(Record::HAS_FINALIZER as i32)))
            }
            (_, Resolved::Vtable(offset)) => Some(Callee::in_vtable(offset)),
            (_, Resolved::Selected(word)) => Some(Callee::selected(word)),
            _ => Some(exactly()),
        }
    }

    fn class(&mut self, site: Use<'_>, _: JavaStr<'_>) -> Option<ClassWord> {
        let class = registry().try_class(self.method.class, site.index)?;
        let is_abstract = class.flags().intersects(AccessFlags::ABSTRACT | AccessFlags::INTERFACE);
        (site.opcode != Opcode::New || !is_abstract).then(|| word_of(class))
    }

    fn constant(&mut self, site: Use<'_>) -> Option<Address> {
        match Loaded::of(&self.method.class.resolved_constant(site.index)?) {
            Loaded::Root(root) => Some(address_of(root)),
            Loaded::Number(_) => None,
        }
    }

    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        // A subroutine's instructions are asked about once for each caller.
        let found = self.resolutions.binary_search_by_key(&site.offset, |it| it.0);
        let position = found.unwrap_or_else(|position| {
            self.resolutions.insert(position, (site.offset, Box::default()));
            position
        });
        Some(Address::of(&*self.resolutions[position].1))
    }
}
