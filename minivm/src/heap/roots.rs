//! Where the references outside the heap lie.
#![allow(unsafe_code)]

use std::ptr;

use vm_classfile::frames::ReferenceMaps;
use vm_loader::{Role, Unit};

use crate::model::{CODE, ClassExt, Jvm, MethodRef, Program, Site, Storage, registry};
use crate::state::{Activity, Registers, ThreadData};

/// Shows the address of each reference of a stopped thread, and marks the classes that it runs.
pub fn of_thread(thread: &ThreadData, mut visit: impl FnMut(usize)) {
    thread.roots().iter().for_each(|root| visit(root.address()));
    thread.locks.all().iter().for_each(|lock| visit(lock.object.address()));
    thread.env.locals().visit(|slot| visit(ptr::from_ref(slot).expose_provenance()));

    // A callee has taken over the arguments on its caller's operand stack.
    let mut callee: Option<Registers> = None;
    for frame in thread.stack.frames() {
        let mut visit_register = |register: usize| {
            let register = frame.registers.from(register);
            if callee.is_none_or(|callee| register < callee) {
                visit(register.place().address());
            }
        };
        frame.method.get().inspect(|method| method.class.record().mark_in_use());
        match frame.activity() {
            Activity::Interpreted(method, program, site) => {
                of_interpreted(method, program, site, visit_register);
            }
            Activity::Outside(method) => {
                let mut register = 0;
                for &storage in &method.parameters {
                    if storage == Storage::Reference {
                        visit_register(register);
                    }
                    register += storage.slots();
                }
            }
            Activity::Compiled(position) => {
                let cache = CODE.get().expect("there is compiled code");
                // SAFETY: the thread is stopped, inside the upcall that has this position.
                for frame in unsafe { cache.frames(position) } {
                    frame.data().mark_in_use();
                    frame.roots().for_each(|root| visit(root.0 as usize));
                }
            }
            Activity::Boundary => {}
        }
        callee = Some(frame.registers);
    }
}

fn of_interpreted(method: MethodRef, program: &Program, site: Site, mut visit: impl FnMut(usize)) {
    let analyse = || Box::new(ReferenceMaps::of(method.file).expect("it has been translated"));
    let map = program.maps.get_or_init(analyse).at(site.path, site.offset());
    let map = map.expect("the instruction has been reached");
    map.locals().for_each(|local| visit(local.index()));
    let is_written =
        |&place: &usize| site.unwritten.checked_shr(place as u32).unwrap_or(0) & 1 == 0;
    map.stack().filter(is_written).for_each(|place| visit(program.locals + place));
}

/// Where a collection notes that a unit is in use. The JDK's own loaders always are.
pub fn mark_of(unit: Unit<Jvm>) -> Option<&'static std::sync::atomic::AtomicBool> {
    match unit {
        Unit::Loader(loader) => (loader.role() == Role::Custom).then(|| &loader.data().mark),
        Unit::Hidden(class) => Some(&class.data().mark),
    }
}

/// Shows the address of each reference that a loader or a hidden class keeps alive.
pub fn of_unit(unit: Unit<Jvm>, mut visit: impl FnMut(usize)) {
    if let Unit::Loader(loader) = unit {
        visit(loader.data().object.address());
        loader.data().roots.for_each(&mut visit);
    }
    registry().classes_of(unit).into_iter().for_each(|class| class.for_each_root(&mut visit));
}
