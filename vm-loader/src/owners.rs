//! Which unit owns which classes, which keeps which alive, and which class extends which.

use hashbrown::{HashMap, HashSet};

use crate::handle::{Class, Unit};
use crate::vm::Vm;

pub(crate) struct Owner<V> {
    pub classes: Vec<Class<V>>,
    /// Those that the VM has heard of, but that were not defined after all.
    pub refused: Vec<Class<V>>,
    is_pinned: bool,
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
        self.units.insert(
            unit,
            Owner { classes: Vec::new(), refused: Vec::new(), is_pinned: false, dependencies },
        );
    }

    /// Has one unit keep another alive. `false` if either is gone.
    pub(crate) fn depend(&mut self, user: Unit<V>, used: Unit<V>) -> bool {
        let is_alive = self.is_alive(used);
        let Some(owner) = self.units.get_mut(&user).filter(|_| is_alive) else { return false };
        if user != used {
            owner.dependencies.insert(used);
        }
        true
    }

    /// A pinned unit is not unloaded.
    pub(crate) fn set_pinned(&mut self, unit: Unit<V>, is_pinned: bool) {
        self.units.entry(unit).and_modify(|owner| owner.is_pinned = is_pinned);
    }

    /// Gives a class to its unit, which is alive, and lists it under its supertypes.
    pub(crate) fn adopt(&mut self, class: Class<V>) {
        self.units.get_mut(&class.unit()).expect("the unit is alive").classes.push(class);
        for supertype in listed_under(class) {
            self.subtypes.entry(supertype).or_default().insert(class);
        }
    }

    /// Undoes [`adopt`](Self::adopt), but leaves the class to be freed with its unit.
    pub(crate) fn disown(&mut self, class: Class<V>) {
        self.unlist(class);
        if let Some(owner) = self.units.get_mut(&class.unit()) {
            let position = owner.classes.iter().rposition(|&it| it == class);
            owner.refused.extend(position.map(|it| owner.classes.remove(it)));
        }
    }

    fn unlist(&mut self, class: Class<V>) {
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
        candidates.retain(|unit| self.units.get(unit).is_some_and(|owner| !owner.is_pinned));
        let mut living = Vec::from_iter(self.units().filter(|unit| !candidates.contains(unit)));
        while let Some(unit) = living.pop() {
            living.extend(
                self.units[&unit].dependencies.iter().filter(|&used| candidates.remove(used)),
            );
        }
        candidates
    }

    /// Forgets a unit.
    pub(crate) fn remove(&mut self, unit: Unit<V>) -> Option<Owner<V>> {
        let owner = self.units.remove(&unit)?;
        for &class in &owner.classes {
            self.unlist(class);
            self.subtypes.remove(&class);
        }
        Some(owner)
    }
}

/// Array classes override nothing, and an interface is no subclass of `Object`.
fn listed_under<V: Vm>(class: Class<V>) -> impl Iterator<Item = Class<V>> {
    let superclass = class.superclass().filter(|_| !class.is_interface());
    let supertypes = superclass.into_iter().chain(class.interfaces().iter().copied());
    supertypes.filter(move |_| class.file().is_some())
}
