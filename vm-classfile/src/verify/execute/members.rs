//! The instructions that use constants, fields and methods.

use super::operands::underflow;
use super::{Driver, Flow, Machine, Rules, Window};
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{Operand, Site, Wanted};
use crate::instruction::Opcode;
use crate::pool::{Tag, tag_set};
use crate::reader::u16_at;
use crate::verify::context::{Context, Member, Signature};
use crate::verify::oracle::FieldSearch;
use crate::verify::ty::Type;
use crate::{PoolIndex, Result};

pub(in crate::verify) const FIELD: u32 = tag_set(&[Tag::Fieldref]);

/// What an invoke instruction calls.
#[derive(Clone, Copy)]
pub(in crate::verify) struct Callee {
    pub member: Member,
    pub signature: Signature,
    pub is_constructor: bool,
}

impl<D: Driver> Machine<'_, D> {
    #[inline(always)]
    pub(super) fn load_constant(&mut self, index: PoolIndex, wide: bool) -> Result<()> {
        if self.cx.pool.has(index, Tag::String) && !wide {
            return self.push(Type::STRING);
        }
        let ty = constant_type(&mut self.cx, index, wide)?;
        self.push_value(ty)
    }

    #[inline(always)]
    pub(super) fn new_object(&mut self, at: usize, class: PoolIndex) -> Result<()> {
        instance_type(&mut self.cx, class)?;
        let made = Type::uninitialized(at);
        if self.driver.rules() != Rules::Checking {
            // An object from an earlier round of a loop must not pass for this one.
            let again = self.frame.operands().contains(&made);
            ensure!(!again, NewAgain);
            self.replace(made, Type::TOP)?;
        }
        self.push(made)
    }

    #[inline(always)]
    pub(super) fn get_static(&mut self, index: PoolIndex) -> Result<()> {
        let value = self.cx.field_type(self.cx.member(index, FIELD)?.descriptor)?;
        self.push_value(value)
    }

    pub(super) fn put_static(&mut self, index: PoolIndex) -> Result<()> {
        let value = self.cx.field_type(self.cx.member(index, FIELD)?.descriptor)?;
        self.pop_value(value)
    }

    #[inline(always)]
    pub(super) fn get_field(&mut self, index: PoolIndex) -> Result<()> {
        let (field, class, value) = self.instance_field(index)?;
        let object = self.pop()?;
        self.receiver(field, class, object)?;
        self.push_value(value)
    }

    pub(super) fn put_field(&mut self, index: PoolIndex) -> Result<()> {
        let (field, class, value) = self.instance_field(index)?;
        // Inference looks at the object first, which decides what is found missing first.
        let stored = if self.driver.rules() == Rules::Inference && value.is_reference() {
            // HotSpot's inference makes the exception for `this` for both operands.
            let found = self.pop()?;
            if self.is_early_this(found, field, class)? { self.cx.this } else { found }
        } else {
            self.pop_value(value).map(|()| value)?
        };
        if stored.is_reference() != value.is_reference() {
            return Err(self.mismatch(Operand::FieldValue, value, stored));
        }
        let object = self.pop()?;
        if !self.is_early_this(object, field, class)? {
            self.receiver(field, class, object)?;
        }
        self.require(Operand::FieldValue, stored, value)
    }

    /// A constructor may set its own class's fields before it calls another.
    #[inline(always)]
    fn is_early_this(&mut self, operand: Type, field: Member, class: Type) -> Result<bool> {
        let is_own = operand == Type::UNINITIALIZED_THIS && class == self.cx.this;
        Ok(is_own && self.declares_field(field)?)
    }

    fn declares_field(&mut self, field: Member) -> Result<bool> {
        let (class, pool) = (self.cx.class, self.cx.pool);
        let (name, descriptor) = (pool.text(field.name), pool.text(field.descriptor));
        self.cx.spend(search_cost(class.fields().len(), name.len() + descriptor.len()))?;
        Ok(class.find_field(name, descriptor).is_some())
    }

    /// The field, its class and its type.
    #[inline(always)]
    fn instance_field(&mut self, index: PoolIndex) -> Result<(Member, Type, Type)> {
        let field = self.cx.member(index, FIELD)?;
        let class = self.cx.class_of(field)?;
        ensure!(
            !class.is_array() || self.driver.rules() != Rules::Checking,
            FieldOfArray(self.cx.type_name(class))
        );
        Ok((field, class, self.cx.field_type(field.descriptor)?))
    }

    /// Checks the object on which a field or a virtual method is used.
    #[inline(always)]
    fn receiver(&mut self, member: Member, class: Type, object: Type) -> Result<()> {
        self.require(Operand::Receiver, object, class)?;
        if object != self.cx.this && class != self.cx.this && self.is_protected(member, class)? {
            return self.protected_receiver(member.name, class, object);
        }
        Ok(())
    }

    #[inline(always)]
    fn is_protected(&mut self, member: Member, class: Type) -> Result<bool> {
        let checking = self.driver.rules() == Rules::Checking;
        let search = if checking { FieldSearch::AllSupertypes } else { FieldSearch::Superclasses };
        self.cx.is_protected(member, class, search)
    }

    /// Another package's protected member may be used only on this class's own instances.
    #[cold]
    fn protected_receiver(&mut self, name: PoolIndex, class: Type, object: Type) -> Result<()> {
        let (this, name) = (self.cx.this, self.cx.pool.text(name));
        // Any object passes for an interface, but here type checking makes an exception.
        let is_any_object = object == Type::OBJECT && self.driver.rules() == Rules::Checking;
        // An array's `clone` is public.
        let clones_array = class == Type::OBJECT && object.is_array() && name == "clone";
        if clones_array || !is_any_object && self.fits(object, this)? {
            return Ok(());
        }
        Err(self.cx.mismatch(Site::ProtectedReceiver(name.into(), self.frame.depth), this, object))
    }

    #[inline(always)]
    pub(super) fn invoke(&mut self, at: usize, opcode: Opcode, bytes: &Window) -> Result<Flow> {
        let callee = callee(&mut self.cx, opcode, bytes)?;
        let mut flow = Flow::Next;
        if self.driver.rules() == Rules::Inference {
            flow = self.arguments_by_inference(at, opcode, callee)?;
        } else {
            if opcode == Opcode::Invokespecial && !callee.is_constructor {
                self.special_class(callee.member)?;
            }
            self.pop_arguments(callee.signature)?;
            if !matches!(opcode, Opcode::Invokestatic | Opcode::Invokedynamic) {
                flow = self.pop_receiver(at, opcode, callee)?;
            }
        }
        if callee.signature.result != Type::VOID {
            self.push_value(callee.signature.result)?;
        }
        Ok(flow)
    }

    #[inline(always)]
    fn pop_arguments(&mut self, signature: Signature) -> Result<()> {
        let mut position = signature.slots().end;
        while position > signature.slots().start {
            position -= 1;
            let found = self.pop()?;
            self.require(Operand::Argument, found, self.cx.parameter(position))?;
        }
        Ok(())
    }

    /// Inference checks the kinds of all operands, then the receiver, then the arguments from the
    /// left. The order decides what is found missing.
    fn arguments_by_inference(
        &mut self,
        at: usize,
        opcode: Opcode,
        callee: Callee,
    ) -> Result<Flow> {
        let slots = callee.signature.slots();
        let first = self.frame.depth.checked_sub(slots.len()).ok_or_else(underflow)?;
        for (argument, position) in (first..self.frame.depth).zip(slots.clone()).rev() {
            let (found, expected) = (self.frame.stack[argument], self.cx.parameter(position));
            if found != expected && !(found.is_reference() && expected.is_reference()) {
                return Err(self.mismatch(Operand::Argument, expected, found));
            }
        }
        self.frame.depth = first;
        let flow = match opcode {
            Opcode::Invokestatic => Flow::Next,
            _ => self.pop_receiver(at, opcode, callee)?,
        };
        for (argument, position) in (first..).zip(slots) {
            self.require(
                Operand::Argument,
                self.frame.stack[argument],
                self.cx.parameter(position),
            )?;
        }
        Ok(flow)
    }

    #[inline(always)]
    fn pop_receiver(&mut self, at: usize, opcode: Opcode, callee: Callee) -> Result<Flow> {
        let class = self.cx.class_of(callee.member)?;
        let object = self.pop()?;
        match opcode {
            Opcode::Invokevirtual => self.receiver(callee.member, class, object)?,
            Opcode::Invokeinterface => self.require(Operand::Receiver, object, class)?,
            _ if callee.is_constructor => {
                self.construct(at, callee.member, class, object)?;
                return Ok(Flow::Initialized(object));
            }
            _ => {
                if self.driver.rules() == Rules::Inference {
                    self.require(Operand::Receiver, object, class)?;
                }
                self.require(Operand::OwnReceiver, object, self.cx.this)?;
            }
        }
        Ok(Flow::Next)
    }

    /// `invokespecial` reaches this class, its superclasses and its direct superinterfaces.
    fn special_class(&mut self, method: Member) -> Result<()> {
        let class = self.cx.class_of(method)?;
        let name = self.cx.pool.class_name(method.class)?;
        if class == self.cx.this || class == self.cx.superclass {
            return Ok(());
        }
        self.cx.spend(search_cost(self.cx.class.interfaces().len(), name.len()))?;
        if self.cx.class.interface_names().any(|direct| direct == name) {
            return Ok(());
        }
        ensure!(self.fits(self.cx.this, class)?, NoSupertype(name.into()));
        let is_interface = match class.class_name().filter(|_| class != Type::OBJECT) {
            Some(class) => self.cx.oracle.is_interface(&mut self.cx.memory.names, class)?,
            None => false,
        };
        ensure!(!is_interface, IndirectInterface(name.into()));
        Ok(())
    }

    fn construct(
        &mut self,
        at: usize,
        constructor: Member,
        class: Type,
        object: Type,
    ) -> Result<()> {
        let initialized = if object == Type::UNINITIALIZED_THIS {
            if class != self.cx.this && class != self.cx.superclass {
                return Err(self.cx.mismatch(Site::OwnConstructor, self.cx.superclass, class));
            }
            self.cx.this
        } else if let Some(site) = object.allocation_site() {
            let constant = PoolIndex(u16_at(self.code, site + 1));
            let made = self.cx.class_type(constant)?;
            if made != class {
                return Err(self.cx.mismatch(Site::Constructor(constant), made, class));
            }
            // Only a superclass has a protected constructor here, and its instance is never ours.
            ensure!(
                !self.is_protected(constructor, class)?,
                ProtectedConstructor(constructor.class, self.cx.type_name(class))
            );
            made
        } else {
            return Err(self.unfit(Operand::Receiver, Wanted::Uninitialized, object));
        };
        self.driver.before_change(&mut self.cx, &self.frame, at, Some(object))?;
        self.replace(object, initialized)?;
        if object == Type::UNINITIALIZED_THIS {
            self.frame.this_uninitialized = false;
            self.frame.version = self.frame.version.wrapping_add(1);
        }
        Ok(())
    }
}

/// The steps that it takes to compare a text with this many others. Names can have 64 KiB.
fn search_cost(candidates: usize, text_length: usize) -> usize {
    candidates * (1 + text_length / 16)
}

/// What an invoke instruction calls, if it keeps the rules that do not depend on types.
#[inline(always)]
pub(in crate::verify) fn callee(
    cx: &mut Context<'_>,
    opcode: Opcode,
    bytes: &Window,
) -> Result<Callee> {
    let tags = match opcode {
        Opcode::Invokeinterface => const { tag_set(&[Tag::InterfaceMethodref]) },
        Opcode::Invokedynamic => const { tag_set(&[Tag::InvokeDynamic]) },
        Opcode::Invokespecial | Opcode::Invokestatic if cx.release >= 8 => {
            const { tag_set(&[Tag::Methodref, Tag::InterfaceMethodref]) }
        }
        _ => const { tag_set(&[Tag::Methodref]) },
    };
    let member = cx.member(PoolIndex(u16_at(bytes, 1)), tags)?;
    let signature = cx.signature(member.descriptor)?;
    if matches!(opcode, Opcode::Invokeinterface | Opcode::Invokedynamic) {
        let (count, slots) = (usize::from(bytes[3]), signature.slots().len() + 1);
        let expected = if opcode == Opcode::Invokeinterface { slots } else { 0 };
        ensure!(count == expected, ArgumentCount(count, expected));
        ensure!(bytes[4] == 0, LastByte);
    }
    let is_constructor = cx.pool.initial(member.name) == b'<';
    if is_constructor {
        let name = cx.pool.text(member.name);
        ensure!(
            opcode == Opcode::Invokespecial && name == "<init>",
            CallsSpecialName(opcode, name.into())
        );
    }
    Ok(Callee { member, signature, is_constructor })
}

/// What `ldc` or, if `wide`, `ldc2_w` pushes.
pub(in crate::verify) fn constant_type(
    cx: &mut Context<'_>,
    index: PoolIndex,
    wide: bool,
) -> Result<Type> {
    let ty = match cx.pool.tag(index) {
        Some(Tag::String) => Type::STRING,
        Some(Tag::Integer) => Type::INT,
        Some(Tag::Float) => Type::FLOAT,
        Some(Tag::Long) => Type::LONG,
        Some(Tag::Double) => Type::DOUBLE,
        Some(Tag::Class) if cx.release >= 5 => Type::CLASS,
        Some(Tag::MethodHandle) => Type::METHOD_HANDLE,
        Some(Tag::MethodType) => Type::METHOD_TYPE,
        Some(Tag::Dynamic) => {
            cx.field_type(cx.member(index, tag_set(&[Tag::Dynamic]))?.descriptor)?
        }
        _ => return Err(cx.wrong_constant(index)),
    };
    if ty.is_wide() == wide { Ok(ty) } else { Err(cx.wrong_constant(index)) }
}

/// The class of which `new` makes an instance.
#[inline]
pub(in crate::verify) fn instance_type(cx: &mut Context<'_>, class: PoolIndex) -> Result<Type> {
    let ty = cx.class_type(class)?;
    ensure!(!ty.is_array(), NewArray(cx.type_name(ty)));
    Ok(ty)
}
