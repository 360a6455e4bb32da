//! Which unit owns which classes, which keeps which alive, and which class extends which.

use hashbrown::{HashMap, HashSet};

use crate::handle::{Class, Unit};
use crate::vm::Vm;

pub(crate) struct Owner<V> {
    pub classes: Vec<Class<V>>,
    /// The units that must live for as long as this one does.
    pub dependencies: HashSet<Unit<V>>,
}

/// The units that are alive.
pub(crate) struct Owners<V> {
    units: HashMap<Unit<V>, Owner<V>>,
    /// The classes and interfaces that name a type as a direct supertype.
    subtypes: HashMap<Class<V>, HashSet<Class<V>>>,
}

impl<V: Vm> Owners<V> {
    pub(crate) fn new() -> Self {
        Self { units: HashMap::new(), subtypes: HashMap::new() }
    }

    pub(crate) fn get(&self, unit: Unit<V>) -> Option<&Owner<V>> {
        self.units.get(&unit)
    }

    pub(crate) fn is_alive(&self, unit: Unit<V>) -> bool {
        self.units.contains_key(&unit)
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = Unit<V>> {
        self.units.keys().copied()
    }

    pub(crate) fn add_unit(
        &mut self,
        unit: Unit<V>,
        dependencies: impl IntoIterator<Item = Unit<V>>,
    ) {
        let dependencies = dependencies.into_iter().collect();
        self.units.insert(unit, Owner { classes: Vec::new(), dependencies });
    }

    /// Has one unit keep another alive. `false` if either is gone.
    pub(crate) fn depend(&mut self, user: Unit<V>, used: Unit<V>) -> bool {
        let is_alive = self.is_alive(used);
        let user = self.units.get_mut(&user).filter(|_| is_alive).map(|it| (user, it));
        user.map(|(user, owner)| owner.dependencies.extend((user != used).then_some(used)))
            .is_some()
    }

    /// Gives a class to its unit, which is alive, and lists it under its supertypes.
    pub(crate) fn adopt(&mut self, class: Class<V>) {
        self.units.get_mut(&class.unit()).expect("the unit is alive").classes.push(class);
        for supertype in listed_under(class) {
            self.subtypes.entry(supertype).or_default().insert(class);
        }
    }

    /// Takes a class off the lists of its supertypes.
    pub(crate) fn unlist(&mut self, class: Class<V>) {
        for supertype in listed_under(class) {
            if let Some(subtypes) = self.subtypes.get_mut(&supertype) {
                subtypes.remove(&class);
            }
        }
    }

    pub(crate) fn direct_subtypes(&self, of: Class<V>) -> impl Iterator<Item = Class<V>> {
        self.subtypes.get(&of).into_iter().flatten().copied()
    }

    /// Those of the candidates that no other unit keeps alive, however indirectly.
    pub(crate) fn unneeded(&self, mut candidates: HashSet<Unit<V>>) -> HashSet<Unit<V>> {
        candidates.retain(|&unit| self.is_alive(unit));
        let mut living = Vec::from_iter(self.units().filter(|unit| !candidates.contains(unit)));
        while let Some(unit) = living.pop() {
            living.extend(
                self.units[&unit].dependencies.iter().filter(|&used| candidates.remove(used)),
            );
        }
        candidates
    }

    /// Forgets a unit, and gives its classes.
    pub(crate) fn remove(&mut self, unit: Unit<V>) -> Vec<Class<V>> {
        let classes = self.units.remove(&unit).map(|owner| owner.classes).unwrap_or_default();
        for &class in &classes {
            self.unlist(class);
            self.subtypes.remove(&class);
        }
        classes
    }
}

/// Array classes override nothing, and an interface is no subclass of `Object`.
fn listed_under<V: Vm>(class: Class<V>) -> impl Iterator<Item = Class<V>> {
    let superclass = class.superclass().filter(|_| !class.is_interface());
    let supertypes = superclass.into_iter().chain(class.interfaces().iter().copied());
    supertypes.filter(move |_| class.file().is_some())
}
