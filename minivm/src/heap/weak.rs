//! The end of a collection: what the strong references have not settled.
//!
//! Each step may find more objects alive, whose references are then followed before the next.
//!
//! 1. The classes that are in use keep their static fields and constants alive.
//! 2. Weak references are cleared, and objects with finalizers revived. If any is, it starts again.
//! 3. Phantom references are cleared, the weak tables swept, and the other classes unloaded.
#![allow(unsafe_code)]

use std::mem;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use parking_lot::Mutex;
use vm_loader::Unit;

use super::instance::survivor;
use super::{interned, references, roots, trimming};
use crate::model::{Jvm, Object, Strength, registry, sweep_code};
use crate::state::{Monitored, World, java_vm};
use crate::telemetry::print_class_event;

/// The units that this collection has not found in use so far.
static DOUBTED: Mutex<Option<HashSet<Unit<Jvm>>>> = Mutex::new(None);

/// Starts a full collection, before any root is scanned.
pub fn doubt_units() {
    let units = registry().units().into_iter();
    let clear =
        |&unit: &_| roots::mark_of(unit).inspect(|mark| mark.store(false, Relaxed)).is_some();
    *DOUBTED.lock() = Some(units.filter(clear).collect());
}

/// Takes steps 1 and 2. It returns `true` as soon as it has given `trace` the address of a reference.
pub fn find_more(mut trace: impl FnMut(usize)) -> bool {
    if keep_used_units(&mut trace) {
        return true;
    }
    references::clear(Strength::Weak);
    references::revive(trace)
}

fn keep_used_units(mut trace: impl FnMut(usize)) -> bool {
    let mut doubted = DOUBTED.lock();
    let Some(doubted) = &mut *doubted else { return false };
    let is_marked = |&unit: &_| roots::mark_of(unit).is_some_and(|mark| mark.load(Relaxed));
    let mut used: Vec<_> = doubted.extract_if(is_marked).collect();
    let has_found_any = !used.is_empty();
    while let Some(unit) = used.pop() {
        roots::of_unit(unit, &mut trace);
        used.extend(registry().dependencies(unit).into_iter().filter(|it| doubted.remove(it)));
    }
    has_found_any
}

/// Takes step 3.
pub fn bury(world: &mut World) {
    references::clear(Strength::Phantom);
    let follow = |word| Some(survivor(Object::from_word(word))?.word());
    java_vm().weak_globals().sweep(follow);
    world.update_objects(|object| follow(object.0).map(Monitored));
    interned::sweep();
    trimming::sweep();

    let Some(dead) = mem::take(&mut *DOUBTED.lock()).filter(|it| !it.is_empty()) else {
        return sweep_code(None);
    };
    let dead = registry().unload(dead);
    let classes: HashSet<_> = dead.classes().iter().copied().collect();
    sweep_code(Some(&|class| classes.contains(&class)));
    for class in dead.classes().iter().filter(|class| class.file().is_some()) {
        print_class_event("class,unload", || format!("unloading class {class}"));
    }
    // SAFETY: the world is stopped, and no live object, frame or class leads to them.
    unsafe { dead.free() };
}
