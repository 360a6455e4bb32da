//! What the linker needs of a class, so that its file need not be kept.

use std::sync::Arc;

use vm_classfile::{ClassFile, JavaString, Version};

use crate::sweep::members::Members;
use crate::sweep::world::Slot;

#[derive(Default)]
pub(super) struct Declarations {
    pub version: Version,
    pub nest_host: Option<JavaString>,
    /// Sorted.
    pub nest_members: Box<[JavaString]>,
    /// Shared with the checks of subclasses.
    pub members: Arc<Members>,
}

impl Declarations {
    pub(super) fn of(file: &ClassFile<'_>, slot: &Slot) -> Self {
        let mut nest_members: Box<[_]> = file.nest_members().map(JavaString::from).collect();
        nest_members.sort_unstable();
        let nest_host = file.nest_host().map(JavaString::from);
        let members = Arc::clone(slot.members.get_or_init(|| Arc::new(Members::of(file))));
        Self { version: file.version(), nest_host, nest_members, members }
    }
}
