//! What is known of one class. Each cell is written once, by the worker that needs it first.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashSet;
use vm_classfile::{AccessFlags, JavaString, Lineage, OwnedClass};

use super::id::ClassId;
use super::inherited::{Inherited, Verified};
use super::linked::Linked;
use super::members::Members;
use super::modules::Module;

/// A class, with a cell for the result of each stage. These are much of a sweep's memory.
#[derive(Default)]
pub(super) struct Slot {
    /// That of its entry on the class path.
    pub position: u32,
    /// Set before `defined`, unless the class is broken by then.
    pub shape: OnceLock<Shape>,
    pub defined: OnceLock<Inherited>,
    /// `None` inside if the class and its supertypes are fine.
    pub verified: OnceLock<Option<Box<Verified>>>,
    /// The file of a class that was loaded for another's sake, until its own turn is over.
    early_file: Mutex<Option<OwnedClass>>,
    extras: OnceLock<Box<Extras>>,
}

/// The cells that verifying leaves empty for most classes.
#[derive(Default)]
pub(super) struct Extras {
    /// Set before the shape, if the class is sealed.
    pub permitted: OnceLock<Box<HashSet<JavaString>>>,
    pub members: OnceLock<Arc<Members>>,
    pub lineage: OnceLock<Box<Lineage<ClassId>>>,
    pub linked: OnceLock<Box<Linked>>,
    /// The file of a class that a backend has asked for.
    pub pinned_file: OnceLock<OwnedClass>,
}

impl Slot {
    pub(super) fn at(position: usize) -> Self {
        Self { position: position as u32, ..Self::default() }
    }

    #[inline]
    pub(super) fn extras(&self) -> &Extras {
        self.extras.get_or_init(Box::default)
    }

    pub(super) fn early_file(&self) -> MutexGuard<'_, Option<OwnedClass>> {
        self.early_file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The parsed file, if it is still in memory.
    pub(super) fn kept_file(&self) -> Option<OwnedClass> {
        let pinned = self.extras.get().and_then(|extras| extras.pinned_file.get());
        pinned.cloned().or_else(|| self.early_file().clone())
    }
}

/// What the checks of other classes ask about a class all the time.
pub(super) struct Shape {
    pub flags: AccessFlags,
    pub module: Module,
    pub is_sealed: bool,
    pub has_final_methods: bool,
    pub superclass: Option<ClassId>,
    /// The nearest superclass that has final methods.
    pub superclass_with_final_methods: Option<ClassId>,
    pub interfaces: Box<[ClassId]>,
}
