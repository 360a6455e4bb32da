//! Verifying in HotSpot's order: the superclass, the interfaces, then the class's own methods.
//!
//! A worker waits while another verifies the class that it needs. That one only defines other
//! classes meanwhile, for which nobody waits, so there is no deadlock.

use std::convert::Infallible;
use std::ops::ControlFlow;

use hashbrown::HashSet;
use vm_classfile::verify::Verifier;
use vm_classfile::{ClassFile, Failure};

use super::classes::Classes;
use super::id::ClassId;
use super::inherited::{Inherited, Verified};
use super::observe::Event;
use super::problem::Problem;
use super::world::World;

/// All problems, the first being the one that HotSpot throws. A missing class is named once.
pub(super) fn all_problems(world: &World<'_>, class: ClassId, verified: &Verified) -> Vec<Problem> {
    let mut problems = world.problems_of(class, &verified.before);
    problems.extend_from_slice(&verified.own);
    let mut named = HashSet::new();
    problems.retain(|it| it.missing_class().is_none_or(|name| named.insert(name.to_owned())));
    problems
}

/// A class that waits for its supertypes.
struct Pending {
    class: ClassId,
    /// How many of the supertypes are dealt with.
    done: usize,
    inherited: Inherited,
}

impl Pending {
    fn new(class: ClassId, world: &World<'_>) -> Self {
        Self {
            class,
            done: 0,
            inherited: world.slot(class).defined.get().cloned().unwrap_or_default(),
        }
    }

    /// Takes in the supertypes that are verified, and gives the first that is not.
    fn next_unverified(&mut self, world: &World<'_>) -> Option<ClassId> {
        let shape = world.shape(self.class);
        for &supertype in shape.superclass.iter().chain(&shape.interfaces).skip(self.done) {
            match world.slot(supertype).verified.get() {
                _ if self.inherited.is_broken() => break,
                None => return Some(supertype),
                Some(Some(verified)) => self.inherited.absorb(&verified.passed_on),
                Some(None) => {}
            }
            self.done += 1;
        }
        None
    }
}

impl<'a> Classes<'a> {
    /// Verifies a class whose definition is not broken, with its supertypes. `None` if all is fine.
    pub(super) fn verify(
        &mut self,
        verifier: &mut Verifier,
        class: ClassId,
        file: &ClassFile<'_>,
    ) -> Option<&'a Verified> {
        let mut current = Pending::new(class, self.world);
        let mut waiting = Vec::new();
        loop {
            if let Some(supertype) = current.next_unverified(self.world) {
                waiting.push(std::mem::replace(&mut current, Pending::new(supertype, self.world)));
            } else if let Some(subtype) = waiting.pop() {
                let ready = std::mem::replace(&mut current, subtype);
                self.verify_once(verifier, ready, None);
            } else {
                return self.verify_once(verifier, current, Some(file));
            }
        }
    }

    fn verify_once(
        &mut self,
        verifier: &mut Verifier,
        Pending { class, inherited, .. }: Pending,
        file: Option<&ClassFile<'_>>,
    ) -> Option<&'a Verified> {
        let slot = self.world.slot(class);
        let verified = slot.verified.get_or_init(|| {
            let is_loaded = slot.defined.get().is_some_and(|it| it.first().is_none());
            let own = match file {
                _ if inherited.is_broken() || !is_loaded => None,
                Some(file) => Some(self.verify_methods(verifier, class, file)),
                None => self.file_again(class).map(|it| self.verify_methods(verifier, class, &it)),
            };
            Verified::new(class, inherited, own.unwrap_or_default())
        });
        verified.as_deref()
    }

    fn verify_methods(
        &mut self,
        verifier: &mut Verifier,
        class: ClassId,
        file: &ClassFile<'_>,
    ) -> Vec<Problem> {
        let (options, mut problems) = (self.options(class), Vec::new());
        self.scratch.listeners.tell(Event::VerifyStarted { name: file.name() });
        let ControlFlow::<Infallible>::Continue(()) =
            verifier.verify_each(file, &class, self, options, |method, failure| {
                problems.push(Failure::<Problem>::flatten(failure).in_method(method));
                ControlFlow::Continue(())
            });
        self.scratch.listeners.tell(Event::VerifyFinished { problems: problems.len() });
        problems
    }
}
