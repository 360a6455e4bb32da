//! The name, the descriptor and the flags of a member.

use crate::flags::AccessFlags;
use crate::string::JavaStr;

/// What a class says about one of its fields or methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration<'a> {
    /// Its name.
    pub name: JavaStr<'a>,
    /// Its descriptor.
    pub descriptor: JavaStr<'a>,
    /// Its access flags.
    pub flags: AccessFlags,
}

impl<'a> Declaration<'a> {
    /// A member from the VM's own metadata, or one that it injects.
    #[inline]
    pub const fn new(name: JavaStr<'a>, descriptor: JavaStr<'a>, flags: AccessFlags) -> Self {
        Self { name, descriptor, flags }
    }
}
