//! Links whatever constant an instruction uses.

use super::call::Call;
use super::instruction::{Handle, WritableFinals};
use super::instruction::{link_call, link_field, link_new, resolve_method_handle};
use super::member::Member;
use super::members::{Linked, Members};
use super::resolve::{Type, resolve_class, resolve_descriptor};
use crate::attribute::Code;
use crate::instruction::Opcode;
use crate::pool::{HandleKind, Pool, Tag};
use crate::{CodeOffset, Method, PoolIndex, Result};

/// One use of a constant. Within a class, equal ones link alike, so it is a key for a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    index: PoolIndex,
    /// `ldc` stands for all that only resolve the constant.
    opcode: Opcode,
    writable: WritableFinals,
}

/// A place in a method's code that uses a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// That of the instruction, or of the handler that catches a class.
    pub offset: CodeOffset,
    /// `None` for a handler.
    pub opcode: Option<Opcode>,
    /// What it uses.
    pub used: Use,
}

impl Site {
    /// The sites of a method: its instructions in order, and then its handlers.
    #[inline]
    pub fn all<'a>(
        method: Method<'a>,
        code: &Code<'a>,
    ) -> impl Iterator<Item = Result<Self>> + use<'a> {
        let writable = WritableFinals::of(method);
        let instructions = code.instructions().filter_map(move |instruction| {
            let site = instruction.map(|it| {
                let used = Use::new(it.pool_index()?, it.opcode, writable);
                Some(Self { offset: it.offset, opcode: Some(it.opcode), used })
            });
            site.transpose()
        });
        instructions.chain(code.handlers().filter_map(|handler| {
            let used = Use::constant(handler.catch_type?);
            Some(Ok(Self { offset: handler.target, opcode: None, used }))
        }))
    }
}

impl Use {
    /// The use by an instruction, in a method that may write these final fields.
    #[inline]
    pub fn new(index: PoolIndex, opcode: Opcode, writable: WritableFinals) -> Self {
        use Opcode::*;
        match opcode {
            Putfield | Putstatic => Self { index, opcode, writable },
            Getfield | Getstatic | New | Invokevirtual | Invokespecial | Invokestatic
            | Invokeinterface => Self { index, opcode, writable: WritableFinals::None },
            _ => Self::constant(index),
        }
    }

    /// A use that only resolves the constant, as by `ldc`, a handler or a bootstrap method.
    #[inline]
    pub fn constant(index: PoolIndex) -> Self {
        Self { index, opcode: Opcode::Ldc, writable: WritableFinals::None }
    }

    /// The constant.
    #[inline]
    pub fn index(self) -> PoolIndex {
        self.index
    }

    /// A number below 16 that differs among the uses of one constant.
    #[inline]
    pub fn manner(self) -> u8 {
        match self.opcode {
            Opcode::Getfield | Opcode::Invokevirtual | Opcode::New => 1,
            Opcode::Getstatic | Opcode::Invokestatic => 2,
            Opcode::Invokespecial => 3,
            Opcode::Putfield | Opcode::Invokeinterface => 4 + self.writable as u8,
            Opcode::Putstatic => 8 + self.writable as u8,
            _ => 0,
        }
    }
}

/// What a [`Use`] links to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolved<C> {
    /// A class or an array that is only named.
    Type(Type<C>),
    /// The class of which `new` makes an instance.
    New(C),
    /// A field, also through a method handle.
    Field(Member<C>),
    /// A call, also through a method handle.
    Call(Call<C>),
    /// A number or a string; or a method type or a dynamic constant, whose classes are resolved.
    Other,
}

/// Links one use of a constant in the pool of `from`.
///
/// For a dynamic constant or a call site it resolves the descriptor. The bootstrap method and its
/// arguments are constants of their own. A handle on the constructor of an abstract class fails
/// here, although it throws only when it is called.
pub fn link_constant<V: Members>(
    vm: &mut V,
    from: &V::Class,
    pool: Pool<'_>,
    Use { index, opcode, writable }: Use,
) -> Linked<Resolved<V::Class>, V> {
    Ok(match pool.tag(index) {
        Some(Tag::Class) if opcode == Opcode::New => {
            Resolved::New(link_new(vm, from, pool.class_name(index)?)?)
        }
        Some(Tag::Class) => Resolved::Type(resolve_class(vm, from, pool.class_name(index)?)?),
        Some(Tag::Fieldref) => {
            Resolved::Field(link_field(vm, from, opcode, pool.member(index)?, writable)?)
        }
        Some(Tag::Methodref | Tag::InterfaceMethodref) => {
            Resolved::Call(link_call(vm, from, opcode, pool.member(index)?)?)
        }
        Some(Tag::MethodHandle) => {
            let (kind, member) = pool.method_handle(index)?;
            let handle = resolve_method_handle(vm, from, kind, member)?;
            if kind == HandleKind::NewInvokeSpecial {
                link_new(vm, from, member.class)?;
            }
            match handle {
                Handle::Field(field) => Resolved::Field(field),
                Handle::Call(call) => Resolved::Call(call),
            }
        }
        Some(Tag::MethodType) => {
            resolve_descriptor(vm, from, pool.method_type(index)?)?;
            Resolved::Other
        }
        Some(Tag::Dynamic | Tag::InvokeDynamic) => {
            resolve_descriptor(vm, from, pool.dynamic(index)?.descriptor)?;
            Resolved::Other
        }
        _ => Resolved::Other,
    })
}
