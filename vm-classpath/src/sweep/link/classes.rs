//! The sweep's classes, as the linker sees them. Nothing here runs until a backend asks.

use std::iter::successors;
use std::sync::{Arc, PoisonError};

use vm_classfile::link::{
    self, Ancestries, Ancestry, ClassLayout, Declaration, LayoutOptions, Members, Tables,
};
use vm_classfile::{ClassFile, Hierarchy, JavaStr, Options};

use crate::Jdk;
use crate::sweep::linked::{Declarations, Linked};
use crate::sweep::{ClassId, Classes, Problem};

const MAGIC_ACCESSORS: [&str; 2] =
    ["sun/reflect/MagicAccessorImpl", "jdk/internal/reflect/MagicAccessorImpl"];

impl<'a> Classes<'a> {
    /// The layout of a loaded class. It is kept for the options that are asked for first.
    pub fn layout(
        &self,
        class: ClassId,
        options: LayoutOptions,
    ) -> Result<Arc<ClassLayout>, Problem> {
        let kept = |class| self.linked(class).layout.get().filter(|it| it.0 == options);
        if let Some((_, layout)) = kept(class) {
            return Ok(layout.clone());
        }
        let lay_out = |class, inherited: Option<Arc<ClassLayout>>| {
            let linked = self.linked(class);
            let fields = (0..).map_while(|position| linked.declarations.members.field(position));
            let layout = Arc::new(ClassLayout::new(options, inherited.as_deref(), fields)?);
            linked.layout.get_or_init(|| (options, layout.clone()));
            Ok::<_, Problem>(layout)
        };
        let missing: Vec<_> =
            self.superclasses(class).take_while(|&it| kept(it).is_none()).collect();
        let nearest = self.superclasses(class).nth(missing.len()).and_then(kept);
        let mut inherited = nearest.map(|(_, layout)| layout.clone());
        for superclass in missing.into_iter().rev() {
            inherited = Some(lay_out(superclass, inherited)?);
        }
        lay_out(class, inherited)
    }

    /// The vtable and the itables of a loaded class, which are kept from now on.
    pub fn tables(&self, class: ClassId) -> &'a Tables<ClassId> {
        let kept = |class| self.linked(class).tables.get().map(Box::as_ref);
        let build = |class: ClassId| {
            let inherited = self.superclass(&class).and_then(kept);
            &**self.linked(class).tables.get_or_init(|| Tables::new(self, &class, inherited).into())
        };
        kept(class).unwrap_or_else(|| {
            let missing = self.superclasses(class).take_while(|&it| kept(it).is_none());
            for superclass in missing.collect::<Vec<_>>().into_iter().rev() {
                build(superclass);
            }
            build(class)
        })
    }

    /// Spares reading a class again for its members, while its file is at hand.
    pub(super) fn remember_members(&self, class: ClassId, file: &ClassFile<'_>) {
        let slot = self.world.slot(class).extras();
        slot.linked.get_or_init(|| Linked::new(Declarations::of(file, &slot.members)));
    }

    #[inline]
    fn linked(&self, class: ClassId) -> &'a Linked {
        let slot = self.world.slot(class).extras();
        slot.linked.get_or_init(|| {
            Linked::new(
                self.file_again(class)
                    .map(|it| Declarations::of(&it, &slot.members))
                    .unwrap_or_default(),
            )
        })
    }

    #[inline]
    fn declarations(&self, class: &ClassId) -> &'a Declarations {
        &self.linked(*class).declarations
    }

    fn superclasses(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        successors(self.superclass(&class), |class| self.superclass(class))
    }

    /// `host` if it accepts `class` in its nest, and else `class`.
    fn confirm_host(&self, class: &ClassId, host: Option<ClassId>) -> ClassId {
        let accepts = |host: &ClassId| {
            let (members, name) = (&self.declarations(host).nest_members, self.name(class));
            self.same_package(host, class)
                && members.binary_search_by(|member| member.as_java_str().cmp(&name)).is_ok()
        };
        host.filter(accepts).unwrap_or(*class)
    }

    /// The class that `name` means to `from`, if a worker has loaded it.
    fn already_loaded(&self, from: &ClassId, name: JavaStr<'_>) -> Option<ClassId> {
        let class = self.world.find_for(*from, name).ok()??;
        self.world.slot(class).defined.get()?.first().is_none().then_some(class)
    }
}

/// Which classes are [`loaded`](Members::loaded) depends on how far all workers have come. For
/// results that never depend on that, a backend resolves with loading.
impl Members for Classes<'_> {
    fn loaded(&self, from: &ClassId, name: JavaStr<'_>) -> Option<ClassId> {
        self.already_loaded(from, name)
    }

    #[inline]
    fn field<'a>(&'a self, class: &'a ClassId, position: usize) -> Option<Declaration<'a>> {
        self.declarations(class).members.field(position)
    }

    #[inline]
    fn method<'a>(&'a self, class: &'a ClassId, position: usize) -> Option<Declaration<'a>> {
        self.declarations(class).members.method(position)
    }

    fn nest_host(&mut self, class: &ClassId) -> Result<ClassId, Problem> {
        let name = self.declarations(class).nest_host.as_ref();
        let host = name.and_then(|name| self.load(class, name.into()).ok());
        Ok(self.confirm_host(class, host))
    }

    fn loaded_nest_host(&self, class: &ClassId) -> Option<ClassId> {
        let Some(name) = &self.declarations(class).nest_host else { return Some(*class) };
        Some(self.confirm_host(class, Some(self.already_loaded(class, name.into())?)))
    }

    #[inline]
    fn find_field(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        self.declarations(class).members.find_field(name, descriptor)
    }

    #[inline]
    fn find_method(
        &self,
        class: &ClassId,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        self.declarations(class).members.find_method(name, descriptor)
    }

    fn ancestry<'a>(&'a self, class: &'a ClassId) -> Option<&'a Ancestry<ClassId>> {
        let all = || self.world.ancestries.lock().unwrap_or_else(PoisonError::into_inner);
        let build = || Ancestries::pays_for(self, class).then(|| all().of(self, class));
        self.linked(*class).ancestry.get_or_init(build).as_deref()
    }

    /// HotSpot trusts its reflection accessors. And as compilers before Java 5 got access wrong,
    /// it lets classes of that age use all of each other within one entry of the class path.
    fn waives_access(&self, class: &ClassId, user: &ClassId) -> bool {
        let extends = |name: &str| {
            let accessor = self.already_loaded(user, JavaStr::new(name.as_bytes()));
            accessor.is_some_and(|it| self.is_from_jdk(it) && link::is_subtype(self, user, &it))
        };
        let is_old = |class| self.declarations(class).version.release() < 5;
        let [first, second] = [class, user].map(|class| self.world.source(*class));
        MAGIC_ACCESSORS.into_iter().any(extends)
            || std::ptr::eq(first, second) && is_old(class) && is_old(user)
    }

    fn release(&self) -> u16 {
        self.world.jdk.map_or(Options::NEWEST_RELEASE, Jdk::release)
    }
}
