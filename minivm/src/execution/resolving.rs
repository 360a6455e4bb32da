//! The slow path of the instructions that have a constant: it resolves one, does it, and has its op
//! do that from then on.

use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::link::Dispatch;

use super::linking::{Call, FieldUse, Loaded, Use, is_object_constructor, method_of};
use crate::model::{ClassExt, Code, Linked, MethodRef, Op, Slot, Storage};
use crate::state::{Registers, Result, Thread};

/// The op of an instruction, in its frame.
pub struct Step {
    pub site: Use,
    pub op: &'static Op,
    pub registers: Registers,
}

impl Step {
    /// Does the instruction, or gives the method that it calls.
    pub fn take(&self, thread: &mut Thread) -> Result<Option<MethodRef>> {
        use Opcode::*;
        let opcode = self.site.instruction.opcode;
        if !matches!(opcode, Checkcast | Instanceof) || self.registers.object(self.op.b).is_some() {
            self.op.set_tried();
        }
        let result = match opcode {
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic => {
                return self.call(thread).map(Some);
            }
            Putfield | Putstatic => return self.put(thread).map(|()| None),
            Checkcast => return self.check_cast(thread).map(|()| None),
            Getfield | Getstatic => self.get(thread)?,
            Instanceof => self.instance_of(thread)?.into(),
            New => self.new_object(thread)?,
            Newarray | Anewarray => self.new_array(thread)?,
            Multianewarray => self.new_multi_array(thread)?,
            _ => self.load_constant(thread)?,
        };
        self.registers.set(self.op.a, result);
        Ok(None)
    }

    fn resolve(&self, code: Code, c: u16, operand: u64) {
        if self.op.code() == Code::Unresolved {
            self.op.resolve(code, c, operand);
        }
    }

    fn is_static(&self) -> bool {
        matches!(self.site.instruction.opcode, Opcode::Getstatic | Opcode::Putstatic)
    }

    fn resolve_field(&self, code: Code, FieldUse { class, spot, .. }: FieldUse) {
        if !self.is_static() {
            self.resolve(code, spot.storage as u16, spot.offset.into());
        } else if self.site.can_rely_on(class) {
            self.resolve(
                code,
                spot.storage as u16,
                class.static_place(spot.offset).address() as u64,
            );
        }
    }

    fn get(&self, thread: &mut Thread) -> Result<Slot> {
        let field @ FieldUse { class, spot, is_volatile } = thread.link_field(&self.site)?;
        let code = match (self.is_static(), spot.storage.size(), is_volatile) {
            (true, 8, false) => Code::GetStatic64,
            (true, _, _) => Code::GetStatic,
            (false, 4, false) => Code::GetField32,
            (false, 8, false) => Code::GetField64,
            (false, _, _) => Code::GetField,
        };
        self.resolve_field(code, field);
        let place = match self.is_static() {
            true => class.static_place(spot.offset),
            false => thread.non_null(self.registers.object(self.op.b))?.place(spot.offset as usize),
        };
        Ok(place.load_volatile(spot.storage))
    }

    fn put(&self, thread: &mut Thread) -> Result<()> {
        let field @ FieldUse { class, spot, is_volatile } = thread.link_field(&self.site)?;
        let code = match (self.is_static(), spot.storage, is_volatile) {
            (true, _, true) => Code::PutStaticVolatile,
            (true, _, false) => Code::PutStatic,
            (false, _, true) => Code::PutVolatile,
            (false, Storage::Reference, _) => Code::PutReference,
            (false, Storage::Int | Storage::Float, _) => Code::PutField32,
            (false, Storage::Long | Storage::Double, _) => Code::PutField64,
            (false, _, _) => Code::PutField,
        };
        self.resolve_field(code, field);
        let value = self.registers.slot(self.op.a);
        if self.is_static() {
            class.static_place(spot.offset).store_volatile(spot.storage, value);
        } else {
            let object = thread.non_null(self.registers.object(self.op.b))?;
            object.place(spot.offset as usize).store_volatile(spot.storage, value);
            thread.remember(object);
        }
        Ok(())
    }

    /// The class of the operand, and the one that it is tested for. Null resolves nothing.
    fn tested(&self, thread: &mut Thread, code: Code) -> Result<Option<[crate::model::Class; 2]>> {
        let Some(class) = self.registers.object(self.op.b).map(|it| it.class()) else {
            return Ok(None);
        };
        let wanted = thread.link_class(&self.site)?;
        self.resolve(code, 0, Op::operand_for(wanted.record()));
        Ok(Some([class, wanted]))
    }

    fn check_cast(&self, thread: &mut Thread) -> Result<()> {
        match self.tested(thread, Code::Checkcast)? {
            Some([class, wanted]) if !class.is_subtype(wanted) => {
                Err(thread.throw_class_cast(class, wanted))
            }
            _ => Ok(()),
        }
    }

    fn instance_of(&self, thread: &mut Thread) -> Result<bool> {
        Ok(self
            .tested(thread, Code::Instanceof)?
            .is_some_and(|[class, wanted]| class.is_subtype(wanted)))
    }

    fn new_object(&self, thread: &mut Thread) -> Result<Slot> {
        let class = thread.link_class(&self.site)?;
        thread.initialize(class)?;
        if self.site.can_rely_on(class) {
            self.resolve(Code::New, 0, Op::operand_for(class.record()));
        }
        Ok(thread.new_object(class)?.slot())
    }

    fn new_array(&self, thread: &mut Thread) -> Result<Slot> {
        let class = thread.link_array(&self.site)?;
        let storage = class.elements().expect("it is an array class");
        self.resolve(Code::NewArray, storage as u16, Op::operand_for(class.record()));
        let length = thread.array_length(self.registers.get(self.op.b))?;
        Ok(thread.new_array(class, length)?.slot())
    }

    fn new_multi_array(&self, thread: &mut Thread) -> Result<Slot> {
        let Operands::MultiArray(_, dimensions) = self.site.instruction.operands else {
            unreachable!()
        };
        let lengths: Vec<i32> =
            (0..dimensions).map(|it| self.registers.get(self.op.b + u16::from(it))).collect();
        let class = thread.link_class(&self.site)?;
        Ok(thread.new_multi_array(class, &lengths)?.slot())
    }

    fn load_constant(&self, thread: &mut Thread) -> Result<Slot> {
        let constant = thread.link_constant(&self.site)?;
        match constant {
            Loaded::Number(number) => self.resolve(Code::Constant, 0, number.0),
            Loaded::Root(root) => self.resolve(Code::GetStatic64, 0, root.address() as u64),
        }
        Ok(constant.slot())
    }

    fn call(&self, thread: &mut Thread) -> Result<MethodRef> {
        let (call, arguments) =
            (thread.link_call(&self.site)?, self.registers.from(self.op.b.into()));
        let mut member = 0;
        match call {
            Call::Static(method) if self.site.can_rely_on(method.class) => {
                self.resolve(Code::InvokeStatic, 0, Op::operand_for(method));
            }
            Call::Static(_) => {}
            Call::Linked(link) => self.resolve_linked(link),
            Call::Adapter(linked @ &Linked { method, appendix }) => {
                appendix.inspect(|it| {
                    arguments.set(method.argument_slots as u16 - 1, it.read::<Slot>())
                });
                self.resolve(Code::InvokeAdapter, 0, Op::operand_for(linked));
            }
            Call::Basic => self.resolve(Code::InvokeBasic, 0, 0),
            Call::LinkTo(dispatch) => {
                let reference = self.site.method.file.class().pool().member(self.site.index());
                let descriptor = reference.and_then(|it| MethodDescriptor::parse(it.descriptor));
                member = descriptor.expect("it has been resolved").parameter_slots() as u16 - 1;
                let code = match dispatch {
                    Dispatch::Static => Code::LinkToStatic,
                    Dispatch::Direct => Code::LinkToSpecial,
                    _ => Code::LinkToVirtual,
                };
                self.resolve(code, member, 0);
            }
        }
        thread.target(call, member.into(), |thread, it| thread.hold_slot(arguments.slot(it as u16)))
    }

    fn resolve_linked(&self, link: &'static super::linking::CallLink) {
        let (call, id) =
            (link.call, |class: crate::model::Class| u64::from(class.record().id().0.get()));
        match (call.dispatch, link.slot.map(u16::try_from), call.interface) {
            _ if is_object_constructor(link) => self.resolve(Code::Construct, 0, 0),
            (Dispatch::Direct, _, None) => {
                self.resolve(Code::InvokeDirect, 0, Op::operand_for(method_of(link)))
            }
            (Dispatch::Virtual, Some(Ok(slot)), None) => self.resolve(Code::InvokeVirtual, slot, 0),
            (Dispatch::Interface, Some(Ok(slot)), named) => {
                let named = named.filter(|&it| it != call.holder).map_or(0, id);
                self.resolve(Code::InvokeInterface, slot, named << 32 | id(call.holder));
            }
            _ => self.resolve(Code::InvokeChecked, 0, Op::operand_for(link)),
        }
    }
}
