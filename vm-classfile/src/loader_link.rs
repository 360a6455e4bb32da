//! Linking the classes of a [`Loader`].

use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::class_source::ClassSource;
use crate::link::{self, ClassLayout, Declaration, LayoutOptions, Members, Site, Tables, Use};
use crate::loader::{ClassId, Loader};
use crate::pool::Tag;
use crate::{Error, JavaStr, Method, Result, superclasses};

impl<S: ClassSource> Loader<S> {
    /// Every linkage error that a class would meet if all of its code ran: first the inherited
    /// methods that it cannot be called on, and then each failing use of a constant, once for
    /// each method. The class need not be verified. The example is in [`link`].
    pub fn link(&mut self, class: ClassId) -> Vec<Error> {
        let (file, mut errors) = (self.file(class).clone(), Vec::new());
        if !file.flags().is_abstract() {
            let targets = self.tables(class).uncallable();
            errors.extend(targets.iter().filter_map(|it| it.method_or_error(self, &class).err()));
        }
        let rows = Vec::from_iter(file.bootstrap_methods());
        for method in file.methods() {
            let (Some(code), mut seen) = (method.code(), HashSet::new()) else { continue };
            for site in Site::all(method, &code) {
                let linked = site.and_then(|site| {
                    let linked = self.link_use(class, method, &rows, site.used, &mut seen);
                    linked.map_err(|error| error.at(site.offset, site.opcode))
                });
                errors.extend(
                    linked.err().map(|it| it.in_method(method.name(), method.descriptor())),
                );
            }
        }
        errors
    }

    /// Links a constant, and all that its bootstrap method is given.
    fn link_use(
        &mut self,
        class: ClassId,
        method: Method<'_>,
        rows: &[crate::attribute::BootstrapMethod<'_>],
        used: Use,
        seen: &mut HashSet<Use>,
    ) -> Result<()> {
        let (pool, mut pending) = (method.class().pool(), alloc::vec![used]);
        while let Some(used) = pending.pop() {
            if !seen.insert(used) {
                continue;
            }
            link::link_constant(self, &class, pool, used).map_err(crate::Failure::flatten)?;
            if let Some(Tag::Dynamic | Tag::InvokeDynamic) = pool.tag(used.index())
                && let Some(row) =
                    rows.get(usize::from(pool.dynamic(used.index())?.bootstrap_method))
            {
                pending.extend(row.arguments.clone().chain([row.method]).map(Use::constant));
            }
        }
        Ok(())
    }

    /// The vtable and the itables of a class, built now with those of its superclasses.
    pub fn tables(&self, class: ClassId) -> Tables<ClassId> {
        let superclasses = Vec::from_iter(superclasses::all(self, &class).skip(1));
        let build = |above: Option<_>, class| Some(Tables::new(self, class, above.as_ref()));
        Tables::new(self, &class, superclasses.iter().rev().fold(None, build).as_ref())
    }

    /// The layout of a class, computed now with those of its superclasses.
    pub fn layout(&self, class: ClassId, options: LayoutOptions) -> Result<ClassLayout> {
        let lay_out = |above: Option<ClassLayout>, class: ClassId| {
            ClassLayout::new(options, above.as_ref(), self.file(class).fields().map(Into::into))
        };
        let superclasses = Vec::from_iter(superclasses::all(self, &class).skip(1));
        let mut from_top = superclasses.into_iter().rev();
        lay_out(from_top.try_fold(None, |above, class| lay_out(above, class).map(Some))?, class)
    }
}

impl<S: ClassSource> Members for Loader<S> {
    fn loaded(&self, _: &ClassId, name: JavaStr<'_>) -> Option<ClassId> {
        self.loaded_class(name)
    }

    fn field<'a>(&'a self, class: &'a ClassId, position: usize) -> Option<Declaration<'a>> {
        self.file(*class).field(position).map(Into::into)
    }

    fn method<'a>(&'a self, class: &'a ClassId, position: usize) -> Option<Declaration<'a>> {
        self.file(*class).method(position).map(Into::into)
    }

    fn nest_host(&mut self, class: &ClassId) -> Result<ClassId> {
        let file = self.file(*class).clone();
        let is_loaded = file.nest_host().is_some_and(|host| self.load_class(host).is_ok());
        Ok(self.loaded_nest_host(class).filter(|_| is_loaded).unwrap_or(*class))
    }

    fn loaded_nest_host(&self, class: &ClassId) -> Option<ClassId> {
        let Some(name) = self.file(*class).nest_host() else { return Some(*class) };
        let host = self.loaded_class(name)?;
        Some(if link::is_nest_host(self, &host, self.file(host), class) { host } else { *class })
    }

    fn release(&self) -> u16 {
        self.options.release
    }
}
