//! What threads are in the middle of.

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use crate::handle::{Class, Loader};
use crate::symbol::Symbol;
use crate::vm::Vm;

/// A name as one loader means it.
pub(crate) type Name<V> = (Loader<V>, Symbol);

/// Work that one thread does while the others wait. `C` is a class, and `L` a loader.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Task<C, L> {
    /// Searching the boot loader's path, which has no lock of its own.
    LoadBoot(Symbol),
    /// The last steps of a definition.
    Define(L, Symbol),
    Initialize(C),
    /// Holding the lock of a loader of the simple VM.
    #[cfg_attr(loom, allow(dead_code))]
    Lock(L),
}

/// Work on a name that several threads may do at once, but none inside itself.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Activity {
    /// Asking a loader that is not parallel capable.
    Loading,
    /// Loading this supertype of the class.
    Needs(Symbol),
}

pub(crate) struct Claim<T> {
    pub owner: T,
    pub waiters: Vec<T>,
}

pub(crate) type TaskOf<V> = Task<Class<V>, Loader<V>>;

pub(crate) struct Placeholders<V: Vm> {
    pub claims: HashMap<TaskOf<V>, Claim<V::ThreadId>>,
    activities: HashMap<Name<V>, Vec<(V::ThreadId, Activity)>>,
}

impl<V: Vm> Placeholders<V> {
    pub(crate) fn new() -> Self {
        Self { claims: HashMap::new(), activities: HashMap::new() }
    }

    pub(crate) fn count(&self) -> usize {
        self.claims.len() + self.activities.len()
    }

    /// Notes an activity. `false` if the thread is in one of that sort already: a circle.
    pub(crate) fn enter(&mut self, name: Name<V>, thread: V::ThreadId, activity: Activity) -> bool {
        let all = self.activities.entry(name).or_default();
        let sort = std::mem::discriminant;
        let is_new = !all.iter().any(|(who, what)| *who == thread && sort(what) == sort(&activity));
        all.extend(is_new.then_some((thread, activity)));
        is_new
    }

    pub(crate) fn leave(&mut self, name: Name<V>, thread: &V::ThreadId, activity: &Activity) {
        if let Entry::Occupied(mut all) = self.activities.entry(name) {
            all.get_mut().retain(|(who, what)| who != thread || what != activity);
            if all.get().is_empty() {
                all.remove();
            }
        }
    }

    /// A supertype that some thread is loading for this class.
    pub(crate) fn supertype_needed_by(&self, name: &Name<V>) -> Option<Symbol> {
        self.activities.get(name)?.iter().rev().find_map(|(_, activity)| match activity {
            Activity::Needs(supertype) => Some(supertype.clone()),
            Activity::Loading => None,
        })
    }
}
