//! One thread's means to expand nodes.

use hashbrown::{HashMap, HashSet};
use vm_classfile::link::{Declaration, Member, Members};
use vm_classfile::verify::Verifier;
use vm_classfile::{Hierarchy, JavaStr, PoolIndex};

use super::flags::Flags;
use super::graph::Node;
use crate::sweep::gate::services::Providers;
use crate::sweep::link::{Copies, Keeper};
use crate::sweep::verify::all_problems;
use crate::sweep::{ClassId, Classes, Problem};

/// What the JDK can call on an object of the program that has one of its types.
pub(super) struct Callbacks {
    pub methods: Vec<Member<ClassId>>,
    /// The one method of a functional interface. Other types gain methods that no older class has.
    pub functional: Option<Member<ClassId>>,
}

/// What a thread keeps from node to node.
#[derive(Default)]
pub(super) struct Memory {
    verifier: Verifier,
    pub copies: Copies,
    /// The bootstrap methods of the class that was last asked about.
    pub rows: Option<(ClassId, Vec<Vec<PoolIndex>>)>,
    pub callbacks: HashMap<ClassId, Callbacks>,
    pub flags: Flags,
}

/// What code elsewhere does to guards that look sound where they stand.
#[derive(Default)]
pub(super) struct Doubts {
    /// The flags that another class writes.
    pub written: HashSet<Member<ClassId>>,
    pub thrown: HashSet<Keeper>,
    /// The handlers that may get their error.
    pub needed: HashSet<(Node, usize)>,
    /// So many have come up one after the other that all is doubted.
    pub are_total: bool,
}

impl Doubts {
    pub(super) fn is_written(&self, flag: &Member<ClassId>) -> bool {
        self.written.contains(flag) || self.are_total && !flag.flags().is_final()
    }

    pub(super) fn is_thrown(&self, keeper: &Keeper) -> bool {
        self.are_total || self.thrown.contains(keeper)
    }

    pub(super) fn is_needed(&self, method: &Node, handler: usize) -> bool {
        self.are_total || self.needed.contains(&(method.clone(), handler))
    }
}

pub(super) struct Explorer<'a> {
    pub classes: Classes<'a>,
    pub memory: &'a mut Memory,
    pub providers: &'a Providers,
    pub doubts: &'a Doubts,
}

impl Explorer<'_> {
    /// Verifies a class, as `java` does before it runs any of its code.
    pub(super) fn prepare(&mut self, class: ClassId) -> Result<(), Problem> {
        let world = self.classes.world;
        let verified = match world.slot(class).verified.get() {
            _ if self.classes.is_from_jdk(class) => None,
            Some(known) => known.as_deref(),
            None => {
                let file = self.classes.file(class)?;
                self.classes.verify(&mut self.memory.verifier, class, file)
            }
        };
        let first = verified.and_then(|it| all_problems(world, class, it).into_iter().next());
        first.map_or(Ok(()), |problem| Err(problem.met_in(world.name(class))))
    }

    pub(super) fn methods<'s>(
        &'s self,
        class: &'s ClassId,
    ) -> impl Iterator<Item = (Member<ClassId>, Declaration<'s>)> {
        (0..).map_while(|position| {
            let method = self.classes.method(class, position)?;
            Some((Member::new(*class, position, method.flags), method))
        })
    }

    pub(super) fn initializer(&self, class: ClassId) -> Option<usize> {
        self.classes.find_method(&class, JavaStr::new(b"<clinit>"), JavaStr::new(b"()V"))
    }

    /// The class and its superclasses, as far as they are the program's.
    pub(super) fn own_lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |it| self.classes.superclass(it))
            .take_while(|&it| !self.classes.is_from_jdk(it))
    }
}
