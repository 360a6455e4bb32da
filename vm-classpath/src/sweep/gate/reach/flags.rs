//! Fields that may say whether an optional library is there, and what is known about them.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::link::Member;
use vm_classfile::{AccessFlags, JavaStr};

use crate::sweep::link::{May, Routine};
use crate::sweep::{ClassId, Classes};

/// A method, and how it is to be run. The answer depends on nothing else, so not on the thread.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub class: ClassId,
    pub position: usize,
    pub arguments: Vec<May>,
    pub depth: usize,
    pub is_thorough: bool,
}

impl Question {
    pub(super) fn about(class: ClassId, position: usize, depth: usize) -> Self {
        Self { class, position, arguments: Vec::new(), depth, is_thorough: false }
    }
}

#[derive(Default)]
pub(super) struct Summary {
    /// Nothing if it never returns.
    pub result: May,
    /// By the position of a flag of its class.
    pub stores: HashMap<usize, May>,
    pub met_absence: bool,
}

impl Summary {
    pub(super) fn always_fails(&self) -> bool {
        self.met_absence && self.result == May::NOTHING
    }

    pub(super) fn store(&mut self, flag: usize, may: May) {
        let stored = self.stores.entry(flag).or_default();
        *stored = *stored | may;
    }
}

/// For each flag of a class, the methods of the class that write it.
type Writers = HashMap<usize, Vec<usize>>;

#[derive(Default)]
pub(super) struct Flags {
    pub summaries: HashMap<Question, Option<Arc<Summary>>>,
    /// Those whose value was taken for known.
    pub trusted: HashSet<Member<ClassId>>,
    writers: HashMap<ClassId, Arc<Writers>>,
}

impl Flags {
    pub(super) fn writers(&mut self, classes: &Classes<'_>, class: ClassId) -> Arc<Writers> {
        let find = || {
            let mut writers = Writers::new();
            let file = classes.file(class).ok();
            let file = file.filter(|it| it.fields().any(|it| is_flag(it.descriptor(), it.flags())));
            for method in file.into_iter().flat_map(|it| it.methods()) {
                let routine = Routine { class, method };
                let writes = routine
                    .instructions()
                    .filter(|it| matches!(it.opcode, Opcode::Putstatic | Opcode::Putfield));
                for flag in writes.filter_map(|it| own_flag(routine, &it)) {
                    let known = writers.entry(flag).or_default();
                    known.extend(Some(method.position()).filter(|it| known.last() != Some(it)));
                }
            }
            Arc::new(writers)
        };
        self.writers.entry(class).or_insert_with(find).clone()
    }
}

pub(super) fn is_flag(descriptor: JavaStr<'_>, flags: AccessFlags) -> bool {
    has_flag_type(descriptor) && (flags.is_static() || flags.is_final())
}

fn has_flag_type(descriptor: JavaStr<'_>) -> bool {
    matches!(descriptor.as_bytes(), b"Z" | b"Ljava/lang/Boolean;" | b"Ljava/lang/Class;")
        || descriptor.as_bytes().starts_with(b"Ljava/lang/reflect/")
}

/// The position of the flag that an instruction uses, if it is one of the method's own class.
pub(super) fn own_flag(routine: Routine<'_>, it: &Instruction<'_>) -> Option<usize> {
    let (file, named) = (routine.method.class(), routine.pool().member(it.pool_index()?).ok()?);
    let is_own = has_flag_type(named.descriptor) && named.class == file.name();
    let field = is_own.then(|| file.find_field(named.name, named.descriptor))??;
    is_flag(named.descriptor, field.flags()).then(|| field.position())
}
