//! Loading on demand: the sweep's driver of a [`Definition`], which takes supertypes from
//! write-once cells, and the [`Hierarchy`] that it both asks and serves.
//!
//! No worker waits for another here, so a circle of classes cannot make them deadlock. Two may
//! define the same class at once, and come to the same result.

use hashbrown::HashSet;
use vm_classfile::define::{Definition, Outline, circularity};
use vm_classfile::{AccessFlags, ClassFile, Failure, Hierarchy, JavaStr, JavaString, Lineage};

use super::classes::{Classes, read_with};
use super::id::ClassId;
use super::inherited::Inherited;
use super::modules::Module;
use super::observe::Event;
use super::problem::Problem;
use super::slot::Shape;
use crate::EntryKind;

/// A class that waits for its supertypes.
pub(super) struct Pending<'f> {
    class: ClassId,
    /// `None` if the class cannot be read.
    definition: Option<Definition<'f, ClassId>>,
    inherited: Inherited,
}

impl<'f> Pending<'f> {
    pub(super) fn new(class: ClassId, started: Result<Definition<'f, ClassId>, Problem>) -> Self {
        let mut inherited = Inherited::default();
        let definition = started.map_err(|problem| inherited.add(class, problem)).ok();
        Self { class, definition, inherited }
    }

    /// The file, if it has passed the format check.
    pub(super) fn file(&self) -> Option<&ClassFile<'f>> {
        self.definition.as_ref()?.file()
    }
}

impl<'a> Classes<'a> {
    /// Defines a class for another's sake, unless that is done.
    #[inline]
    pub(super) fn define(&mut self, class: ClassId) -> &'a Inherited {
        match self.world.slot(class).defined.get() {
            Some(known) => known,
            None => {
                let mut pending = self.read_early(class);
                self.complete(&mut pending)
            }
        }
    }

    /// Defines the supertypes depth first, on a stack of our own, as a hierarchy may be deep.
    pub(super) fn complete<'f>(&mut self, root: &mut Pending<'f>) -> &'a Inherited {
        let mut waiting: Vec<Pending<'f>> = Vec::new();
        let mut started = HashSet::new();
        loop {
            let Some(supertype) = self.next_undefined(waiting.last_mut().unwrap_or(root)) else {
                let Some(mut ready) = waiting.pop() else { return self.finish(root) };
                self.finish(&mut ready);
                continue;
            };
            if supertype == root.class || !started.insert(supertype) {
                let chain = [&*root].into_iter().chain(&waiting);
                let circle = self.circle(chain.skip_while(|it| it.class != supertype));
                waiting.last_mut().unwrap_or(root).inherited.absorb(&circle);
            } else {
                waiting.push(self.read_early(supertype));
            }
        }
    }

    fn read_early(&mut self, class: ClassId) -> Pending<'static> {
        let world = self.world;
        let started =
            self.start(class, |buffer| read_with(world, class, buffer), Definition::start_owned);
        // A class that is not swept has no turn at which its file is dropped, and an image
        // lends it again at little cost.
        let is_kept =
            world.listing(class).is_some() || self.source(class).kind() != EntryKind::Image;
        if is_kept && let Ok(Ok(outline)) = started.as_ref().map(Definition::outline) {
            *world.slot(class).early_file() = Some(outline.owned_file());
        }
        Pending::new(class, started)
    }

    /// Hands in the supertypes that are defined, and gives the first that is not.
    fn next_undefined(&mut self, pending: &mut Pending<'_>) -> Option<ClassId> {
        let Pending { class, definition, inherited } = pending;
        let definition = definition.as_mut()?;
        while let Some(name) = definition.needs().filter(|_| !inherited.is_broken()) {
            match self.find(*class, name) {
                Ok(supertype) => {
                    let Some(passed_on) = self.world.slot(supertype).defined.get() else {
                        return Some(supertype);
                    };
                    inherited.absorb(passed_on);
                    if !inherited.is_broken()
                        && let Err(error) = definition.resume(self, supertype)
                    {
                        inherited.add(*class, error.into());
                    }
                }
                Err(problem) => {
                    inherited.add(*class, problem);
                    definition.skip();
                }
            }
        }
        None
    }

    /// Blames the first name in the circle, wherever a worker has entered it.
    fn circle<'c, 'f: 'c>(
        &self,
        members: impl Iterator<Item = &'c Pending<'f>> + Clone,
    ) -> Inherited {
        let mut inherited = Inherited::default();
        members.clone().for_each(|member| inherited.absorb(&member.inherited));
        if let Some(first) = members.map(|it| it.class).min_by_key(|&it| self.world.name(it)) {
            inherited.add(first, circularity(self.world.name(first)).into());
        }
        inherited
    }

    fn finish(&mut self, pending: &mut Pending<'_>) -> &'a Inherited {
        let (class, mut inherited) = (pending.class, std::mem::take(&mut pending.inherited));
        if let Some(definition) = pending.definition.as_ref().filter(|_| !inherited.is_broken()) {
            let create = |classes: &mut Self, outline: Outline<'_, _>| {
                classes.world.slot(class).shape.get_or_init(|| classes.shape(class, &outline));
                Ok(class)
            };
            let finished = match inherited.first() {
                None => definition.finish(self, create).map_err(Failure::flatten),
                // What it has of supertypes may still fail to verify, so it gets a shape.
                Some(_) => definition.outline().map_err(Into::into).and_then(|it| create(self, it)),
            };
            if let Err(problem) = finished {
                inherited.add(class, problem);
            }
        }
        let from_jdk = self.is_from_jdk(class);
        self.world.slot(class).defined.get_or_init(|| {
            if let (None, Some(file)) = (inherited.first(), pending.file()) {
                self.scratch.listeners.tell(Event::Loaded { file, from_jdk });
            }
            inherited
        })
    }

    fn shape(&self, class: ClassId, outline: &Outline<'_, ClassId>) -> Shape {
        let (file, superclass) = (outline.file(), outline.superclass().copied());
        let permitted = file.permitted_subclasses().map(|names| {
            let collect = || Box::new(names.map(JavaString::from).collect());
            self.world.slot(class).extras().permitted.get_or_init(collect)
        });
        Shape {
            flags: file.flags(),
            module: self.world.module(class),
            is_sealed: permitted.is_some(),
            has_final_methods: outline.has_final_methods(),
            superclass,
            superclass_with_final_methods: superclass.and_then(|superclass| {
                let above = self.world.shape(superclass);
                let itself = above.has_final_methods.then_some(superclass);
                itself.or(above.superclass_with_final_methods)
            }),
            interfaces: outline.interfaces().into(),
        }
    }
}

impl Hierarchy for Classes<'_> {
    type Class = ClassId;
    type Error = Problem;

    fn load(&mut self, from: &ClassId, name: JavaStr<'_>) -> Result<ClassId, Problem> {
        let class = self.find(*from, name)?;
        match self.define(class).first() {
            None => Ok(class),
            Some(blamed) => Err(blamed.problem.met_in(self.world.name(blamed.culprit))),
        }
    }

    #[inline]
    fn name<'a>(&'a self, class: &'a ClassId) -> JavaStr<'a> {
        self.world.name(*class)
    }

    #[inline]
    fn flags(&self, class: &ClassId) -> AccessFlags {
        self.world.shape(*class).flags
    }

    #[inline]
    fn superclass(&self, class: &ClassId) -> Option<ClassId> {
        self.world.shape(*class).superclass
    }

    fn interfaces(&self, class: &ClassId) -> impl Iterator<Item = ClassId> {
        self.world.shape(*class).interfaces.iter().copied()
    }

    fn field_flags(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        self.members(*class).flags(name, descriptor)
    }

    #[inline]
    fn method_flags(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        self.members(*class).flags(name, descriptor)
    }

    fn same_package(&self, a: &ClassId, b: &ClassId) -> bool {
        self.world.source(*a).loader_number() == self.world.source(*b).loader_number()
            && self.name(a).package() == self.name(b).package()
    }

    fn permits(&self, class: &ClassId, subclass: JavaStr<'_>) -> Option<bool> {
        let sealed =
            self.world.shape(*class).is_sealed.then(|| self.world.slot(*class).extras())?;
        Some(sealed.permitted.get()?.contains(subclass.as_bytes()))
    }

    fn superclass_with_final_methods(&self, class: &ClassId) -> Option<ClassId> {
        self.world.shape(*class).superclass_with_final_methods
    }

    #[cold]
    fn lineage<'a>(&'a self, class: &'a ClassId) -> Option<&'a Lineage<ClassId>> {
        let kept = |class| self.world.slot(class).extras().lineage.get().map(Box::as_ref);
        let classes = std::iter::successors(Some(*class), |class| self.superclass(class));
        for class in Vec::from_iter(classes.take_while(|&it| kept(it).is_none())).into_iter().rev()
        {
            let (shape, members) = (self.world.shape(class), self.members(class).all());
            let (above, name) = (shape.superclass.and_then(kept), self.world.name(class));
            let build = || Lineage::new(above, &class, name, !shape.interfaces.is_empty(), members);
            self.world.slot(class).extras().lineage.get_or_init(|| build().into());
        }
        kept(*class)
    }

    fn same_module(&self, a: &ClassId, b: &ClassId) -> bool {
        let modules = [a, b].map(|class| self.world.shape(*class).module);
        self.world.source(*a).loader_number() == self.world.source(*b).loader_number()
            && (modules[0] == modules[1] || modules.contains(&Module::Unchecked))
    }

    fn is_exported_to(&self, class: &ClassId, user: &ClassId) -> bool {
        let [owner, user] = [class, user].map(|class| self.world.shape(*class).module);
        self.world.modules.allow(user, owner, self.name(class).package())
    }
}
