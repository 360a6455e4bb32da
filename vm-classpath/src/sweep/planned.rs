//! A class that a sweep covers, with its number.

use std::fmt;

use vm_classfile::JavaStr;

use super::id::ClassId;
use super::world::World;
use crate::Entry;

/// A class that is to be judged.
#[derive(Clone, Copy, Debug)]
pub(super) struct Job {
    pub number: u32,
    pub class: ClassId,
}

impl Job {
    pub(super) fn number(self) -> usize {
        self.number as usize
    }
}

/// One class of a [`Plan`](super::Plan).
#[derive(Clone, Copy)]
pub struct PlannedClass<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) job: Job,
}

impl<'a> PlannedClass<'a> {
    /// Its number. Classes count from 1, target by target and in sorted order within each.
    pub fn number(&self) -> usize {
        self.job.number()
    }

    /// Its internal name.
    pub fn name(&self) -> JavaStr<'a> {
        self.world.name(self.job.class)
    }

    /// The entry that has it.
    pub fn source(&self) -> &'a dyn Entry {
        self.world.source(self.job.class).entry
    }

    /// Its module, in an image or a jmod.
    pub fn module(&self) -> Option<&'a str> {
        self.world.listing(self.job.class)?.module()
    }

    /// The module of the JDK that owns its package, if it is not the JDK's own class. `java -cp`
    /// would look for it there alone.
    pub fn rival_module(&self) -> Option<&'a str> {
        self.world.rival_module(self.job.class)
    }
}

impl fmt::Debug for PlannedClass<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("PlannedClass").field(&self.number()).field(&self.name()).finish()
    }
}
