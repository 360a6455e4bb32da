//! Who extends and implements whom, for a compiler's assumptions.

use hashbrown::HashSet;

use crate::handle::Class;
use crate::registry::Registry;
use crate::vm::Vm;

/// The hierarchy from the top down. The lists are in no order, and have no array classes.
///
/// A class joins them before [`Vm::class_added`] is called for it. So a compiler that first
/// registers an assumption where that notice will find it, and then checks the list again, misses
/// no class. A class leaves them when it is [unloaded](Self::unload).
impl<V: Vm> Registry<V> {
    /// The direct subclasses of a class. Of an interface, the direct subinterfaces and the classes
    /// that name it.
    pub fn subclasses(&self, class: Class<V>) -> Vec<Class<V>> {
        self.lock().owners.direct_subtypes(class).collect()
    }

    /// The classes, abstract ones too, that name an interface or one of its subinterfaces. Their
    /// [subclasses](Self::subclasses) are listed only if they do so themselves.
    pub fn implementors(&self, interface: Class<V>) -> Vec<Class<V>> {
        let shared = self.lock();
        let (mut seen, mut interfaces) = (HashSet::new(), vec![interface]);
        while let Some(interface) = interfaces.pop() {
            let subtypes = shared.owners.direct_subtypes(interface);
            interfaces.extend(subtypes.filter(|&it| seen.insert(it) && it.is_interface()));
        }
        seen.into_iter().filter(|it| !it.is_interface()).collect()
    }
}
