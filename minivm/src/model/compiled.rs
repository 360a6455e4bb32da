//! Compiled code: what it relies on, and its life from being installed to being freed.
//!
//! Code is never patched, and a frame is never taken from it. Code that is no longer wanted is
//! *retired*: no call leads to it any more, and a collection frees it once no stack has it.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Once, OnceLock};

use hashbrown::HashMap;
use parking_lot::Mutex;
use vm_classfile::CodeOffset;
use vm_cranelift::host::CodeCache;
use vm_cranelift::{Address, CompiledMethod, MethodWord, Resolution};

use super::class::ClassExt;
use super::entry::Entry;
use super::method::MethodRef;
use super::record::Class;
use crate::console::{self, warning};
use crate::process::{options, process};
use crate::telemetry::telemetry;

/// All compiled code, from the first compilation on.
pub static CODE: OnceLock<CodeCache<Arc<Compiled>>> = OnceLock::new();

/// Its lock orders installing code with loading a class that the code does not expect.
static TABLE: Mutex<Table> = Mutex::new(Table { in_use: Vec::new(), retired: Vec::new() });

/// From when code has found no room until some is freed.
static IS_FULL: AtomicBool = AtomicBool::new(false);

pub fn is_code_cache_full() -> bool {
    IS_FULL.load(Relaxed)
}

pub fn note_code_cache_full() {
    static WARNED: Once = Once::new();
    WARNED.call_once(|| warning!("minivm: the code cache is full; compiling pauses"));
    IS_FULL.store(true, Relaxed);
}

struct Table {
    in_use: Vec<(Address, Arc<Compiled>)>,
    retired: Vec<(Address, Arc<Compiled>)>,
}

/// For the instructions that were unresolved when they were compiled, by their inlined methods and offsets.
pub type Resolutions = HashMap<(Option<MethodWord>, CodeOffset), Box<Resolution>>;

/// One compilation of a method.
pub struct Compiled {
    /// Its number in `-XX:+PrintCompilation`.
    pub number: u32,
    pub method: MethodRef,
    /// The loop at which it takes over from the interpreter, unless it is the whole method.
    pub loop_entry: Option<CodeOffset>,
    /// The classes that it names, and that could be unloaded. It keeps them alive only while it runs.
    pub mortal: Vec<Class>,
    /// The entries of vtables that it takes no subclass to override.
    pub assumptions: Vec<&'static Entry>,
    pub resolutions: Resolutions,
    pub exits_taken: AtomicU32,
    /// Whether a collection has found it on a stack since the last [sweep](sweep_code).
    pub was_running: AtomicBool,
}

// SAFETY: all that changes is atomic, and classes are shared by all threads.
unsafe impl Send for Compiled {}
// SAFETY: likewise.
unsafe impl Sync for Compiled {}

impl Compiled {
    /// Has the method run the code from now on, and gives its address; `None` if an assumption has
    /// been broken meanwhile. The caller must be running, so that no collection is under way.
    pub fn install(
        self: &Arc<Self>,
        code: CompiledMethod,
    ) -> vm_cranelift::Result<Option<Address>> {
        let mut table = TABLE.lock();
        if !self.assumptions.iter().all(|entry| entry.rely_on()) {
            return Ok(None);
        }
        let address = CODE.get().expect("it has been compiled").install(code, self.clone())?;
        self.method.set_code(self.loop_entry, address);
        table.in_use.push((address, self.clone()));
        Ok(Some(address))
    }

    /// Has the method interpreted again, unless that has been seen to.
    pub fn retire(&self) {
        TABLE.lock().retire(|it| std::ptr::eq(it, self));
    }

    /// Tells a collection that a stack has it.
    pub fn mark_in_use(&self) {
        self.was_running.store(true, Relaxed);
        self.mortal.iter().for_each(|class| class.record().mark_in_use());
    }

    /// Prints a line of `-XX:+PrintCompilation`, if that is on.
    pub fn report(&self, event: impl std::fmt::Display) {
        if options().print_compilation {
            let (Self { number, method, .. }, uptime) =
                (self, process().started.elapsed().as_millis());
            let (flag, place) =
                self.loop_entry.map_or((' ', String::new()), |it| ('%', format!(" @ {it}")));
            let (class, name, size) = (method.class, method.name(), method.bytecode_size());
            console::print(&format!(
                "{uptime:7} {number:4} {flag}  {class}::{name}{place} ({size} bytes)   {event}\n"
            ));
        }
    }
}

impl Table {
    fn retire(&mut self, is_unwanted: impl Fn(&Compiled) -> bool) {
        for (address, compiled) in self.in_use.extract_if(.., |(_, it)| is_unwanted(it)) {
            compiled.method.retire_code(compiled.loop_entry);
            compiled.report("made not entrant");
            telemetry().compiler.invalidations.increment();
            self.retired.push((address, compiled));
        }
    }
}

/// Notes that a new class has another method in this entry than the entry's own class.
pub fn note_override(entry: &Entry) {
    if entry.set_overridden() {
        let mut table = TABLE.lock();
        table.retire(|it| it.assumptions.iter().any(|&assumed| std::ptr::eq(assumed, entry)));
        entry.forget_reliance();
    }
}

/// Retires the code that names a dead class, and frees what no stack has. A collection calls this
/// after it has seen all stacks, and before it frees a class.
pub fn sweep_code(is_dead: Option<&dyn Fn(Class) -> bool>) {
    let (mut table, Some(cache)) = (TABLE.lock(), CODE.get()) else { return };
    let has_died = |it: &Compiled| {
        is_dead.is_some_and(|is_dead| it.mortal.iter().any(|&class| is_dead(class)))
    };
    table.retire(has_died);
    table.in_use.iter().for_each(|(_, it)| it.was_running.store(false, Relaxed));
    for (address, _) in
        table.retired.extract_if(.., |(_, it)| !it.was_running.swap(false, Relaxed) || has_died(it))
    {
        // SAFETY: nothing leads to it. No stack has it, or that would have kept its classes alive.
        unsafe { cache.free(address) };
        IS_FULL.store(false, Relaxed);
    }
}
