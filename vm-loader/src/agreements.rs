//! The table of loader constraints: which loaders must agree on which names, and on what class.
//!
//! `vm_classfile::link::LoaderConstraints` holds no class, and asks a group's loaders for it. This
//! one keeps the class: a check takes one step however many loaders are bound, and the constraint
//! still binds when the only loader that had the class is gone.

use hashbrown::HashMap;

use crate::handle::{Class, Loader, Unit};
use crate::placeholders::Name;
use crate::symbol::Symbol;
use crate::vm::Vm;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupId(u64);

struct Group<V> {
    loaders: Vec<Loader<V>>,
    class: Option<Class<V>>,
}

pub(crate) struct Agreements<V> {
    group_of: HashMap<Name<V>, GroupId>,
    groups: HashMap<GroupId, Group<V>>,
    founded: u64,
}

/// Two loaders have different classes, or are bound to.
pub(crate) struct Disagreement;

impl<V: Vm> Agreements<V> {
    pub(crate) fn new() -> Self {
        Self { group_of: HashMap::new(), groups: HashMap::new(), founded: 0 }
    }

    /// The class that a loader is bound to record under a name, if it records any.
    pub(crate) fn agreed(&self, name: &Name<V>) -> Option<Class<V>> {
        self.groups[self.group_of.get(name)?].class
    }

    /// Notes that a loader has recorded a class, which binds the rest of its group.
    pub(crate) fn note(&mut self, name: &Name<V>, class: Class<V>) {
        if let Some(group) = self.group_of.get(name).and_then(|id| self.groups.get_mut(id)) {
            group.class = Some(class);
        }
    }

    /// Binds two loaders to each other, or changes nothing.
    pub(crate) fn require(
        &mut self,
        name: &Symbol,
        loaders: [Loader<V>; 2],
    ) -> Result<(), Disagreement> {
        let [a, b] =
            loaders.map(|loader| loader.get(name).or_else(|| self.agreed(&(loader, name.clone()))));
        if a.zip(b).is_some_and(|(a, b)| a != b) {
            return Err(Disagreement);
        }
        let mut ids = loaders.map(|loader| self.join(loader, name));
        if ids[0] != ids[1] {
            ids.sort_by_key(|id| self.groups[id].loaders.len());
            let [smaller, larger] = ids;
            let moved = self.groups.remove(&smaller).map(|it| it.loaders).unwrap_or_default();
            self.group_of.extend(moved.iter().map(|&loader| ((loader, name.clone()), larger)));
            self.groups.entry(larger).and_modify(|group| {
                group.loaders.extend(moved);
                group.class = a.or(b);
            });
        }
        Ok(())
    }

    /// A loader's group, which may be new and its alone.
    fn join(&mut self, loader: Loader<V>, name: &Symbol) -> GroupId {
        *self.group_of.entry((loader, name.clone())).or_insert_with(|| {
            self.founded += 1;
            self.groups.insert(GroupId(self.founded), Group { loaders: vec![loader], class: None });
            GroupId(self.founded)
        })
    }

    /// Forgets dead loaders and their classes. Those that they tied together stay tied.
    pub(crate) fn forget(&mut self, is_dead: impl Fn(Unit<V>) -> bool) {
        self.groups.retain(|_, group| {
            group.loaders.retain(|&loader| !is_dead(Unit::Loader(loader)));
            group.class.take_if(|class| is_dead(class.unit()));
            // One loader alone is still bound by a class that it has not recorded yet.
            group.loaders.len() + usize::from(group.class.is_some()) > 1
        });
        self.group_of.retain(|&(loader, _), id| {
            !is_dead(Unit::Loader(loader)) && self.groups.contains_key(id)
        });
    }
}
