//! What the linker needs of a class, so that its file need not be kept.

use vm_classfile::{ClassFile, JavaString, Version};

use crate::sweep::members::Members;

#[derive(Default)]
pub(super) struct Declarations {
    pub version: Version,
    pub nest_host: Option<JavaString>,
    /// Sorted.
    pub nest_members: Box<[JavaString]>,
    pub members: Members,
}

impl Declarations {
    pub(super) fn of(file: &ClassFile<'_>) -> Self {
        let mut nest_members: Box<[_]> = file.nest_members().map(JavaString::from).collect();
        nest_members.sort_unstable();
        let nest_host = file.nest_host().map(JavaString::from);
        Self { version: file.version(), nest_host, nest_members, members: Members::of(file) }
    }
}
