//! Unloading, in two steps: out of the tables at any time, and out of memory once no reader is left.

#![allow(unsafe_code)]

use std::fmt;

use hashbrown::HashSet;

use crate::counters::Event;
use crate::handle::{Class, Loader, Unit};
use crate::registry::{Registry, Shared};
use crate::vm::Vm;

/// Unloading. None of these methods calls the VM, so a collector may use them in a stopped world.
impl<V: Vm> Registry<V> {
    /// All loaders and weak hidden classes, in no order.
    pub fn units(&self) -> Vec<Unit<V>> {
        self.lock().owners.units().collect()
    }

    /// The classes that a unit owns: named, hidden and array classes, in the order of definition.
    pub fn classes_of(&self, unit: Unit<V>) -> Vec<Class<V>> {
        self.lock().owners.get(unit).map(|it| it.classes.clone()).unwrap_or_default()
    }

    /// The units that this one keeps alive: a loader's parent and those whose classes it has
    /// initiated, and a hidden class's loader and nest host. A collector marks them with it.
    pub fn dependencies(&self, unit: Unit<V>) -> Vec<Unit<V>> {
        self.lock().owners.get(unit).iter().flat_map(|it| &it.dependencies).copied().collect()
    }

    /// Takes units that the VM has found dead out of every table, with their classes, dictionaries,
    /// constraints and modules. The boot loader stays, and so does any that a remaining unit
    /// [depends on](Self::dependencies).
    ///
    /// Other threads may go on meanwhile, even with handles on the dead: those stay readable until
    /// they are [freed](Unloaded::free). No new class can be defined in a dead loader, or initiated
    /// from one. It takes time in proportion to all units and constraints, so pass a whole
    /// collection's dead at once.
    ///
    /// ```
    /// use vm_loader::simple::SimpleVm;
    /// use vm_loader::{LoaderOptions, Unit};
    ///
    /// let vm = SimpleVm::builder(|_| None).build();
    /// let parent = vm.add_source(vm.boot(), LoaderOptions::new("'parent'"), |_| None);
    /// let child = vm.add_source(parent, LoaderOptions::new("'child'"), |_| None);
    ///
    /// assert!(vm.unload([Unit::Loader(parent)]).loaders().is_empty());
    /// let dead = vm.unload([Unit::Loader(parent), Unit::Loader(child)]);
    /// assert_eq!(dead.loaders().len(), 2);
    /// // SAFETY: there is no other thread, and we use neither handle again.
    /// unsafe { dead.free() };
    /// ```
    pub fn unload(&self, dead: impl IntoIterator<Item = Unit<V>>) -> Unloaded<V> {
        let candidates = dead.into_iter().filter(|&it| it != Unit::Loader(self.boot())).collect();
        let mut shared = self.lock();
        let dead = shared.owners.unneeded(candidates);
        self.remove(&mut shared, &dead)
    }

    /// Ends the VM: takes out every unit, the boot loader too.
    pub fn unload_all(self) -> Unloaded<V> {
        let mut shared = self.lock();
        let all = shared.owners.units().collect();
        self.remove(&mut shared, &all)
    }

    fn remove(&self, shared: &mut Shared<V>, dead: &HashSet<Unit<V>>) -> Unloaded<V> {
        let mut unloaded =
            Unloaded { loaders: Vec::new(), classes: Vec::new(), refused: Vec::new() };
        for &unit in dead {
            let Some(owner) = shared.owners.remove(unit) else { continue };
            unloaded.classes.extend(owner.classes);
            unloaded.refused.extend(owner.refused);
            if let Unit::Loader(loader) = unit {
                unloaded.loaders.push(loader);
            }
        }
        if !unloaded.loaders.is_empty() {
            shared.agreements.forget(|unit| dead.contains(&unit));
            let mut modules = self.modules_mut();
            unloaded.loaders.iter().for_each(|&loader| modules.remove_loader(loader));
        }
        unloaded.classes.iter().for_each(|&class| self.options.count(Event::Unloaded(class)));
        unloaded
    }
}

/// Loaders and classes that no table leads to any more. Their memory stays until it is freed.
#[must_use = "only `free` gives the memory back"]
pub struct Unloaded<V: Vm> {
    loaders: Vec<Loader<V>>,
    classes: Vec<Class<V>>,
    refused: Vec<Class<V>>,
}

impl<V: Vm> Unloaded<V> {
    /// The loaders.
    pub fn loaders(&self) -> &[Loader<V>] {
        &self.loaders
    }

    /// The classes. The VM drops its compiled code and its assumptions for them.
    pub fn classes(&self) -> &[Class<V>] {
        &self.classes
    }

    /// Frees them, with their caches and the VM's data.
    ///
    /// # Safety
    /// No thread uses a handle on one of them again, or a reference that came from one. That
    /// includes a thread that is inside the registry, and the `Drop` of the VM's data. A VM makes
    /// sure by passing a safepoint at which it finds no such handle.
    ///
    /// Their dictionaries may lead to classes that a later `unload` takes out. So no handle from an
    /// earlier `Unloaded` that is not freed yet is used either.
    pub unsafe fn free(self) {
        // SAFETY: by the contract, and as the registry gave each to us alone.
        self.classes.into_iter().chain(self.refused).for_each(|class| unsafe { class.free() });
        // SAFETY: the same.
        self.loaders.into_iter().for_each(|loader| unsafe { loader.free() });
    }
}

impl<V: Vm> fmt::Debug for Unloaded<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Unloaded");
        out.field("loaders", &self.loaders.len()).field("classes", &self.classes.len()).finish()
    }
}
