//! Making the record of a class, and handing it to its owner.

use vm_classfile::link::ClassLayout;
use vm_classfile::module::ModuleId;
use vm_classfile::{AccessFlags, OwnedClass};

use crate::blueprint::{Blueprint, Kind};
use crate::class::{ClassRecord, Lazy, State, Traits, Unpublished};
use crate::counters::Event;
use crate::error::Error;
use crate::handle::{Class, Loader, Unit};
use crate::options::Role;
use crate::registry::Registry;
use crate::symbol::Symbol;
use crate::sync::Slot;
use crate::sync::atomic::AtomicU8;
use crate::vm::Vm;
use crate::words;

/// The roots of the JDK's generated reflection accessors, over the releases.
const ACCESSOR_ROOTS: [&str; 2] =
    ["jdk/internal/reflect/MagicAccessorImpl", "sun/reflect/MagicAccessorImpl"];

/// A class of any sort, before the VM has seen it.
pub(crate) struct Draft<V> {
    pub name: Symbol,
    pub kind: Kind<Class<V>>,
    pub file: Option<OwnedClass>,
    pub flags: AccessFlags,
    pub loader: Loader<V>,
    pub module: ModuleId,
    pub superclass: Option<Class<V>>,
    pub interfaces: Box<[Class<V>]>,
    pub has_final_methods: bool,
}

impl<V: Vm> Draft<V> {
    fn traits(&self) -> Traits<V> {
        let (above, name) =
            (self.superclass.map(|it| &it.record().traits), self.name.as_java_str());
        let is_near =
            |it: &Class<V>| it.loader() == self.loader && it.record().traits.has_one_loader;
        Traits {
            has_final_methods: self.has_final_methods,
            superclass_with_final_methods: above.and_then(|above| match above.has_final_methods {
                true => self.superclass,
                false => above.superclass_with_final_methods,
            }),
            has_one_loader: self.superclass.iter().chain(&self.interfaces).all(is_near),
            is_accessor: match (self.loader.role(), above.is_some_and(|it| it.is_accessor)) {
                (Role::Boot, inherits) => {
                    inherits || ACCESSOR_ROOTS.iter().any(|&root| name == root)
                }
                // Any other loader could name the root as a superclass, and so escape every rule.
                (_, inherits) => inherits && self.loader.record().options.is_for_reflection,
            },
        }
    }
}

impl<V: Vm> Registry<V> {
    pub(crate) fn create(
        &self,
        thread: &mut V::Thread,
        draft: Draft<V>,
    ) -> Result<Unpublished<V>, V::Error> {
        let layout = self
            .lay_out(&draft)
            .map_err(|error| self.throw(thread, &words::plainly(self, &error)))?;
        let traits = draft.traits();
        let Draft { name, kind, file, flags, loader, module, superclass, interfaces, .. } = draft;
        let blueprint = Blueprint {
            name: name.as_java_str(),
            kind,
            file: file.as_ref(),
            loader,
            module,
            superclass,
            layout: &layout,
        };
        let data = V::class_data(thread, blueprint)?;
        let state = if file.is_some() { State::Loaded } else { State::Initialized };
        let constants = file.as_ref().map_or(0, |file| file.pool().count());
        Ok(Unpublished::new(ClassRecord {
            name,
            kind,
            file,
            flags,
            loader,
            module,
            superclass,
            interfaces,
            traits,
            layout,
            data,
            state: AtomicU8::new(state as u8),
            cache: (0..constants).map(|_| Slot::new()).collect(),
            lazy: Lazy::new(),
        }))
    }

    fn lay_out(&self, draft: &Draft<V>) -> vm_classfile::Result<ClassLayout> {
        let (options, inherited) = (self.options.layout, draft.superclass.map(Class::layout));
        let Some(file) = &draft.file else { return ClassLayout::new(options, inherited, []) };
        let is_boot = draft.loader.role() == Role::Boot;
        let injected = if is_boot { V::injected_fields(draft.name.as_java_str()) } else { &[] };
        ClassLayout::of_class(
            options,
            inherited,
            file,
            injected.iter().copied(),
            draft.loader.privilege(),
        )
    }

    /// Gives a class to its unit, tells the VM, and then has `publish` make it known. If either
    /// fails, the VM may hold the handle, so the record stays until its unit dies.
    pub(crate) fn adopt(
        &self,
        thread: &mut V::Thread,
        class: Unpublished<V>,
        publish: impl FnOnce(&mut V::Thread, Class<V>) -> Result<(), V::Error>,
    ) -> Result<Class<V>, V::Error> {
        let mut listed = self.list(class).map_err(|error| self.throw(thread, &error))?;
        V::class_added(thread, listed.class)?;
        publish(thread, listed.class)?;
        listed.stays = true;
        self.options.count(Event::Defined(listed.class));
        Ok(listed.class)
    }

    fn list(&self, class: Unpublished<V>) -> Result<Listed<'_, V>, Error> {
        let (unit, loader) = (class.peek().unit(), class.peek().loader());
        let founds_unit = unit == Unit::Hidden(class.peek());
        let host = class.peek().record().lazy.nest.get().map(|nest| nest.host.unit());
        let needed = [
            Some(if founds_unit { Unit::Loader(loader) } else { unit }),
            host.filter(|&it| it != unit),
        ];

        let mut shared = self.lock();
        if !needed.iter().flatten().all(|&it| shared.owners.is_alive(it)) {
            drop(shared);
            return Err(words::unloaded(class.peek()));
        }
        if founds_unit {
            shared.owners.add_unit(unit, None);
            shared.owners.set_pinned(unit, true);
        }
        needed.into_iter().flatten().for_each(|it| _ = shared.owners.depend(unit, it));
        let class = class.keep();
        shared.owners.adopt(class);
        Ok(Listed { registry: self, class, founds_unit, stays: false })
    }
}

/// A class among the subtypes of its supertypes, which leaves them unless it is published.
struct Listed<'a, V: Vm> {
    registry: &'a Registry<V>,
    class: Class<V>,
    /// Nothing of the VM's keeps that unit alive yet, so it is pinned meanwhile.
    founds_unit: bool,
    stays: bool,
}

impl<V: Vm> Drop for Listed<'_, V> {
    fn drop(&mut self) {
        if !self.stays {
            self.registry.lock().owners.disown(self.class);
        }
        if self.founds_unit {
            self.registry.lock().owners.set_pinned(self.class.unit(), false);
        }
    }
}
