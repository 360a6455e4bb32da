//! The order of initialisation (JVMS 5.5).

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::Members;
use super::lookup::has_instance_code;
use crate::superclasses;

/// What a VM initialises, in this order, after it has marked `class` as in progress and before it
/// runs its `<clinit>`: the direct superclass, and the superinterfaces that declare an instance
/// method with a body. For an interface there is nothing.
pub fn initialized_before<V: Members>(vm: &V, class: &V::Class) -> Vec<V::Class> {
    let mut order = Vec::new();
    if !vm.flags(class).is_interface() {
        order.extend(vm.superclass(class));
        add_interfaces(vm, class, &mut HashSet::new(), &mut order);
    }
    order
}

/// Every class and interface whose `<clinit>` runs when `class` is initialised and nothing else
/// is yet, in order, ending with `class`.
pub fn initialization_order<V: Members>(vm: &V, class: &V::Class) -> Vec<V::Class> {
    if vm.flags(class).is_interface() {
        return alloc::vec![class.clone()];
    }
    let (mut seen, mut order) = (HashSet::new(), Vec::new());
    for class in superclasses::all(vm, class).collect::<Vec<_>>().into_iter().rev() {
        add_interfaces(vm, &class, &mut seen, &mut order);
        order.push(class);
    }
    order
}

/// Goes through the interfaces from left to right, each after those that it extends.
fn add_interfaces<V: Members>(
    vm: &V,
    class: &V::Class,
    seen: &mut HashSet<V::Class>,
    order: &mut Vec<V::Class>,
) {
    enum Step<C> {
        Enter(C),
        Leave(C),
    }
    let descend = |steps: &mut Vec<_>, class: &V::Class| {
        let start = steps.len();
        steps.extend(vm.interfaces(class).map(Step::Enter));
        steps[start..].reverse();
    };
    let mut steps = Vec::new();
    descend(&mut steps, class);
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(interface) if seen.insert(interface.clone()) => {
                steps.push(Step::Leave(interface.clone()));
                descend(&mut steps, &interface);
            }
            Step::Leave(interface) if has_instance_code(vm, &interface) => order.push(interface),
            _ => {}
        }
    }
}
