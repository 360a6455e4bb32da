//! The entries of a class's constant-pool cache.

use std::fmt;

use vm_classfile::instruction::Opcode;
use vm_classfile::link::{Call, Member};
use vm_classfile::{CodeOffset, PoolIndex};

use crate::error::Error;
use crate::handle::Class;
use crate::sync::Slot;
use crate::vm::Vm;

/// What a constant has been resolved to. It never changes.
pub(crate) enum Resolved<V: Vm> {
    Class(Class<V>),
    Field(FieldLink<Class<V>>),
    Call(LinkedCalls<V>),
    Made(V::Constant),
    Failed(Error),
}

/// A method reference means something else to each instruction. Most are used by only one.
pub(crate) struct LinkedCalls<V: Vm> {
    pub opcode: Opcode,
    pub link: CallLink<Class<V>>,
    /// What the VM has made for a signature-polymorphic call.
    pub adapter: Slot<Resolved<V>>,
    pub other: Slot<Resolved<V>>,
}

/// A resolved field. `C` is a [`Class`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldLink<C> {
    /// The field, and the class that declares it.
    pub field: Member<C>,
    /// Where it lies in an instance, or among that class's statics.
    pub offset: u32,
}

impl<V: Vm> FieldLink<Class<V>> {
    pub(crate) fn to(field: Member<Class<V>>) -> Self {
        let offset = field.class().layout().offset(field.position());
        Self { field, offset: offset.expect("each field is laid out") }
    }
}

/// A resolved call. `C` is a [`Class`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallLink<C> {
    /// The method, and how to dispatch on it.
    pub call: Call<C>,
    /// Its place in the receiver's vtable, or in the itable for `call.holder`.
    pub slot: Option<usize>,
}

/// A resolved field or call. `C` is a [`Class`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberLink<C> {
    /// A field.
    Field(FieldLink<C>),
    /// A call.
    Call(CallLink<C>),
}

/// One `invokedynamic` instruction. Each is linked for itself, even if they share a constant.
pub struct CallSite<V: Vm> {
    pub(crate) class: Class<V>,
    pub(crate) method: u16,
    pub(crate) offset: CodeOffset,
    pub(crate) index: PoolIndex,
    pub(crate) linked: Slot<Resolved<V>>,
}

impl<V: Vm> CallSite<V> {
    /// What it is linked to, if it is. This is one acquire load.
    #[inline]
    pub fn get(&self) -> Option<&V::Constant> {
        self.linked.get()?.made()
    }
}

impl<V: Vm> Resolved<V> {
    #[inline]
    pub(crate) fn made(&self) -> Option<&V::Constant> {
        if let Self::Made(constant) = self { Some(constant) } else { None }
    }

    /// What the VM has made for this entry, and for those that hang on it.
    pub(crate) fn all_made(&self) -> impl Iterator<Item = &V::Constant> {
        let chain = std::iter::successors(self.calls(), |it| it.other.get()?.calls());
        self.made().into_iter().chain(chain.filter_map(|it| it.adapter.get()?.made()))
    }

    fn calls(&self) -> Option<&LinkedCalls<V>> {
        if let Self::Call(calls) = self { Some(calls) } else { None }
    }
}

impl<V: Vm> fmt::Debug for CallSite<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("CallSite");
        out.field("method", &self.method).field("offset", &self.offset).finish_non_exhaustive()
    }
}
