//! Loader constraints (JVMS 5.3.4), and the dictionary entries that they limit.
//!
//! Both change under the registry's lock, so each sees all of the other.

use vm_classfile::JavaStr;
use vm_classfile::link::constrained_types;

use crate::error::Error;
use crate::handle::{Class, Loader, Unit};
use crate::registry::{Registry, Shared};
use crate::vm::Vm;
use crate::words;

/// Why a loader may not record a class.
enum Obstacle<V> {
    /// It has another under the name.
    Duplicate,
    /// It must agree with a loader that has this one.
    Constraint(Class<V>),
    Unloaded,
}

impl<V: Vm> Shared<V> {
    fn obstacle(&self, loader: Loader<V>, class: Class<V>) -> Option<Obstacle<V>> {
        if loader.get(class.name()).is_some_and(|known| known != class) {
            return Some(Obstacle::Duplicate);
        }
        let agreed = self.agreements.agreed(&(loader, class.record().name.clone()));
        agreed.filter(|&agreed| agreed != class).map(Obstacle::Constraint)
    }

    fn record(&mut self, loader: Loader<V>, class: Class<V>) -> Result<(), Obstacle<V>> {
        if let Some(obstacle) = self.obstacle(loader, class) {
            return Err(obstacle);
        }
        if !self.owners.depend(Unit::Loader(loader), class.unit()) {
            return Err(Obstacle::Unloaded);
        }
        if loader.get(class.name()).is_none() {
            self.agreements.note(&(loader, class.record().name.clone()), class);
            loader.record().dictionary.insert(class);
        }
        Ok(())
    }
}

impl<V: Vm> Registry<V> {
    /// Enters a class in the dictionary of a loader that has defined or initiated it.
    pub(crate) fn record(&self, loader: Loader<V>, class: Class<V>) -> Result<(), Error> {
        let recorded = self.lock().record(loader, class);
        recorded.map_err(|obstacle| self.explain(loader, class, obstacle))
    }

    /// Checks that a new class could be recorded now, before the VM hears of it.
    pub(crate) fn check_recordable(&self, class: Class<V>) -> Result<(), Error> {
        let obstacle = self.lock().obstacle(class.loader(), class);
        obstacle.map_or(Ok(()), |obstacle| Err(self.explain(class.loader(), class, obstacle)))
    }

    #[cold]
    fn explain(&self, loader: Loader<V>, class: Class<V>, obstacle: Obstacle<V>) -> Error {
        match obstacle {
            Obstacle::Duplicate => words::duplicate(self, loader, class),
            Obstacle::Constraint(agreed) => words::violated_by_loading(self, loader, class, agreed),
            Obstacle::Unloaded => words::unloaded(class),
        }
    }

    /// Demands that the loaders of two classes agree on each class in a descriptor. The error is
    /// the first type on which they cannot.
    pub(crate) fn constrain<'a>(
        &self,
        descriptor: JavaStr<'a>,
        classes: [Class<V>; 2],
    ) -> Result<(), JavaStr<'a>> {
        let [a, b] = classes.map(Class::loader);
        if a == b {
            return Ok(());
        }
        for (whole, name) in constrained_types(descriptor) {
            let (name, mut shared) = (self.symbols.intern(name), self.lock());
            if [a, b].iter().all(|&it| shared.owners.is_alive(Unit::Loader(it))) {
                shared.agreements.require(&name, [a, b]).map_err(|_| whole)?;
            }
        }
        Ok(())
    }
}
