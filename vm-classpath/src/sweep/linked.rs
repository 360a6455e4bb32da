//! What the linker needs of a class, so that its file need not be kept.

use std::sync::{Arc, OnceLock};

use vm_classfile::link::{Ancestry, ClassLayout, LayoutOptions, Tables};
use vm_classfile::{ClassFile, JavaString, Version};

use super::id::ClassId;
use super::members::Members;

/// What has been asked about one class.
pub(super) struct Linked {
    pub declarations: Declarations,
    pub layout: OnceLock<(LayoutOptions, Arc<ClassLayout>)>,
    pub tables: OnceLock<Box<Tables<ClassId>>>,
    /// `None` inside for all but the largest hierarchies.
    pub ancestry: OnceLock<Option<Arc<Ancestry<ClassId>>>>,
}

impl Linked {
    pub(super) fn new(declarations: Declarations) -> Box<Self> {
        Box::new(Self {
            declarations,
            layout: OnceLock::new(),
            tables: OnceLock::new(),
            ancestry: OnceLock::new(),
        })
    }
}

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
    pub(super) fn of(file: &ClassFile<'_>, members: &OnceLock<Arc<Members>>) -> Self {
        let mut nest_members: Box<[_]> = file.nest_members().map(JavaString::from).collect();
        nest_members.sort_unstable();
        let nest_host = file.nest_host().map(JavaString::from);
        let members = Arc::clone(members.get_or_init(|| Arc::new(Members::of(file))));
        Self { version: file.version(), nest_host, nest_members, members }
    }
}
