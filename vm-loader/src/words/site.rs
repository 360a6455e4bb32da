//! What was being resolved.

use vm_classfile::Method;
use vm_classfile::instruction::Opcode;
use vm_classfile::pool::MemberRef;

use crate::handle::Class;

pub(crate) enum Use<'a, V> {
    Class { from: Class<V> },
    Member(&'a MemberUse<'a, V>),
}

pub(crate) struct MemberUse<'a, V> {
    pub from: Class<V>,
    /// The class that the reference names.
    pub named: Class<V>,
    pub opcode: Opcode,
    pub reference: MemberRef<'a>,
    /// The method that has the instruction, which matters for a final field.
    pub user: Option<Method<'a>>,
}
