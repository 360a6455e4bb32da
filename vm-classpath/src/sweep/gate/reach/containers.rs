//! What the containers Sisu and Plexus make, and what they miss.

use vm_classfile::link::Members;
use vm_classfile::{Hierarchy, JavaString};

use super::explorer::Explorer;
use super::graph::{Expansion, Holder};
use super::receivers::Receivers;
use crate::sweep::gate::components::{Component, Index, Requirement};
use crate::sweep::gate::services;
use crate::sweep::world::Loader;
use crate::sweep::{ClassId, Problem, ProblemKind};

/// A component that can be made, with the position of the entry that lists it.
struct Listed {
    class: ClassId,
    requirements: Vec<Requirement>,
    position: usize,
}

impl Explorer<'_> {
    /// A container calls whichever constructor it likes.
    pub(super) fn components(&mut self, index: Index, expansion: &mut Expansion) {
        for Listed { class, .. } in self.listed(index, expansion) {
            let constructors = self.methods(&class).filter(|it| it.1.name == "<init>");
            self.make(class, &Vec::from_iter(constructors.map(|it| it.0)), expansion);
        }
    }

    /// The problem of each requirement that none of the program's objects can meet. A jar that only
    /// supplies components leaves no other trace when it is gone.
    pub(super) fn unmet_requirements(&mut self, index: Index, objects: &Receivers) -> Expansion {
        let mut expansion = Expansion::default();
        for Listed { class, requirements, position } in
            self.listed(index, &mut Expansion::default())
        {
            for requirement in requirements {
                if self.single_role(class, &requirement).is_some_and(|it| !objects.have_type(it)) {
                    let (name, role) = (self.classes.name(&class), requirement.role.as_java_str());
                    let message =
                        format_args!("{name} requires {role}, and no component has that type");
                    let problem = Problem::new(ProblemKind::Provision, message)
                        .about(role)
                        .with_remedy("add the jar that has such a component");
                    expansion.meet(Holder::File(index.path().into(), position), problem);
                }
            }
        }
        expansion
    }

    /// `None` for a list or a map, which may stay empty, and for a class that can be made as it is.
    fn single_role(&mut self, class: ClassId, requirement: &Requirement) -> Option<ClassId> {
        let Requirement { field, role, .. } = requirement;
        let descriptor = JavaString::from(format!("L{role};"));
        self.own_lineage(class).find_map(|it| {
            self.classes.find_field(&it, field.as_java_str(), descriptor.as_java_str())
        })?;
        let role = services::load(&mut self.classes, role.as_java_str()).ok()?;
        (self.classes.flags(&role).is_abstract() && !self.classes.is_from_jdk(role)).then_some(role)
    }

    /// A container passes over a name that is no class. One that is broken goes to `problems`.
    fn listed(&mut self, index: Index, problems: &mut Expansion) -> Vec<Listed> {
        let (world, mut listed) = (self.classes.world, Vec::new());
        let sources = world.sources().iter().enumerate();
        for (position, source) in sources.filter(|it| it.1.loader == Loader::Application) {
            let holder = || Holder::File(index.path().into(), position);
            let components = index.components(source.entry).unwrap_or_else(|error| {
                problems.meet(holder(), error.into());
                Vec::new()
            });
            for Component { class: name, requirements } in components {
                if matches!(world.find(Loader::Application, name.as_java_str()), Ok(None)) {
                    continue;
                }
                let loaded = services::load(&mut self.classes, name.as_java_str());
                match loaded.and_then(|it| self.prepare(it).map(|()| it)) {
                    Ok(class) if self.classes.flags(&class).is_abstract() => {}
                    Ok(class) => listed.push(Listed { class, requirements, position }),
                    Err(problem) => problems.meet(holder(), problem),
                }
            }
        }
        listed
    }
}
